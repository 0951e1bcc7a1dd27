import * as z from 'zod';
import type { HistoryEntry } from '../shared/records/history.ts';
import { sameJson } from '../shared/runtime/digest.ts';
import { without } from '../shared/runtime/names.ts';
import { listOf, oneLine } from '../shared/runtime/text.ts';
import { MAX_ENABLED_ACTIONS } from '../shared/spec/store.ts';

const names = z.array(z.string());
const namesOrNone = names.default([]);
const actions = z.object({
  enabled: names,
  unconfirmed: names,
  held: z.array(z.object({ name: z.string(), reason: z.string() })),
});

function describeActions({ actions: concerned, after }: HistoryEntry): string | undefined {
  const state = actions.safeParse(after).data;
  if (!state) return undefined;
  const stateOf = (name: string): string => {
    if (state.enabled.includes(name))
      return state.unconfirmed.includes(name) ? 'on, unconfirmed' : 'on, asks first';
    const hold = state.held.find((held) => held.name === name);
    return hold ? `held, ${hold.reason}` : 'off';
  };
  const described = concerned.map((name) => `${name} (${stateOf(name)})`);
  return listOf(described, MAX_ENABLED_ACTIONS);
}

const fields = z
  .record(z.string(), z.unknown())
  .default({})
  .transform((record) => new Map(Object.entries(record)));

const textOf = (value: unknown): string =>
  value === undefined ? 'none' : oneLine(typeof value === 'string' ? value : JSON.stringify(value), 100);

/** A phrase for each value that differs, under the path of its field. */
function differences(before: unknown, after: unknown, path: string[] = []): string[] {
  if (sameJson(before, after)) return [];
  const [old, next] = [before, after].map((value) => fields.safeParse(value).data);
  if (old && next)
    return [...new Set([...old.keys(), ...next.keys()])].flatMap((key) =>
      differences(old.get(key), next.get(key), [...path, key]),
    );

  const [was, is] = [before, after].map((value) => namesOrNone.safeParse(value).data);
  const words =
    was && is
      ? [...without(is, was).map((name) => `+${name}`), ...without(was, is).map((name) => `-${name}`)]
      : [before === undefined ? textOf(after) : `${textOf(before)} -> ${textOf(after)}`];
  return words.length > 0 ? [`${path.join('.')} ${listOf(words)}`.trim()] : [];
}

/** A step that takes something away has only a `before`, which names the thing. */
function describeChange({ before, after }: HistoryEntry): string {
  const phrases = after === undefined ? differences(undefined, before) : differences(before, after);
  return oneLine(phrases.join('; '), 400);
}

/** One line for a person. `--json` has the whole of before and after. */
export function describeEntry(entry: HistoryEntry): string {
  const { reason, outcome, error } = entry;
  const result = outcome === undefined || outcome === 'done' ? '' : `${outcome}: ${error}`;
  return describeActions(entry) ?? [describeChange(entry), reason, result].filter(Boolean).join('; ');
}
