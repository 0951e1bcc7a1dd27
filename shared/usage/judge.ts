import { gitSelects } from '../decide/tool-list.ts';
import { groupBy } from '../runtime/group.ts';
import { collectionIdOf } from '../spec/defaults.ts';
import { covers, isPattern } from '../spec/patterns.ts';
import type { StoreSpec } from '../spec/store.ts';
import type { Calls, Reading } from './monitoring.ts';

const FEWEST_CALLS_TO_FAIL = 5;
const NOT_A_FAILURE = ['OK', '0', ''];

export interface Subject {
  name: string;
  spec: StoreSpec;
  /** What is on now. */
  actions: string[];
  /** Those that were on throughout the period. Undefined when the operator has no record that tells. */
  seasoned?: string[];
}

/** `tooNew` and `ageUnknown` have no calls either, but may not have had their chance. */
export type Verdict = 'used' | 'failing' | 'unused' | 'tooNew' | 'ageUnknown' | 'noData' | 'off';

export interface Usage {
  name: string;
  verdict: Verdict;
  /** Null, not zero, when there is no data. */
  calls: number | null;
  failures: number | null;
  why?: string;
  /** What to edit in the spec. */
  change?: string;
}

export interface StoreUsage extends Usage {
  project: string;
  actions: Usage[];
}

type Judgement = Omit<Usage, 'name'>;

const total = (calls: readonly Calls[]): number => calls.reduce((sum, { count }) => sum + count, 0);
const failed = (calls: readonly Calls[]): Calls[] =>
  calls.filter(({ code }) => !NOT_A_FAILURE.includes(code));
const counts = (calls: readonly Calls[]): Pick<Usage, 'calls' | 'failures'> => ({
  calls: total(calls),
  failures: total(failed(calls)),
});
const noData = (why: string): Judgement => ({
  verdict: 'noData',
  calls: null,
  failures: null,
  why,
});

function uncalled(hadItsChance: boolean | undefined, change: string): Judgement {
  const none = counts([]);
  if (hadItsChance) return { verdict: 'unused', ...none, change };
  if (hadItsChance === false)
    return { verdict: 'tooNew', ...none, why: 'No calls, but it was not on for the whole period' };
  const why = 'No calls, but the operator has no record of how long it has been on';
  return { verdict: 'ageUnknown', ...none, why };
}

const mostlyFail = (calls: readonly Calls[]): boolean =>
  total(calls) >= FEWEST_CALLS_TO_FAIL && 2 * total(failed(calls)) > total(calls);

function judgeAction({ spec, seasoned }: Subject, name: string, calls: Calls[]): Usage {
  const change = covers(spec.actions.enable.filter(isPattern), name)
    ? `add ${name} to actions.exclude`
    : `remove ${name} from actions.enable`;
  if (calls.length === 0) return { name, ...uncalled(seasoned?.includes(name), change) };
  const [commonest] = failed(calls).sort((a, b) => b.count - a.count);
  if (!commonest || !mostlyFail(calls)) return { name, verdict: 'used', ...counts(calls) };
  const why = `Most often ${commonest.code}`;
  return { name, verdict: 'failing', ...counts(calls), why, change: `mend the tool, or ${change}` };
}

function judgeActions(subject: Subject, calls: Calls[]): Usage[] {
  const byTool = groupBy(calls, ({ tool }) => tool);
  // With no record of what a pattern took, the calls themselves tell.
  const matched = subject.seasoned
    ? []
    : [...byTool.keys()].filter((tool) => tool && gitSelects(subject.spec, tool));
  const names = [...new Set([...subject.actions, ...matched])].sort();
  const areNamesRecorded = !byTool.has('') && names.some((name) => byTool.has(name));
  return names.map((name) =>
    areNamesRecorded || byTool.has(name)
      ? judgeAction(subject, name, byTool.get(name) ?? [])
      : { name, ...noData("The store's calls are not recorded under the names of its actions") },
  );
}

/** `reading` is that of the project which the subjects share. */
export function judgeProject(subjects: readonly Subject[], reading: Reading): StoreUsage[] {
  const byStore = groupBy(reading.calls ?? [], ({ location, collectionId }) => `${location}/${collectionId}`);
  const callsOf = ({ name, spec }: Subject): Calls[] | undefined =>
    byStore.get(`${spec.location}/${collectionIdOf(name, spec)}`);
  // Silence means something only where a store of the same kind shows that the metric covers it.
  const kindOf = ({ spec }: Subject): string => `${spec.location} ${spec.server.agentGateway}`;
  const covered = new Set(subjects.filter(callsOf).map(kindOf));

  function judgeStore(subject: Subject): Judgement {
    const { spec, actions, seasoned } = subject;
    const calls = callsOf(subject);
    if (reading.error !== undefined) return noData('Cloud Monitoring could not be read');
    if (calls) return { verdict: 'used', ...counts(calls) };
    const isOff = !spec.enabled || (seasoned !== undefined && actions.length === 0);
    if (isOff) return { verdict: 'off', calls: null, failures: null };
    if (!covered.has(kindOf(subject)))
      return noData('Cloud Monitoring has no calls for any store like it, so the metric may not cover them');
    return uncalled(seasoned && seasoned.length === actions.length, 'set enabled: false, or remove the spec');
  }

  return subjects.map((subject) => {
    const calls = callsOf(subject);
    const actions = calls ? judgeActions(subject, calls) : [];
    return { name: subject.name, project: subject.spec.project, ...judgeStore(subject), actions };
  });
}
