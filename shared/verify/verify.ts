import { attempt, GoogleError } from '../google/failure.ts';
import type { Tool } from '../mcp/probe-result.ts';
import type { Services } from '../operator/services.ts';
import { SECOND } from '../runtime/clock.ts';
import { messageOf } from '../runtime/errors.ts';
import { sentence } from '../runtime/text.ts';
import { attach, gatewaySelfAttach } from './app-experiments.ts';
import { type Bench, readApp, type Target } from './bench.ts';
import { type CleanUp, cleanUp } from './clean-up.ts';
import { detachAll } from './detach.ts';
import { Patience } from './patience.ts';
import { type Answer, type Question, QUESTIONS } from './questions.ts';
import { RawCalls } from './raw-calls.ts';
import { NotTested, type Result, Results } from './results.ts';
import {
  createOperation,
  createScratch,
  dynamicToolsPatch,
  enableUnknownName,
  noAuthDescription,
  urlPatch,
} from './store-experiments.ts';
import { invokeListing, reloadSelection, reloadStatus } from './tool-experiments.ts';

export interface Verification extends CleanUp {
  results: Result[];
  /** Why it ended early. */
  error?: string;
}

export interface VerifyOptions {
  endpoint?: string;
  stopping?: AbortSignal;
  say: (progress: string) => void;
}

async function ask<Q extends Question>(
  bench: Bench,
  id: Q,
  experiment: () => Promise<Answer<Q>>,
): Promise<void> {
  bench.say(`Testing: ${QUESTIONS[id].asks}`);
  try {
    bench.results.answer(id, await experiment());
  } catch (error) {
    if (!(error instanceof NotTested || error instanceof GoogleError)) throw error;
    bench.results.skip(id, sentence(error.message));
  }
}

/** Deleting an id that does not exist gives 404 to one who may delete, and 403 to one who may not. */
async function checkMayDelete({ gemini, target }: Bench): Promise<void> {
  const { failure } = await attempt(
    gemini.deleteConnector({ ...target, collectionId: `${target.prefix}-none` }),
  );
  if (failure?.code !== 'PermissionDenied') return;
  throw new NotTested(
    'You lack discoveryengine.collections.delete, so a scratch store could not be removed. roles/discoveryengine.editor does not have it',
  );
}

async function servedTools({ prober }: Services, { target, say }: Bench): Promise<Tool[] | undefined> {
  const result = await prober({ url: target.url, timeoutMs: 15 * SECOND });
  if (result.kind === 'listed') return result.tools;
  if (result.kind === 'challenged')
    throw new NotTested('The server asks for credentials. Give the URL of one that needs none');
  say(`This machine could not list the server's tools, so Google's list will do: ${result.detail}`);
  return undefined;
}

async function experiment(services: Services, bench: Bench): Promise<void> {
  const { results } = bench;
  const app = await readApp(bench);
  await checkMayDelete(bench);
  const served = await servedTools(services, bench);
  if (app.dataStoreIds.length > 0)
    results.skip('emptyAppList', "It would take the app's own stores away. Try an app that has none.");

  const { store, operation } = await createScratch(bench, app);
  await ask(bench, 'createOperation', () => createOperation(bench, operation));
  bench.say('Waiting for the store to become active');
  await store.untilActive();
  if (!results.answerTo('noAuthDescription'))
    await ask(bench, 'noAuthDescription', () => noAuthDescription(store));
  await ask(bench, 'enableUnknownName', () => enableUnknownName(store));
  await ask(bench, 'dynamicToolsPatch', () => dynamicToolsPatch(store));

  // Users can meet the store from here until it is detached, so only what needs an app is done in between.
  const tools = { ...bench, store, served };
  await ask(bench, 'attach', () => attach(bench, store));
  await ask(bench, 'reloadStatus', () => reloadStatus(tools));
  await ask(bench, 'reloadSelection', () => reloadSelection(tools));
  await ask(bench, 'invokeListing', () => invokeListing(tools));
  await detachAll(bench);
  if (results.answerTo('emptyAppList') === undefined)
    results.skip('emptyAppList', 'The scratch store was not attached, so there was nothing to take away.');

  await ask(bench, 'urlPatch', () => urlPatch(bench, app, store));
  await ask(bench, 'gatewaySelfAttach', () => gatewaySelfAttach(bench));
}

/** Tries each open question on scratch stores, and removes them however it ends. */
export async function verify(
  services: Services,
  target: Target,
  options: VerifyOptions,
): Promise<Verification> {
  const { api, gemini, redactor, clock } = services;
  const { endpoint, stopping, say } = options;
  const bench: Bench = {
    target,
    gemini,
    redactor,
    say,
    raw: new RawCalls(api, target, endpoint),
    patience: new Patience(clock, stopping),
    results: new Results(),
    made: { connectors: new Set(), companions: new Set() },
  };
  const error = await experiment(services, bench).then(
    () => undefined,
    (cause: unknown) => (stopping?.aborted ? 'Interrupted.' : sentence(redactor.clean(messageOf(cause)))),
  );
  const cleaned = await cleanUp({ ...bench, patience: new Patience(clock) });
  return { results: bench.results.list(), ...cleaned, error };
}
