import type { Health } from '../../records/memory.ts';
import { isoTime, SECOND } from '../../runtime/clock.ts';
import { onDownOf } from '../../spec/defaults.ts';
import { toMs } from '../../spec/duration.ts';
import type { Facts } from '../facts.ts';
import type { Finding, Ruling } from '../finding.ts';
import { recoveryMs } from '../verdict.ts';

const RETRY_MS = 5 * SECOND;

const OWN_NETWORK = "Check the operator's own network: DNS, egress rules, NAT.";

function suspect(
  { spec, now, collectionId, memory: { health } }: Facts,
  failing: NonNullable<Health['failing']>,
): Ruling {
  const confirm: Ruling = {
    steps: [{ kind: 'confirmOutage', collectionId, reason: 'the server keeps failing its probes' }],
  };
  if (health.blindAt !== undefined) {
    const finding: Finding = { reason: 'HealthUnknown', message: `${health.detail}.`, nextStep: OWN_NETWORK };
    return { ...(failing.lastAt > health.blindAt && confirm), findings: [finding] };
  }
  const finding: Finding = {
    reason: 'ServerFailing',
    message: `The server fails its probes: ${health.detail}.`,
    nextStep: 'Nothing yet: the operator is checking whether it lasts.',
  };
  const left = failing.since + toMs(spec.health.failAfter) - now;
  // The confirmation probes once more, which makes the third failure in a row.
  if (failing.strikes >= 2 && left <= 0) return { ...confirm, findings: [finding] };
  const gapMs = Math.max(RETRY_MS, toMs(spec.health.failAfter) / 6);
  return { findings: [{ ...finding, pollMs: failing.strikes < 2 ? 1 : Math.min(left, gapMs), watch: true }] };
}

function switchedOff(facts: Facts, latch: NonNullable<Health['latch']>): Ruling {
  const { spec, connector } = facts;
  const { health } = facts.memory;
  const backAt = latch.wellSince === undefined ? undefined : latch.wellSince + recoveryMs(spec, health);
  const isOff = connector?.enabled.length === 0;
  const finding: Finding = {
    phase: isOff ? 'Off' : undefined,
    reason: 'ServerDown',
    message:
      backAt === undefined
        ? `The server is down: ${health.detail}.`
        : `The server answers again, and is switched on at ${isoTime(backAt)} if that lasts.`,
    nextStep:
      backAt === undefined
        ? health.remedy || 'Bring the server back. The operator then switches the store on by itself.'
        : 'Nothing: the operator switches it on by itself.',
    alert: {
      kind: 'ServerDown',
      done: isOff ? 'Switched its actions off.' : 'Has not yet been able to switch its actions off.',
    },
  };
  return { findings: [finding], wakeAt: [backAt] };
}

function down({ spec, intent, collectionId, probe, handsOff, owned, memory: { health } }: Facts): Ruling {
  const finding: Finding = {
    reason: 'ServerDown',
    message: `The server is down: ${health.detail}.`,
    nextStep: `Bring the server back, or run \`mcpop off ${intent.name}\`.`,
    alert: { kind: 'ServerDown', done: 'Left the store as it is.' },
  };
  if (onDownOf(spec) === 'alert' || handsOff || !owned?.confirmed) return { findings: [finding] };
  const mayAsk = probe !== undefined && probe.at > (health.cappedAt ?? -Infinity);
  const blocked: Finding = {
    reason: 'SwitchOffBlocked',
    message: "The server is down, but too many of this project's stores are off for their health already.",
    nextStep: `Look for a common cause. \`mcpop off ${intent.name}\` switches this one off regardless.`,
    alert: { kind: 'SwitchOffBlocked', done: 'Left the store on.' },
    watch: true,
  };
  return {
    steps: mayAsk ? [{ kind: 'claimSwitchOff', collectionId, reason: 'the server is down' }] : [],
    findings: health.cappedAt === undefined ? [finding] : [blocked, finding],
  };
}

function remark({ spec, now, memory: { health } }: Facts): Ruling {
  const said = { message: `${health.detail}.`, nextStep: health.remedy };
  const done = 'Switched nothing off.';
  if (health.since === 0) return {};
  if (health.verdict === 'Misconfigured')
    return {
      findings: [{ ...said, reason: 'ServerMisconfigured', alert: { kind: 'ServerMisconfigured', done } }],
    };
  if (health.verdict === 'Unmonitored') return { findings: [{ ...said, reason: 'Unmonitored' }] };
  if (health.verdict !== 'Unknown') return {};
  const alertAt = health.since + toMs(spec.activationTimeout);
  const alert: Finding['alert'] = now >= alertAt ? { kind: 'HealthUnknown', done } : undefined;
  return { findings: [{ ...said, reason: 'HealthUnknown', alert }], wakeAt: [alertAt] };
}

/** Confirm an outage, latch the store off, and say what the server's health means. */
export function healthRule(facts: Facts): Ruling {
  const { health } = facts.memory;
  if (facts.off) return {};
  if (health.latch) return switchedOff(facts, health.latch);
  if (health.failing) return suspect(facts, health.failing);
  return health.verdict === 'Down' ? down(facts) : remark(facts);
}
