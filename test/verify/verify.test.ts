import { SWITCH_VALUES } from '../../sandbox/index.ts';
import { ordersTools, tool } from '../../sandbox/servers/index.ts';
import { companionsOf } from '../../shared/decide/app-list.ts';
import { openServices } from '../../shared/operator/services.ts';
import { readSettings } from '../../shared/runtime/settings.ts';
import { verify } from '../../shared/verify/verify.ts';
import { APP, OTHER_STORES, PROJECT, startWorld } from '../support/world.ts';

const PREFIX = 'mcpop-verify-test';
let world;
let skipped;
const now = () => Date.now() + skipped;

async function setUp({ stores = OTHER_STORES, gateway = true, ...options } = {}) {
  skipped = 0;
  world = await startWorld({ now, ...options });
  world.model.addApp({ project: PROJECT, id: APP, dataStoreIds: stores, gateway });
}
afterEach(() => world.close());

/** Waits take no time: they move the clock that the sandbox shares. */
async function run(options = {}) {
  const services = openServices(readSettings(world.env), {});
  const clock = { now, random: Math.random, sleep: async (ms) => void (skipped += ms) };
  const target = { project: PROJECT, location: 'global', app: APP, url: world.server.url, prefix: PREFIX };
  const outcome = await verify({ ...services, clock }, target, {
    endpoint: world.sandbox.url,
    say() {},
    ...options,
  });
  services.close();
  const by = (field) => Object.fromEntries(outcome.results.map((result) => [result.id, result[field]]));
  return { ...outcome, answers: by('answer'), meanings: by('meaning') };
}

const everEnabled = () =>
  new Set(world.model.writes.flatMap(({ body }) => body?.bapConfig?.enabledActions ?? []));
const listsSent = () =>
  world.model.writes.flatMap(({ body }) => (body?.dataStoreIds ? [body.dataStoreIds] : []));

function expectNoHarm(stores = OTHER_STORES) {
  expect(world.model.stores()).toEqual([]);
  expect(world.model.appList(APP)).toEqual(stores);
  for (const list of listsSent()) expect(list).toEqual(expect.arrayContaining(stores));
  expect(['get_order', 'mcpop_verify_no_such_tool']).toEqual(expect.arrayContaining([...everEnabled()]));
  expect(world.server.counts.toolCalls).toBe(0);
}

const settings = Object.entries(SWITCH_VALUES).flatMap(([name, values]) =>
  values.map((value) => [name, value]),
);

test.each(settings)('reads %s = %s, misreads no other switch, and leaves nothing', async (name, value) => {
  const stores = name === 'emptyAppList' ? [] : OTHER_STORES;
  await setUp({ switches: { [name]: value }, stores });
  const { answers, left, error } = await run();

  expect(answers[name]).toBe(String(value));
  const wrong = Object.entries(answers).filter(
    ([id, answer]) => answer && answer !== `${world.model.switches[id]}`,
  );
  expect({ wrong, left, error }).toEqual({ wrong: [], left: [], error: undefined });
  expectNoHarm(stores);
});

test('waits out a slow create, early 404s and INITIALIZING, and answers all but the unsafe question', async () => {
  await setUp({ timing: { activationMs: 50_000, initializingMs: 60_000, notFoundMs: 10_000 } });
  const { results } = await run();
  expect(results.filter(({ answer }) => !answer)).toMatchObject([
    { id: 'emptyAppList', meaning: expect.stringContaining("the app's own stores") },
  ]);
  expectNoHarm();
});

test('enables no tool of a server whose tools can all write', async () => {
  await setUp();
  world.server.setTools([tool('refund'), tool('cancel_order')]);
  const { answers, meanings } = await run();
  expect(answers.reloadSelection).toBeNull();
  expect(meanings.reloadSelection).toContain('read-only');
  expectNoHarm();
});

test('does not touch an app with one store, which could not be put back', async () => {
  await setUp({ stores: ['docs'], switches: { gatewaySelfAttach: true } });
  const { answers } = await run();
  expect(answers).toMatchObject({
    attach: null,
    reloadStatus: null,
    gatewaySelfAttach: null,
    urlPatch: 'applied',
  });
  expect(listsSent()).toEqual([]);
  expectNoHarm(['docs']);
});

test("a dead server or a missing permission is 'not tested', not a fault of Google's", async () => {
  await setUp();
  await world.server.stop();
  expect((await run()).answers).toMatchObject({ reloadStatus: null, invokeListing: null, attach: 'taken' });
  await world.close();

  await setUp();
  for (const permission of ['dataConnectors.update', 'dataConnectors.executeAction', 'engines.update'])
    world.model.deniedPermissions.add(`discoveryengine.${permission}`);
  const { results } = await run();
  expect(results.filter(({ answer }) => answer).map(({ id }) => id)).toEqual([
    'createOperation',
    'noAuthDescription',
  ]);
  expectNoHarm();
});

test('creates nothing when it could not delete it', async () => {
  await setUp();
  world.model.deniedPermissions.add('discoveryengine.collections.delete');
  expect((await run()).error).toContain('collections.delete');
  expect(world.model.writes.map(({ action }) => action)).toEqual(['deleteCollection']);
});

test('reports a refused create as it came, with nothing left', async () => {
  await setUp();
  world.model.orgPolicy.disableCustomMcpServerConnector = true;
  expect(await run()).toMatchObject({ error: expect.stringContaining('org policy'), deleted: [], left: [] });
});

test('keeps a store that someone else attaches meanwhile', async () => {
  await setUp();
  const say = (step) =>
    step.includes('Listing') && world.model.setAppList(APP, [...world.model.appList(APP), 'new']);
  await run({ say });
  expect(world.model.appList(APP)).toEqual([...OTHER_STORES, 'new']);
});

test.each(['setUp', 'patchEngine', 'patchConnector'])(
  'cleans up when the reply to %s is lost',
  async (action) => {
    await setUp({ timing: { activationMs: 20_000, notFoundMs: 5000 } });
    const fault = world.sandbox.inject({ action, drop: true });
    expect((await run()).left).toEqual([]);
    expect(fault.hits).toBe(1);
    expectNoHarm();
  },
);

test('removes a store that fails to initialize', async () => {
  await setUp();
  world.model.failInitialization(PREFIX, 'The Connectors API is off');
  expect(await run()).toMatchObject({
    error: expect.stringContaining('Connectors API is off'),
    deleted: [PREFIX],
  });
  expectNoHarm();
});

test.each(['Creating', 'Waiting', 'Writing', 'Reload', 'Listing', 'URL', '-gateway'])(
  'cleans up when stopped at "%s"',
  async (step) => {
    await setUp({ timing: { activationMs: 20_000 }, switches: { gatewaySelfAttach: true } });
    const stop = new AbortController();
    const outcome = await run({ stopping: stop.signal, say: (text) => text.includes(step) && stop.abort() });
    expect(outcome).toMatchObject({ error: 'Interrupted.', left: [] });
    expectNoHarm();
  },
);

test('says exactly what is left when Google will not detach, with its actions off', async () => {
  await setUp();
  const deny = () => world.model.deniedPermissions.add('discoveryengine.engines.update');
  const { left, deleted } = await run({ say: (step) => step.includes('Listing') && deny() });
  expect(deleted).toEqual([]);
  expect(left).toMatchObject([
    {
      what: `The store ${PREFIX}, still attached to ${APP}, with no action enabled`,
      why: expect.stringContaining('engines.update'),
    },
  ]);
  expect(world.model.stores()).toMatchObject([{ attachedTo: [APP], enabledActions: [] }]);
});

test('names the companions that stay when an app turns out not to go back to empty', async () => {
  await setUp({ stores: [], gateway: false });
  world.server.setTools(ordersTools.slice(0, 1));
  const say = (step) => step.includes('Listing') && (world.model.switches.emptyAppList = 'refused');
  const { answers, left, deleted } = await run({ say });
  expect(answers).toMatchObject({ emptyAppList: 'refused', invokeListing: null });
  expect(deleted).toEqual([PREFIX, `${PREFIX}-pad`]);
  expect(world.model.appList(APP)).toEqual(companionsOf(APP));
  expect(left.map(({ what }) => what)).toEqual(companionsOf(APP).map((id) => expect.stringContaining(id)));
});
