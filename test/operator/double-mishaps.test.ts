import { tool } from '../../sandbox/servers/tools.ts';
import { APP } from '../simulation/virtual-fleet.ts';
import { failGoogle, withOrders } from './fleet.ts';

test('a store that is added back while we cannot list its server does not lose its hold', async () => {
  const { fleet, server, commit, enabled, view } = await withOrders();
  fleet.hidesFlags = true;
  await fleet.apply([]);
  await fleet.minutes(2);
  server.releaseTool(tool('refund', { readOnly: true }));
  fleet.isOffline = true;
  await commit({ collectionId: 'orders-2' });
  expect([enabled('orders-2'), (await view()).reason]).toEqual([[], 'AwaitingToolList']);

  fleet.isOffline = false;
  await fleet.minutes(3);
  expect(enabled('orders-2')).toEqual(['get_order']);
});

test('a write that cannot be read back while our network is suspect leaves the store Progressing', async () => {
  const { fleet, commit, view, enabled } = await withOrders({}, { hasCanary: true });
  fleet.isOffline = true;
  await fleet.minutes(3);
  const ask = fleet.askGoogle.bind(fleet);
  let isDeaf = true;
  fleet.askGoogle = (request, ...rest) =>
    isDeaf && request.method === 'GET' && enabled().length === 1
      ? { status: 503, text: '{}' }
      : ask(request, ...rest);
  await commit({ actions: { enable: ['get_order'] } });
  await fleet.minutes(2);
  expect([enabled(), (await view()).phase]).toEqual([['get_order'], 'Progressing']);

  isDeaf = fleet.isOffline = false;
  await fleet.minutes(6);
  expect(await view()).toMatchObject({ phase: 'Ready', enabledActions: ['get_order'] });
});

test("a detach that fails and is made all the same still outlasts another store's late patch", async () => {
  const { fleet, model } = await withOrders();
  const mend = failGoogle(fleet, /^PATCH .*dataStoreIds/, 504, () => 'Deadline exceeded', 1);
  await fleet.apply([fleet.store('orders'), fleet.store('billing')]);
  await fleet.seconds(20);
  mend();
  const lateList = model.appList(APP);
  expect(lateList).toContain('orders_mcp_data');

  const ask = fleet.askGoogle.bind(fleet);
  let lies = 1;
  fleet.askGoogle = async (request, ...rest) => {
    const reply = await ask(request, ...rest);
    return request.body?.dataStoreIds && lies-- > 0 ? { status: 500, text: '{}' } : reply;
  };
  await fleet.apply([fleet.store('billing')]);
  await fleet.seconds(30);
  model.setAppList(APP, lateList);
  await fleet.minutes(8);
  expect([model.store('orders').attachedTo, await fleet.view('orders')]).toEqual([[], undefined]);
});
