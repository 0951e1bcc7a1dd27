import type { Observation } from '../decide/observation.ts';
import type { Step, StepOf } from '../decide/step.ts';
import { type CatalogueTool, type Connector, dataStoreIdOf, settingsOf } from '../gemini/resources.ts';
import type { Intent } from '../records/intent.ts';
import type { Memory } from '../records/memory.ts';
import { namesOf, without } from '../runtime/names.ts';
import { displayNameOf } from '../spec/defaults.ts';

// What Google would show after a step, if it takes the step as asked.

const created = ({ spec }: Intent, collectionId: string): Connector => ({
  isCustomMcp: true,
  state: 'active',
  stateDetail: '',
  settings: { ...settingsOf(spec), citations: {} },
  tag: spec.tag ?? '',
  actionsConfigured: true,
  dataStoreId: dataStoreIdOf(collectionId),
  enabled: [],
  catalogue: [],
  asRead: { bapConfig: {}, actionConfig: {}, actionParams: {} },
});

function configured({ spec }: Intent, connector: Connector, { part }: StepOf<'configure'>): Connector {
  const wanted = settingsOf(spec);
  if (part === 'displayName') return connector;
  if (part === 'actionsConfigured') return { ...connector, actionsConfigured: true };
  const changed = {
    ...(part !== 'connection' && { [part]: wanted[part] }),
    ...((part === 'connection' || part === 'url') && { oauth: wanted.oauth }),
  };
  return {
    ...connector,
    actionsConfigured: connector.actionsConfigured || part === 'gateway',
    settings: { ...connector.settings, ...changed },
  };
}

/** With no list to go by, the server is taken to have what the spec names. */
function reloaded({ catalogue }: Connector, { probe }: Observation, selected: string[]): CatalogueTool[] {
  if (probe?.result.kind === 'listed')
    return probe.result.tools.map(({ name, description, readOnly }) => ({ name, description, readOnly }));
  return [
    ...catalogue,
    ...without(selected, namesOf(catalogue)).map((name) => ({ name, description: '', readOnly: false })),
  ];
}

export function effectOf(
  step: Step,
  intent: Intent,
  seen: Observation,
  selected: string[],
): Partial<Observation> {
  const connector = seen.connectors.get(step.collectionId);
  const leaving = (next: Connector | null | undefined): Partial<Observation> => ({
    connectors: new Map(seen.connectors).set(step.collectionId, next ?? null),
  });
  const displayName = displayNameOf(intent);
  switch (step.kind) {
    case 'create':
      return { ...leaving(created(intent, step.collectionId)), displayName };
    case 'configure':
      return step.part === 'displayName'
        ? { displayName }
        : leaving(connector && configured(intent, connector, step));
    case 'attach':
    case 'detach': {
      const app = seen.apps.get(step.app);
      const others = (app?.dataStoreIds ?? []).filter((id) => id !== step.dataStoreId);
      const dataStoreIds = step.kind === 'attach' ? [...others, step.dataStoreId] : others;
      return { apps: new Map(seen.apps).set(step.app, app ? { ...app, dataStoreIds } : null) };
    }
    case 'reload':
      return leaving(connector && { ...connector, catalogue: reloaded(connector, seen, selected) });
    case 'enable':
    case 'disable':
      return leaving(connector && { ...connector, enabled: step.after });
    case 'delete':
      return leaving(null);
    case 'confirmOutage':
    case 'claimSwitchOff':
      return {};
  }
}

/** The connectors once Google has finished the creates and deletes that it is working on. */
export const whenFinished = ({ connectors }: Observation, { owned }: Memory): Observation['connectors'] =>
  new Map(
    [...connectors].map(([id, connector]) => {
      const request = owned.find(({ collectionId }) => collectionId === id)?.request;
      if (request?.kind === 'delete' && request.accepted) return [id, null];
      return [id, connector?.state === 'activating' ? { ...connector, state: 'active' } : connector];
    }),
  );
