import { gitSelects, namedIn } from '../decide/tool-list.ts';
import type { Tool } from '../mcp/probe-result.ts';
import { groupBy } from '../runtime/group.ts';
import { listOf } from '../runtime/text.ts';
import { onDownOf, probeRouteOf } from '../spec/defaults.ts';
import { MAX_ENABLED_ACTIONS, type StoreSpec } from '../spec/store.ts';
import { note, warning, type Finding } from './finding.ts';

/** Whether a spec asks for a tool. A pattern takes only read-only ones. */
export const selects = (spec: StoreSpec, { name, readOnly }: Tool): boolean =>
  gitSelects(spec, name) && (readOnly || spec.actions.enable.includes(name));

export function tooManyActions(count: number): Finding[] {
  if (count <= MAX_ENABLED_ACTIONS) return [];
  const message = `${count} tools are more than the ${MAX_ENABLED_ACTIONS} that one store can have enabled.`;
  return [
    warning(
      'too-many-actions',
      message,
      'Name the ones that users need in actions.enable, or use two stores.',
    ),
  ];
}

export function notOnServer(spec: StoreSpec, tools: readonly Tool[]): Finding[] {
  const listed = new Set(tools.map(({ name }) => name));
  const found = warning(
    'not-on-server',
    'The spec enables a tool that the server did not list.',
    'Correct the name in actions.enable, or remove it.',
  );
  return namedIn(spec)
    .filter((name) => !listed.has(name))
    .map((tool) => ({ ...found, tool }));
}

export function failedPins(spec: StoreSpec, tools: readonly Tool[]): Finding[] {
  const { pins } = spec.actions;
  const found = warning(
    'pin-differs',
    'The definition is not the pinned one, so the action is held off.',
    'Review the tool, then put its new fingerprint in actions.pins.',
  );
  return tools
    .filter(({ name, fingerprint }) => Object.hasOwn(pins, name) && pins[name] !== fingerprint)
    .map(({ name }) => ({ ...found, tool: name }));
}

export function unusedStore({ enabled, actions }: StoreSpec): Finding[] {
  if (!enabled || actions.enable.length > 0) return [];
  return [
    note(
      'no-actions',
      'The store enables no action, so it gives users nothing.',
      'Name tools in actions.enable, or remove the store.',
    ),
  ];
}

const goesOffWhenDown = (spec: StoreSpec): boolean =>
  spec.mode === 'manage' && probeRouteOf(spec) !== 'none' && onDownOf(spec) === 'switchOff';

export function staysOnWhenDown(spec: StoreSpec): Finding[] {
  if (!spec.enabled || goesOffWhenDown(spec)) return [];
  const message = 'The store stays on while its server is down, and a dead server slows every chat turn.';
  const fix = 'Use mode: manage and health.onDown: switchOff, with a health.via other than none.';
  return [note('stays-on-when-down', message, fix)];
}

interface Offer {
  store: string;
  spec: StoreSpec;
  actions: readonly string[];
}

/** By store, the actions that another store of the same app offers under the same name. */
export function sharedNames(offers: readonly Offer[]): Map<string, Finding[]> {
  const keyOf = ({ project, location, app }: StoreSpec, tool: string): string =>
    [project, location, app, tool].join('/');
  const offered = offers.flatMap(({ store, spec, actions }) =>
    actions.map((tool) => ({ store, key: keyOf(spec, tool) })),
  );
  const namesakes = groupBy(offered, ({ key }) => key);
  const findingsOf = ({ spec, actions }: Offer): Finding[] =>
    actions.flatMap((tool) => {
      const stores = namesakes.get(keyOf(spec, tool))?.map(({ store }) => store) ?? [];
      if (stores.length < 2) return [];
      const message = `Stores of one app share a tool name (${listOf(stores, 3)}), so the model may pick the wrong one.`;
      const fix = 'Enable it in one store, or make the descriptions tell them apart.';
      return { ...note('shared-tool-name', message, fix), tool };
    });
  return new Map(offers.map((offer) => [offer.store, findingsOf(offer)]));
}
