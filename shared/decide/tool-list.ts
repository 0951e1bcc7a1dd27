import type { Tool } from '../mcp/probe-result.ts';
import type { KnownTools, Memory } from '../records/memory.ts';
import { MINUTE } from '../runtime/clock.ts';
import { shortDigestOf } from '../runtime/digest.ts';
import { byName, namesOf, without } from '../runtime/names.ts';
import { probeRouteOf } from '../spec/defaults.ts';
import { covers, isPattern } from '../spec/patterns.ts';
import { MAX_ENABLED_ACTIONS, type StoreSpec } from '../spec/store.ts';
import type { Situation } from './situation.ts';

/** Enough to tell that patterns go past the limit, and few enough for one record. */
const MOST_MATCHES = 5 * MAX_ENABLED_ACTIONS;
/** How long the last list stands in once the operator can no longer get one. */
const LIST_OUTLIVES_ACCESS_MS = 10 * MINUTE;

/** In place of a digest, when Google has loaded a list that is not the server's present one. */
export const STALE = 'stale';

export const digestOfList = (tools: readonly Tool[]): string =>
  shortDigestOf(tools.map(({ fingerprint }) => fingerprint));

export const namedIn = ({ actions }: StoreSpec): string[] =>
  [...new Set(actions.enable)].filter((entry) => !isPattern(entry) && !covers(actions.exclude, entry));

export const gitSelects = ({ actions }: StoreSpec, name: string): boolean =>
  covers(actions.enable, name) && !covers(actions.exclude, name);

function relevant(
  spec: StoreSpec,
  tools: readonly (Tool | KnownTools['tools'][number])[],
  inUse: readonly string[],
): KnownTools['tools'] {
  const needed = new Set([...namedIn(spec), ...inUse]);
  let matches = 0;
  return tools
    .filter(
      ({ name, readOnly }) =>
        needed.has(name) || (readOnly && gitSelects(spec, name) && ++matches <= MOST_MATCHES),
    )
    .map((tool) => {
      const descriptionDigest =
        'description' in tool ? shortDigestOf(tool.description) : tool.descriptionDigest;
      return { name: tool.name, readOnly: tool.readOnly, fingerprint: tool.fingerprint, descriptionDigest };
    });
}

/** Takes what a list shows and nothing from what it lacks. */
function overlay(
  spec: StoreSpec,
  known: KnownTools | undefined,
  listed: Tool[],
  inUse: string[],
): KnownTools {
  const fresh = new Map(listed.map((tool) => [tool.name, tool]));
  const old = known?.tools ?? [];
  const changed = old.some(
    ({ name, fingerprint }) => (fresh.get(name)?.fingerprint ?? fingerprint) !== fingerprint,
  );
  const tools = [...old.filter(({ name }) => !fresh.has(name)), ...listed].sort(byName);
  return {
    digest: known && !changed ? known.digest : digestOfList(listed),
    tools: relevant(spec, tools, inUse),
    absent: without(known?.absent ?? [], namesOf(listed)),
    partial: known?.partial ?? true,
  };
}

/** What a list lacks of the tools expected in it, if that is so many that the server is more likely wrong than changed. */
export function lostFrom(
  spec: StoreSpec,
  expected: readonly string[],
  names: readonly string[],
): string[] | undefined {
  const selected = expected.filter((name) => gitSelects(spec, name));
  const missing = without(selected, names);
  return missing.length * 2 > selected.length ? missing : undefined;
}

function lostTools(
  { spec, connector, served }: Situation,
  { tools, shrunk }: Memory,
  listed: Tool[],
  inUse: string[],
): string[] | undefined {
  // With OAuth our token may see other tools than the person who reloaded, so only our own lists compare.
  const before = tools?.tools ?? (served.usesOAuth ? [] : (connector?.catalogue ?? []));
  const hadBefore = new Set([...namesOf(before), ...(shrunk?.missing ?? [])]);
  const missing = lostFrom(
    spec,
    inUse.filter((name) => hadBefore.has(name)),
    namesOf(listed),
  );
  return missing ?? (listed.length === 0 && spec.actions.enable.length > 0 ? [] : undefined);
}

function learnList(situation: Situation, memory: Memory, listed: Tool[]): Memory {
  const { spec, intent, connector } = situation;
  const enabled = connector?.enabled ?? [];
  const inUse = [...new Set([...enabled, ...memory.selected])];
  const digest = digestOfList(listed);
  const next = { ...memory, seenList: digest, shrunk: undefined };
  // Google may list only the enabled tools. One that is not enabled shows that it lists them all.
  if (probeRouteOf(spec) === 'gemini' && without(namesOf(listed), enabled).length === 0) {
    return { ...next, tools: overlay(spec, memory.tools, listed, inUse) };
  }

  const { reloadRequest } = intent;
  const forced = reloadRequest?.force && reloadRequest.serial > memory.reloadRequestSeen;
  const accepted =
    forced ||
    digest === memory.tools?.digest ||
    (memory.shrunk && memory.shrunk.actions !== shortDigestOf(spec.actions));
  const missing = accepted ? undefined : lostTools(situation, memory, listed, inUse);
  if (missing) {
    // The old digest stays, so nothing is reloaded, but a new hint on what is left still counts.
    const tools = { ...overlay(spec, memory.tools, listed, inUse), digest: memory.tools?.digest ?? STALE };
    return { ...next, tools, shrunk: { actions: shortDigestOf(spec.actions), missing } };
  }
  const absent = without(namedIn(spec), namesOf(listed));
  return { ...next, tools: { digest, tools: relevant(spec, listed, inUse), absent, partial: false } };
}

/** Only a complete list changes what we know of a server's tools. Call this before health learns the same probe. */
export function learnTools(situation: Situation, before: Memory): Memory {
  const { served, probe, listed, connector, now } = situation;
  const { health, reload } = before;
  const forgotten = { ...before, tools: undefined, seenList: undefined, shrunk: undefined };
  const moved = health.target !== '' && health.target !== served.target;
  const memory = moved
    ? { ...forgotten, reload: { ...reload, loaded: reload.loaded && STALE, notLoaded: [], miss: undefined } }
    : before;
  // Without Google's side a list cannot be judged, so it is left for a pass that has both.
  if (connector === undefined) return memory;
  if (listed) return learnList(situation, memory, listed);

  const hasNoAccess =
    probe !== undefined && ['challenged', 'inconclusive', 'unmonitored'].includes(probe.result.kind);
  const lasted =
    health.key !== served.key ||
    (health.verdict !== 'Healthy' && now - health.since >= LIST_OUTLIVES_ACCESS_MS);
  return hasNoAccess && lasted && !moved ? forgotten : memory;
}
