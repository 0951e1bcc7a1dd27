import { settingsOf } from '../../gemini/resources.ts';
import type { Field } from '../../records/memory.ts';
import { sameJson } from '../../runtime/digest.ts';
import { namesOf } from '../../runtime/names.ts';
import { listOf, oneLine } from '../../runtime/text.ts';
import { probeRouteOf } from '../../spec/defaults.ts';
import { fightOver, isFoughtOver, whySet } from '../drift.ts';
import type { Facts } from '../facts.ts';
import { type Finding, merge, type Ruling, waiting } from '../finding.ts';
import { isWell, readingOf } from '../reading.ts';
import { attemptOf, needsPerson, setbackOf } from '../setbacks.ts';
import type { Step, StepOf } from '../step.ts';
import { lostFrom } from '../tool-list.ts';
import { hasCredentials, missingCredentials, wantedCredentials } from './credentials.ts';
import { appProblem } from './provisioning.ts';

type Configure = StepOf<'configure'>;

const replacementRequired = (what: string): Finding =>
  waiting(
    'ReplacementRequired',
    `Google will not change ${what} in place. The store keeps serving as it was.`,
    'Commit a new collectionId to replace the store (its users must authorize again), or revert the change.',
  );

const differs = ({ compared }: Facts, field: Field): boolean => compared[field]?.matches === false;

const fight = (facts: Facts, field: Field): Finding | false =>
  isFoughtOver(facts.memory, field) && fightOver(facts, field);

function stepFor(
  { collectionId, compared, memory }: Facts,
  field: Field,
  part: Configure['part'],
): Configure {
  return {
    kind: 'configure',
    collectionId,
    part,
    before: compared[field]?.actual,
    after: compared[field]?.wanted,
    reason: whySet(memory, field),
  };
}

function isIgnored({ memory }: Facts, step: Step): boolean {
  const setback = setbackOf(memory, attemptOf(step));
  return setback?.code === 'ChangeIgnored' && needsPerson(setback);
}

/** A step, withheld for the first of these that applies. */
const unless = (step: Step, ...problems: (Finding | false | undefined)[]): Ruling => {
  const problem = problems.find(Boolean);
  return problem ? { steps: [{ ...step, withheld: true }], findings: [problem] } : { steps: [step] };
};

const withCredentials = (
  facts: Facts,
  step: Configure,
  ...problems: (Finding | false | undefined)[]
): Ruling =>
  unless(
    { ...step, withheld: !hasCredentials(facts) },
    ...problems,
    missingCredentials(facts, `change its ${step.part}`),
  );

/** A typo must not take a working store down, so a URL that we can reach gives way only to one that serves as well. */
function unreachableUrl({ seen: { candidate }, memory, spec, connector }: Facts): Finding | undefined {
  if (!memory.health.reached || probeRouteOf(spec) !== 'direct' || !candidate) return undefined;
  const usesOAuth = spec.auth.type === 'oauth';
  const keeps = 'so the store keeps its old URL.';
  if (!isWell(candidate, usesOAuth)) {
    const { detail, remedy } = readingOf(candidate, usesOAuth);
    return waiting(
      'NewUrlUnreachable',
      `${spec.server.url} does not answer as it should, ${keeps} ${detail}.`,
      remedy,
    );
  }
  const inUse = [...new Set([...(connector?.enabled ?? []), ...memory.selected])];
  const lost =
    candidate.kind === 'listed' && !usesOAuth ? lostFrom(spec, inUse, namesOf(candidate.tools)) : undefined;
  return (
    lost &&
    waiting(
      'NewUrlUnreachable',
      `${spec.server.url} does not list ${listOf(lost)}, ${keeps}`,
      'Correct server.url, or take those tools out of actions.enable.',
    )
  );
}

function rotation(facts: Facts): Ruling {
  const { memory, collectionId, handsOff, now } = facts;
  const credentials = wantedCredentials(facts);
  const neverSent = memory.credentials === undefined;
  if (!credentials || (handsOff && neverSent)) return {};
  const isInDoubt = now >= (memory.resendCredentialsAt ?? Infinity);
  if (!isInDoubt && sameJson(credentials, memory.credentials)) return {};
  const step: Configure = {
    kind: 'configure',
    collectionId,
    part: 'connection',
    before: memory.credentials,
    after: credentials,
    reason: neverSent ? 'the credentials have not been sent yet' : 'the credentials changed',
  };
  return { steps: [step] };
}

function connection(facts: Facts): Ruling {
  if (differs(facts, 'url')) {
    const step = stepFor(facts, 'url', 'url');
    const move = withCredentials(
      facts,
      step,
      fight(facts, 'url'),
      isIgnored(facts, step) && replacementRequired('the server URL'),
      unreachableUrl(facts),
    );
    // While the old URL stays, the secret may still rotate, but only to the token URL that it already goes to.
    return move.findings && !differs(facts, 'oauth') ? merge(move, rotation(facts)) : move;
  }
  if (!differs(facts, 'oauth')) return rotation(facts);
  return withCredentials(facts, stepFor(facts, 'oauth', 'connection'), fight(facts, 'oauth'));
}

/** These send the whole connection again, so they wait until that is as wanted. */
function wholeConfig(facts: Facts): Ruling {
  const { connector, owned, memory, collectionId, app } = facts;
  if (differs(facts, 'url') || differs(facts, 'oauth') || !app || appProblem(facts)) return {};
  if (differs(facts, 'gateway')) {
    const step = stepFor(facts, 'gateway', 'gateway');
    return withCredentials(
      facts,
      step,
      fight(facts, 'gateway'),
      isIgnored(facts, step) && replacementRequired('the Agent Gateway setting'),
    );
  }
  const isBestLeft = connector?.actionsConfigured || owned?.adopted || memory.actionsConfigureTried;
  if (isBestLeft || !hasCredentials(facts)) return {};
  return {
    steps: [
      {
        kind: 'configure',
        collectionId,
        part: 'actionsConfigured',
        before: false,
        after: true,
        reason: 'Google does not report its actions as configured',
      },
    ],
  };
}

/** Keep the connector's settings as the spec has them. */
export function settingsRule(facts: Facts): Ruling {
  const { connector, spec } = facts;
  if (connector?.state !== 'active') return {};
  const plain = (['description', 'instructions', 'citations', 'sensitiveDataPolicy', 'displayName'] as const)
    .filter((field) => differs(facts, field))
    .map((field) => unless(stepFor(facts, field, field), fight(facts, field)));
  const tagChanged = spec.tag !== undefined && connector.tag !== '' && connector.tag !== spec.tag;
  const tag: Ruling = tagChanged
    ? { findings: [replacementRequired(`the tag (now ${oneLine(connector.tag, 64)})`)] }
    : {};
  const authChanged = connector.settings.authType !== settingsOf(spec).authType;
  const connected = authChanged
    ? { findings: [replacementRequired('the kind of auth')] }
    : merge(connection(facts), wholeConfig(facts));
  return merge(connected, tag, ...plain);
}
