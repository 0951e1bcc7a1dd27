import type { Wanted } from '../gemini/bodies.ts';
import type { GeminiClient } from '../gemini/client.ts';
import { type App, type AppRef, settingsOf } from '../gemini/resources.ts';
import type { Redactor } from '../runtime/redactor.ts';
import { storeSpecSchema } from '../spec/store.ts';
import { type Patience, SETTLE_MS } from './patience.ts';
import type { RawCalls } from './raw-calls.ts';
import { NotTested, type Results } from './results.ts';

export interface Target extends AppRef {
  url: string;
  /** Every scratch resource has an id that starts with this. */
  prefix: string;
}

/** Noted before each request is sent, so that the clean-up also knows of one whose reply was lost. */
interface Made {
  connectors: Set<string>;
  /** An empty data store, since an app cannot list the scratch store alone. */
  padding?: string;
  /** The operator's own kind of padding, which stays. */
  companions: Set<string>;
}

/** What every experiment works with. */
export interface Bench {
  target: Target;
  gemini: GeminiClient;
  raw: RawCalls;
  redactor: Redactor;
  patience: Patience;
  results: Results;
  made: Made;
  say: (progress: string) => void;
}

export function wantedOn({ target }: Bench, app: App, server: object = {}): Wanted {
  const { project, location, url } = target;
  const spec = storeSpecSchema.parse({ project, location, app: target.app, server: { url, ...server } });
  return { settings: settingsOf(spec), displayName: 'mcpop verify (temporary)', appName: app.name };
}

export async function readApp({ gemini, target, patience }: Bench): Promise<App> {
  const app = await patience.insist(() => gemini.getApp(target));
  if (!app) throw new NotTested(`There is no app ${target.app} in ${target.project}/${target.location}`);
  return app;
}

export const appShows = (bench: Bench, test: (ids: string[]) => boolean): Promise<boolean> =>
  bench.patience.poll(async () => test((await readApp(bench)).dataStoreIds), Boolean, SETTLE_MS);
