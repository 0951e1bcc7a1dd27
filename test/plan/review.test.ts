import { render as markdownOf } from '../../cli/plan/markdown.ts';
import { render as textOf } from '../../cli/plan/text.ts';
import { ordersTools, startMcpServer, tool } from '../../sandbox/servers/index.ts';
import { readStore } from '../../shared/records/stores.ts';
import { APP, PROJECT, routeSpec, startWorld, storeSpec } from '../support/world.ts';
import { operatorFor } from './in-process.ts';

const SECRETS = { CLIENT_SECRET: 'client-secret-value', PROBE: 'probe-token-value' };

let world;
let other;
let operator;
beforeEach(async () => {
  [world, other] = await Promise.all([
    startWorld(),
    startMcpServer({ tools: ordersTools, token: SECRETS.PROBE }),
  ]);
  operator = operatorFor(world.sandbox, SECRETS);
});
afterEach(() => Promise.all([world.close(), other.close()]));

const oauth = (more = {}) => ({
  type: 'oauth',
  authorizationUrl: `${world.server.origin}/authorize`,
  tokenUrl: `${world.server.origin}/token`,
  clientId: 'gemini',
  clientSecret: { env: 'CLIENT_SECRET' },
  ...more,
});
const said = ({ notes }, kind) =>
  notes.flatMap((note) => (note.kind === kind ? note.message : [])).join('\n');
const orders = (spec, labels) => world.store('orders', spec, labels);

async function planAfter(before, after, flags) {
  await operator.run([before].flat());
  return operator.plan([after].flat(), flags);
}

test('a new store shows which actions run without confirmation, what is held, and the quota', async () => {
  const plan = await operator.plan([orders({ actions: { enable: ['refund', 'list_*', 'ghost'] } })]);
  expect(plan.stores[0].actions).toMatchObject({
    gained: [
      { name: 'list_orders', confirmation: 'none' },
      { name: 'refund', confirmation: 'asks' },
    ],
    held: [{ name: 'ghost', reason: 'NotOnServer' }],
  });
  expect(plan.quota).toMatchObject([{ project: PROJECT, added: 1, inUse: 2 }]);
  expect(textOf(plan)).toContain('WITHOUT confirmation: list_orders');
});

test('a lost action has a reason only when it is not the spec', async () => {
  const enabling = (enable, more) => orders({ actions: { enable }, ...more });
  const plan = await planAfter(enabling(['get_order', 'refund']), enabling(['get_order']));
  expect(said(plan.stores[0], 'loss')).toBe('Loses: refund');
  const off = await operator.plan([enabling(['get_order', 'refund'], { enabled: false })]);
  expect(said(off.stores[0], 'loss')).toBe('Loses: get_order, refund (The spec says `enabled: false`)');
});

test('a changed token URL is a warning, and users must authorize again', async () => {
  const tokenUrl = `${other.origin}/token`;
  const plan = await planAfter(orders({ auth: oauth() }), orders({ auth: oauth({ tokenUrl }) }));
  expect(said(plan.stores[0], 'redirect')).toContain(`to ${tokenUrl}. The client secret`);
  expect(said(plan.stores[0], 'reauthorize')).toContain('auth.tokenUrl');
  expect(markdownOf(plan)).toContain('[!CAUTION]');
  expect(JSON.stringify(plan)).not.toContain(SECRETS.CLIENT_SECRET);
  expect(other.counts.requests).toBe(0);
});

test('a new store that takes an applied secret elsewhere is a warning', async () => {
  const applied = orders({ auth: oauth() });
  const copy = world.store('copy', { auth: oauth({ tokenUrl: `${other.origin}/token` }) });
  const plan = await planAfter(applied, [applied, copy]);
  expect(said(plan.stores[1], 'redirect')).toContain('where no applied spec sends it');
});

test('the probe token goes only to an origin that is applied', async () => {
  const spec = { auth: oauth(), health: { token: { env: 'PROBE' } } };
  const moved = storeSpec('orders', other.url, spec);
  const plan = await planAfter(orders(spec), moved);
  expect(other.counts).toMatchObject({ toolLists: 0, unauthorized: other.counts.requests });
  expect(other.counts.requests).toBeGreaterThan(0);
  expect(said(plan.stores[0], 'redirect')).toMatch(/server URL changes[^]*health\.token \(\$PROBE\)/);

  await operator.run([moved]);
  const { toolLists } = other.counts;
  await operator.plan([moved]);
  expect(other.counts.toolLists).toBe(toolLists + 1);
});

test('without access to secrets, an unchanged reference is no change and a new one is sent', async () => {
  const spec = { auth: oauth(), health: { token: { env: 'PROBE' } } };
  const same = await planAfter(orders(spec), orders(spec), { env: {} });
  expect(same.hasChanges).toBe(false);
  expect(textOf(same)).toContain('assumes that its value is unchanged');

  const next = orders({ ...spec, auth: oauth({ clientSecret: { env: 'NEXT' } }) });
  const [store] = (await operator.plan([next], { env: {} })).stores;
  expect(store.steps).toMatchObject([{ kind: 'configure', part: 'connection' }]);
  expect(said(store, 'assumption')).toContain('assumes that the operator can read it');
  expect(said(store, 'reauthorize')).toBe('');
});

test('a replacement says what becomes of the old store, and is no duplicate of it', async () => {
  const spec = { auth: oauth(), onRemove: 'delete' };
  const [store] = (await planAfter(orders(spec), orders({ ...spec, collectionId: 'orders-2' }))).stores;
  expect(store.effect).toBe('replace');
  expect(said(store, 'replace')).toContain('orders is DELETED');
  expect(said(store, 'reauthorize')).toContain('authorize again');
  expect(said(store, 'duplicate')).toBe('');
});

test('a new name without the collection id is flagged, and with it is a rename', async () => {
  const careless = await planAfter(orders(), world.store('shop'));
  expect(said(careless.stores[0], 'duplicate')).toContain('set collectionId: orders');
  expect(said(careless.stores[1], 'remove')).toContain('kept at Google');
  const careful = await operator.plan([world.store('shop', { collectionId: 'orders' })]);
  expect(careful.stores).toMatchObject([{ effect: 'rename', steps: [] }]);
});

test('a change that Google will not take in place waits for a person, and says why', async () => {
  const [store] = (await planAfter(orders(), orders({ auth: oauth() }))).stores;
  expect(store).toMatchObject({ effect: 'record', phase: 'Waiting', steps: [] });
  expect(said(store, 'waiting')).toContain('Commit a new collectionId');
});

test.each([
  ['signs in', () => storeSpec('orders', other.url, { auth: oauth() })],
  ['the server answers', () => storeSpec('orders', `${world.server.origin}/typo`)],
])(
  'a new store whose tools cannot be loaded waits, as it then does: %s',
  async (cause, spec) => {
    const [store] = (await operator.plan([spec()])).stores;
    expect(said(store, 'waiting')).toContain(cause);
    await operator.run([spec()]);
    expect([store.phase, (await readStore(operator.state, 'orders')).status.phase]).toEqual([
      'Waiting',
      'Waiting',
    ]);
  },
  30_000,
);

test('a store that waits still shows the actions that the spec grants', async () => {
  const [store] = (await operator.plan([orders({ app: 'missing' })])).stores;
  expect(store.actions.pending.map(({ name }) => name)).toEqual(['get_order', 'refund']);
});

test('a new pattern shows, and so does an action granted to a store that is being switched off', async () => {
  const enabling = (...more) => ({ enable: ['refund', 'get_order', ...more] });
  const widened = await planAfter(orders(), orders({ actions: enabling('list_*') }));
  expect(said(widened.stores[0], 'spec')).toBe('actions.enable: adds list_*');
  const off = await operator.plan([orders({ enabled: false, actions: enabling('cancel_order') })]);
  expect(said(off.stores[0], 'spec')).toContain('actions.enable: adds cancel_order');
});

test('allowing a tool to lose its prompt shows, though it stays on', async () => {
  await operator.run([orders()]);
  world.server.setTools([ordersTools[0], tool('refund', { readOnly: true })]);
  expect((await operator.plan([orders()])).stores[0].actions.lost).toEqual(['refund']);
  const allowed = orders({ actions: { enable: ['refund', 'get_order'], allowUnconfirmed: ['refund'] } });
  expect(said((await operator.plan([allowed])).stores[0], 'unconfirmed')).toBe(
    'Stops asking for confirmation: refund',
  );
});

test('spec-only changes, routes and orphans are listed', async () => {
  const plan = await planAfter(
    [orders(), world.store('left'), routeSpec('oncall')],
    [orders({ health: { interval: '30s' } }, { team: 'pay' }), routeSpec('oncall', { url: { env: 'ELSE' } })],
    { prune: false },
  );
  expect(plan.stores.map(({ effect }) => effect)).toEqual(['record', 'orphan']);
  expect(said(plan.stores[0], 'spec')).toBe('health.interval: "60s" → "30s"\nlabels.team: (none) → "pay"');
  expect(said(plan.routes[0], 'redirect')).toMatch(/\$ELSE.*no longer.*\$HOOK_URL/);
});

test('the companion store in the plan is the one that the app gets', async () => {
  world.model.setAppList(APP, []);
  const [app] = (await operator.plan([orders()])).apps;
  await operator.run([orders()]);
  expect(app.companions).toHaveLength(1);
  expect(world.model.appList(APP)).toEqual(['orders_mcp_data', ...app.companions]);
});

test("markdown keeps others' text in a fence, and fits a comment for any fleet", async () => {
  const hostile = '\n```\n@everyone <img src=x> [link](https://example.com) \u001B[31m';
  world.server.setTools([...ordersTools, tool('list_@all<b>```', { readOnly: true })]);
  const changed = storeSpec('orders', other.url, {
    server: { url: `${world.server.url}?2`, description: hostile },
  });
  changed.spec.actions = { enable: ['refund', 'list_*'] };
  const plan = await planAfter(orders(), changed);
  const stores = Array.from({ length: 2000 }, (_, index) => ({ ...plan.stores[0], name: `store-${index}` }));
  const markdown = markdownOf({ ...plan, stores });

  const parts = markdown.split(/^ *```.*$/m);
  const [outside, inside] = [0, 1].map((side) => parts.filter((_, index) => index % 2 === side).join(''));
  expect(inside).toMatch(/@everyone[^]*list_@all/);
  expect(outside).not.toMatch(/@|<|http/);
  expect(outside).toMatch(/\d+ more redirects did not fit[^]*\d+ more stores did not fit/);
  expect(markdown).not.toContain('\u001B');
  expect(Buffer.byteLength(markdown)).toBeLessThan(65_536);
});
