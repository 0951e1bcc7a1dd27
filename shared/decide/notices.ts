import type { Memory } from '../records/memory.ts';
import { without } from '../runtime/names.ts';
import { listOf } from '../runtime/text.ts';
import { toMs } from '../spec/duration.ts';
import type { Finding, Ruling } from './finding.ts';
import type { Selection } from './selection.ts';
import type { Situation } from './situation.ts';

// News that needs no action. Each stays open for one drift interval, so that it too ends with `resolved`.

const endOf = ({ spec }: Situation, at: number): number => at + toMs(spec.driftInterval);

export function learnNotices(
  situation: Situation,
  before: Memory,
  memory: Memory,
  selection: Selection,
): Memory {
  const { connector, now } = situation;
  if (connector?.state !== 'active') return memory;
  const enabled = new Set(connector.enabled);
  const announced = selection.matches.filter((name) => enabled.has(name) || memory.announced.includes(name));
  const was = before.reload.catalogue;
  const flagsAppeared =
    !memory.tools && was !== undefined && was.size > 0 && !was.flagged && memory.reload.catalogue?.flagged;
  // A new store's first matches are in its plan.
  const newMatches = memory.everReady ? without(announced, memory.announced) : [];
  const added = new Set([
    ...newMatches,
    ...(flagsAppeared ? selection.actions.filter((name) => selection.hinted.has(name)) : []),
  ]);

  // One that was never sent, because the operator stopped first, must not lapse unseen.
  const kept = memory.notices.filter(
    ({ kind, subject, at }) =>
      (now < endOf(situation, at) || memory.progressingSince !== undefined) &&
      !(kind === 'ActionAdded' && added.has(subject)),
  );
  return {
    ...memory,
    announced,
    notices: [...kept, ...[...added].map((subject) => ({ kind: 'ActionAdded' as const, subject, at: now }))],
  };
}

export function noticesRule(facts: Situation & { memory: Memory }): Ruling {
  const { memory, intent, off } = facts;
  if (off) return {};
  const subjectsOf = (kind: string): string[] =>
    memory.notices.filter((notice) => notice.kind === kind).map(({ subject }) => subject);
  const drifted = subjectsOf('DriftCorrected');
  const added = subjectsOf('ActionAdded');
  const findings: Finding[] = [];
  if (drifted.length > 0) {
    const isSetBack = Object.entries(memory.tracks).every(
      ([field, { held }]) => held || !drifted.includes(field),
    );
    findings.push({
      reason: 'DriftCorrected',
      message: `Changed outside git: ${listOf(drifted)}.`,
      nextStep: `To keep such a change, commit it, or use \`mcpop off ${intent.name}\` or \`mcpop suspend ${intent.name}\`.`,
      alert: {
        kind: 'DriftCorrected',
        done: isSetBack ? 'Set it back to what git says.' : 'Has not set it back; the status says why.',
        subjects: drifted,
      },
    });
  }
  if (added.length > 0) {
    findings.push({
      reason: 'ActionAdded',
      message: `Newly on and marked read-only, so run without confirmation: ${listOf(added)}.`,
      nextStep: 'If one should not be, add it to actions.exclude.',
      alert: { kind: 'ActionAdded', done: 'Enabled what the spec selects.', subjects: added },
    });
  }
  return { findings, wakeAt: memory.notices.map(({ at }) => endOf(facts, at)) };
}
