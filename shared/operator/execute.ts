import type { Outcome } from '../decide/outcome.ts';
import { servedBy } from '../decide/served.ts';
import type { Step, StepOf } from '../decide/step.ts';
import { cataloguePatch, enabledPatch, settingsPatch, type Wanted } from '../gemini/bodies.ts';
import { type Connector, type ConnectorRef, settingsOf } from '../gemini/resources.ts';
import { attempt } from '../google/failure.ts';
import type { StoreRecord } from '../records/stores.ts';
import { displayNameOf, probeRouteOf } from '../spec/defaults.ts';
import type { AppWriter } from './app-writer.ts';
import type { Controls } from './controls.ts';
import type { Instance } from './instance.ts';
import type { Lookout } from './lookout.ts';
import type { Observer } from './observer.ts';
import type { OutageCap } from './outage-cap.ts';

/** What the passes of one process share. */
export interface Crew {
  instance: Instance;
  lookout: Lookout;
  appWriter: AppWriter;
  controls: Controls;
  outageCap: OutageCap;
}

const withoutEntry = <T>(map: ReadonlyMap<string, T>, key: string): Map<string, T> =>
  new Map([...map].filter(([id]) => id !== key));

function known<T>(value: T | null | undefined): T {
  if (value === undefined || value === null)
    throw new Error('A step was scheduled before what it needs was observed');
  return value;
}

function wantedBy({ intent }: StoreRecord, { seen, clientSecret }: Observer): Wanted {
  const { spec } = intent;
  const { auth } = spec;
  return {
    settings: settingsOf(spec),
    displayName: displayNameOf(intent),
    tag: spec.tag,
    appName: seen.apps.get(spec.app)?.name ?? '',
    client:
      auth.type === 'oauth'
        ? { id: auth.clientId ?? '', secret: auth.clientSecret === 'none' ? '' : clientSecret }
        : undefined,
  };
}

function configure(
  { lookout }: Crew,
  ref: ConnectorRef,
  { part }: StepOf<'configure'>,
  wanted: Wanted,
  connector: Connector,
): Promise<void> {
  const { gemini } = lookout.services;
  if (part === 'displayName') return gemini.setDisplayName(ref, wanted.displayName);
  // New credentials go with the URL that Google holds. Only the `url` step moves it.
  const url = part === 'url' ? wanted.settings.url : connector.settings.url;
  const sent = { ...wanted, settings: { ...wanted.settings, url } };
  return gemini.patchConnector(ref, settingsPatch(part === 'url' ? 'connection' : part, sent, connector));
}

async function confirmOutage(
  { controls }: Crew,
  { intent, status: { memory } }: StoreRecord,
  observer: Observer,
): Promise<Outcome> {
  if (probeRouteOf(intent.spec) === 'direct' && (await controls.allFail(servedBy(intent, memory).url)))
    return { kind: 'blind' };
  // Our network may have come back just before the controls, so the server gets the last word.
  observer.update({ probe: undefined, connectors: new Map() });
  if (memory.health.blindAt !== undefined) return { kind: 'acquitted' };
  const result = (await observer.probe(intent, memory))?.result;
  return result?.kind === 'failed' ? { kind: 'down', detail: result.detail } : { kind: 'acquitted' };
}

async function perform(
  crew: Crew,
  record: StoreRecord,
  observer: Observer,
  step: Step,
): Promise<Outcome | void> {
  const { gemini } = crew.lookout.services;
  const { seen } = observer;
  const { project, location } = record.intent.spec;
  const ref = { project, location, collectionId: step.collectionId };
  /** Takes the connector out of the observation, since the step is about to change it. */
  const stale = (): Connector | null | undefined => {
    observer.update({ connectors: withoutEntry(seen.connectors, ref.collectionId) });
    return seen.connectors.get(ref.collectionId);
  };

  switch (step.kind) {
    case 'create':
      stale();
      return gemini.createConnector(ref, wantedBy(record, observer));
    case 'configure':
      if (step.part === 'displayName') observer.update({ displayName: undefined });
      return configure(crew, ref, step, wantedBy(record, observer), known(stale()));
    case 'attach':
    case 'detach': {
      observer.update({ apps: withoutEntry(seen.apps, step.app) });
      const { app, uncertainUntil } = await crew.appWriter.change(
        { project, location, app: step.app },
        known(seen.apps.get(step.app)).name,
        step,
      );
      observer.update({ apps: new Map(observer.seen.apps).set(step.app, app) });
      return { kind: 'done', uncertainUntil };
    }
    case 'reload': {
      const connector = known(stale());
      // The server may change between our look and Google's, so it is looked at again.
      observer.update({ probe: undefined });
      if (step.how === 'api') return gemini.reloadTools(ref);
      const tools = seen.probe?.result.kind === 'listed' ? seen.probe.result.tools : undefined;
      return gemini.patchConnector(ref, cataloguePatch(connector, known(tools)));
    }
    case 'enable':
    case 'disable':
      return gemini.patchConnector(ref, enabledPatch(known(stale()), step.after));
    case 'delete':
      stale();
      return gemini.deleteConnector(ref);
    case 'confirmOutage':
      return confirmOutage(crew, record, observer);
    case 'claimSwitchOff':
      return (await crew.outageCap.admit(record.intent)) ? undefined : { kind: 'capped' };
  }
}

/** Runs one step, and drops from the observation whatever it could have changed. */
export async function execute(
  crew: Crew,
  record: StoreRecord,
  observer: Observer,
  step: Step,
): Promise<Outcome> {
  const { value, failure } = await attempt(perform(crew, record, observer, step));
  return failure ? { kind: 'failed', failure } : (value ?? { kind: 'done' });
}
