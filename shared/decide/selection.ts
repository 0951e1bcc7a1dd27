import type { Memory } from '../records/memory.ts';
import type { Held } from '../records/status.ts';
import { shortDigestOf } from '../runtime/digest.ts';
import { namesOf, without } from '../runtime/names.ts';
import { MAX_ENABLED_ACTIONS } from '../spec/store.ts';
import { hasFlags, isStale } from './catalogue.ts';
import { actionsOff } from './requests.ts';
import type { Situation } from './situation.ts';
import { gitSelects, namedIn } from './tool-list.ts';

export interface Selection {
  /** What should be on while the store is on. */
  actions: string[];
  held: Held[];
  /** The actions that only a pattern selects. */
  matches: string[];
  /** The tools that run without confirmation, as far as the server or the catalogue tells. */
  hinted: ReadonlySet<string>;
  /** How many the spec selects, when that is past the limit. */
  overLimit?: number;
}

export const promptedKeyOf = (tool: string): string => shortDigestOf(tool);

/** The tools that this observation shows to ask for confirmation. */
export function seenPrompting({ listed, connector }: Situation, memory: Memory): string[] {
  const catalogue = connector?.catalogue ?? [];
  // Beside a list of our own, the catalogue adds only what users had before we came.
  const catalogueCounts =
    hasFlags(catalogue) && (!memory.tools || memory.tools.partial || !memory.reload.catalogue);
  return [...(listed ?? []), ...(catalogueCounts ? catalogue : [])]
    .filter(({ readOnly }) => !readOnly)
    .map(({ name }) => name);
}

const readOnlyIn = (tools: readonly { name: string; readOnly: boolean }[]): string[] =>
  namesOf(tools.filter(({ readOnly }) => readOnly));

/** What counts as read-only beyond our own list. Where nothing shows the marks, that is what is in use. */
function readOnlyElsewhere({ connector, served }: Situation, { tools, selected }: Memory): string[] {
  const hasFullList = tools?.partial === false;
  if (hasFullList && !served.usesOAuth) return [];
  const catalogue = connector?.catalogue ?? [];
  if (hasFlags(catalogue)) return readOnlyIn(catalogue);
  if (hasFullList) return [];
  return selected.length > 0 ? selected : (connector?.enabled ?? []);
}

/** Patterns take only what is marked read-only. */
function patternMatches(situation: Situation, memory: Memory): string[] {
  const { spec } = situation;
  const onServer = memory.tools?.tools ?? [];
  const others = without(readOnlyElsewhere(situation, memory), namesOf(onServer));
  const readOnly = [...new Set([...readOnlyIn(onServer), ...others])];
  return without(readOnly, namedIn(spec)).filter((name) => gitSelects(spec, name));
}

function holdRule(
  situation: Situation,
  memory: Memory,
  hinted: ReadonlySet<string>,
): (name: string) => Held['reason'] | undefined {
  const { spec, connector, served, seen, intent, now } = situation;
  const switchedOff = new Set(actionsOff(intent, now));
  const loaded = new Set(connector?.catalogue.map(({ name }) => name));
  const fingerprints = new Map(memory.tools?.tools.map(({ name, fingerprint }) => [name, fingerprint]));
  const pins = new Map(Object.entries(spec.actions.pins));
  const isMissing = (name: string): boolean =>
    memory.reload.notLoaded.includes(name) ||
    (Boolean(memory.tools?.absent.includes(name)) &&
      (!served.usesOAuth || (loaded.size > 0 && !loaded.has(name))));
  const hasNewHint = (name: string): boolean =>
    hinted.has(name) &&
    Boolean(seen.prompted?.has(promptedKeyOf(name))) &&
    !spec.actions.allowUnconfirmed.includes(name);

  return (name) => {
    if (switchedOff.has(name)) return 'OffByRequest';
    if (isMissing(name)) return 'NotOnServer';
    if (hasNewHint(name)) return 'NewReadOnlyHint';
    if (!pins.has(name)) return undefined;
    if (!fingerprints.has(name)) return 'PinUnverified';
    if (pins.get(name) !== fingerprints.get(name)) return 'PinMismatch';
    // The server is right again, but Google may have loaded what it served meanwhile.
    return memory.pinsFailed.includes(name) && isStale(memory) ? 'PinUnverified' : undefined;
  };
}

/** A hint is forgotten only on evidence of what Google has loaded, so that losing sight of a tool releases no hold. */
function hintedTools({ connector }: Situation, { tools, reload, hinted }: Memory): Set<string> {
  const catalogue = connector?.catalogue ?? [];
  const isKnown = hasFlags(catalogue) || (tools?.partial === false && reload.loaded === tools.digest);
  const shown = readOnlyIn([...(tools?.tools ?? []), ...catalogue]);
  return new Set(isKnown ? shown : [...shown, ...hinted]);
}

/** What to keep of a selection for the next decision. */
export const remembered = (
  { actions, held, hinted }: Selection,
  memory: Memory,
): Pick<Memory, 'selected' | 'hinted' | 'pinsFailed'> => ({
  pinsFailed: held
    .filter(({ name, reason }) => reason === 'PinMismatch' || memory.pinsFailed.includes(name))
    .map(({ name }) => name),
  selected: actions,
  hinted: [...actions, ...held.map(({ name }) => name)].filter((name) => hinted.has(name)),
});

export function select(situation: Situation, memory: Memory): Selection {
  const { spec, connector } = situation;
  const hinted = hintedTools(situation, memory);
  const matched = patternMatches(situation, memory);
  const holdOf = holdRule(situation, memory, hinted);

  const held: Held[] = [];
  const free: string[] = [];
  for (const name of [...namedIn(spec), ...matched].sort()) {
    const reason = holdOf(name);
    if (reason) held.push({ name, reason });
    else free.push(name);
  }
  const overLimit = free.length > MAX_ENABLED_ACTIONS ? free.length : undefined;
  const alreadyOn = new Set(memory.selected.length > 0 ? memory.selected : connector?.enabled);
  const actions = overLimit ? free.filter((name) => alreadyOn.has(name)) : free;
  const leftOut = without(free, actions).map((name): Held => ({ name, reason: 'OverLimit' }));
  return {
    actions,
    held: [...held, ...leftOut].slice(0, 5 * MAX_ENABLED_ACTIONS),
    matches: without(actions, namedIn(spec)),
    hinted,
    overLimit,
  };
}
