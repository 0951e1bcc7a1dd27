import { cataloguePatch, settingsPatch } from '../gemini/bodies.ts';
import type { App } from '../gemini/resources.ts';
import { attempt, GoogleError } from '../google/failure.ts';
import { type Bench, wantedOn } from './bench.ts';
import { isRefusal } from './patience.ts';
import type { Answer } from './questions.ts';
import type { Operation } from './raw-calls.ts';
import { NotTested } from './results.ts';
import { Scratch } from './scratch.ts';

// These need no app, and so no user can meet what they do.

/** No server has this tool, so enabling it allows nothing. */
export const MADE_UP_TOOL = 'mcpop_verify_no_such_tool';
const DESCRIPTION = 'A temporary store that mcpop verify made. Do not use it.';

export async function createScratch(
  bench: Bench,
  app: App,
): Promise<{ store: Scratch; operation: Operation }> {
  const described = new Scratch(bench, bench.target.prefix);
  const { value, failure } = await attempt(
    described.create(wantedOn(bench, app, { description: DESCRIPTION })),
  );
  if (!failure) return { store: described, operation: value };
  if (!isRefusal(failure)) throw new GoogleError(failure);
  // A refused create may use up its id. If this one is taken, the description was the cause.
  const bare = new Scratch(bench, `${bench.target.prefix}-bare`);
  const operation = await bare.create(wantedOn(bench, app));
  bench.results.answer('noAuthDescription', 'refused');
  return { store: bare, operation };
}

export async function createOperation(
  { raw }: Bench,
  operation: Operation,
): Promise<Answer<'createOperation'>> {
  if (operation.done) return 'inline';
  if (!operation.name) throw new NotTested('The reply named no operation');
  return (await raw.canPoll(operation)) ? 'pollable' : 'pending404';
}

export async function noAuthDescription(store: Scratch): Promise<Answer<'noAuthDescription'>> {
  return (await store.shows(({ settings }) => settings.description === DESCRIPTION)) ? 'taken' : 'ignored';
}

export async function enableUnknownName(store: Scratch): Promise<Answer<'enableUnknownName'>> {
  const outcome = await store.enable([MADE_UP_TOOL]);
  const undoing = await store.enable([]);
  if (outcome === 'refused' && undoing === 'refused')
    throw new NotTested('Google refused an empty list of actions too, so the name was not the cause');
  return outcome;
}

export async function dynamicToolsPatch(store: Scratch): Promise<Answer<'dynamicToolsPatch'>> {
  const outcome = await store.patch(
    (connector) =>
      cataloguePatch(connector, [{ name: MADE_UP_TOOL, description: DESCRIPTION, readOnly: true }]),
    ({ catalogue }) => catalogue.some(({ name }) => name === MADE_UP_TOOL),
  );
  return outcome === 'taken' ? 'stored' : outcome;
}

/** The new URL stays on the user's own server. */
export async function urlPatch(bench: Bench, app: App, store: Scratch): Promise<Answer<'urlPatch'>> {
  const moved = new URL(bench.target.url);
  moved.pathname = `/mcpop-verify${moved.pathname}`;
  const outcome = await store.patch(
    (connector) => settingsPatch('connection', wantedOn(bench, app, { url: moved.href }), connector),
    ({ settings }) => settings.url === moved.href,
  );
  return outcome === 'taken' ? 'applied' : outcome;
}
