import type { Connector } from '../gemini/resources.ts';
import { attempt, GoogleError } from '../google/failure.ts';
import type { Tool } from '../mcp/probe-result.ts';
import { summarizeTools } from '../mcp/tools.ts';
import { MINUTE } from '../runtime/clock.ts';
import { namesOf, without } from '../runtime/names.ts';
import type { Bench } from './bench.ts';
import { isRefusal } from './patience.ts';
import type { Answer } from './questions.ts';
import { NotTested } from './results.ts';
import type { Scratch } from './scratch.ts';
import { MADE_UP_TOOL } from './store-experiments.ts';

interface ToolBench extends Bench {
  store: Scratch;
  /** The server's own list, if it can be read from here. */
  served: Tool[] | undefined;
}

const loadedIn = ({ catalogue }: Connector): Connector['catalogue'] =>
  catalogue.filter(({ name }) => name !== MADE_UP_TOOL);

export async function reloadStatus(bench: ToolBench): Promise<Answer<'reloadStatus'>> {
  const { gemini, patience, store, results } = bench;
  const { failure } = await attempt(patience.insist(() => gemini.reloadTools(store.ref)));
  if (!failure) {
    if (await store.shows((connector) => loadedIn(connector).length > 0, MINUTE)) return '200';
    throw new NotTested('Google took the reload, but loaded no tools within a minute');
  }
  if (failure.httpStatus === 404) return '404';
  // Patches need the same permission, so where one was judged, the caller's role is not the cause.
  if (failure.code === 'PermissionDenied' && results.answerTo('enableUnknownName')) return '403';
  if (isRefusal(failure) && /credential/i.test(failure.message)) return '400';
  if (results.answerTo('attach') !== 'taken')
    throw new NotTested('A reload needs the store in an app, and it was not attached');
  throw new GoogleError(failure);
}

/** The only real tool that is ever enabled. The server's own mark decides; failing that, Google's copy of it. */
async function enableReadOnlyTool({ store, served }: ToolBench): Promise<string | undefined> {
  const loaded = loadedIn(await store.read());
  const tool = (served ?? loaded).find(
    ({ name, readOnly }) => readOnly && (loaded.length === 0 || namesOf(loaded).includes(name)),
  );
  return tool && (await store.enable([tool.name])) === 'taken' ? tool.name : undefined;
}

export async function reloadSelection(bench: ToolBench): Promise<Answer<'reloadSelection'>> {
  const { gemini, patience, store, results } = bench;
  if (results.answerTo('reloadStatus') !== '200') throw new NotTested('It needs a reload by API that works');
  const tool = await enableReadOnlyTool(bench);
  if (!tool) throw new NotTested('No tool that is marked read-only could be enabled, and no other is safe');
  await patience.insist(() => gemini.reloadTools(store.ref));
  return (await store.shows(({ enabled }) => !enabled.includes(tool))) ? 'clears' : 'keeps';
}

export async function invokeListing(bench: ToolBench): Promise<Answer<'invokeListing'>> {
  const { gemini, patience, store, served, redactor } = bench;
  const enabled = await enableReadOnlyTool(bench);
  const loaded = loadedIn(await store.read());
  const known = namesOf(served ?? loaded);
  const { value, failure } = await attempt(patience.insist(() => gemini.listToolsPage(store.ref)));
  if (failure?.code === 'PermissionDenied')
    throw new NotTested('It needs the permission discoveryengine.dataConnectors.executeAction');
  if (failure && failure.class !== 'terminal') throw new GoogleError(failure);
  if (!value?.result) {
    if (loaded.length > 0) return 'fails';
    const said = failure?.message ?? redactor.clean(value?.error?.message ?? 'no result');
    throw new NotTested(`It failed, but no reload showed that Google can reach the server: ${said}`);
  }
  if (value.result.nextCursor) return 'paged';
  const listed = namesOf(summarizeTools(value.result.tools));
  if (known.length < 2) throw new NotTested('It needs a server that is known to have two tools or more');
  if (without(known, listed).length === 0) return 'all';
  if (listed.length === 1 && listed[0] === enabled) return 'enabled';
  throw new NotTested(
    `It listed ${listed.length} of ${known.length} tools, with ${enabled ? 'one' : 'none'} enabled`,
  );
}
