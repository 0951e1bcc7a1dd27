import { tool } from '../../sandbox/servers/tools.ts';
import { readBacklog } from '../../shared/operator/backlog.ts';
import { enqueueAlert } from '../../shared/records/outbox.ts';
import { PROJECT, secretRef } from '../simulation/virtual-fleet.ts';
import { alertsOf, namesUpTo, newFleet } from './fleet.ts';

async function threeStores(addRoutes = () => {}) {
  const fleet = newFleet({ hasCanary: true });
  addRoutes(fleet);
  const commit = (team) =>
    fleet.apply(namesUpTo(3).map((name) => fleet.store(name, {}, name === 's0' ? { team } : {})));
  await commit('payments');
  await fleet.minutes(1.5);
  const setAll = (state) => namesUpTo(3).forEach((name) => fleet.server(name).set(state));
  return { fleet, commit, setAll, got: (route) => fleet.receivers.get(route).bodies };
}

test('alerts that arise together are one message for a webhook, and one event each for PagerDuty', async () => {
  const { fleet, setAll, got } = await threeStores((world) => {
    world.model.addSecretVersion(PROJECT, 'key', 'k'.repeat(32));
    world.addRoute('pager', { type: 'pagerDuty', routingKey: secretRef('key') });
  });
  setAll('refusing');
  await fleet.minutes(2);
  setAll('up');
  await fleet.minutes(3);
  expect(fleet.alerts.map(({ status, stores }) => [status, stores.toSorted()])).toEqual([
    ['firing', ['s0', 's1', 's2']],
    ['resolved', ['s0', 's1', 's2']],
  ]);
  const keysOf = (action) =>
    got('pager')
      .filter(({ event_action }) => event_action === action)
      .map(({ dedup_key }) => dedup_key)
      .sort();
  expect(new Set(keysOf('trigger')).size).toBe(3);
  expect(keysOf('resolve')).toEqual(keysOf('trigger'));
  expect(fleet.logs.filter(({ event }) => event === 'alert')).toHaveLength(6);
});

test('routes take alerts by label and severity, and an end goes where its start went', async () => {
  const { fleet, commit, setAll, got } = await threeStores((world) => {
    world.addRoute('payments', { match: { team: 'payments' } });
    world.addRoute('critical', { minSeverity: 'critical' });
  });
  fleet.server('s1').releaseTool(tool('refund', { readOnly: true }));
  await fleet.minutes(1);
  setAll('refusing');
  await fleet.minutes(2);
  await commit('another');
  setAll('up');
  await fleet.minutes(3);
  expect(got('payments')).toMatchObject([
    { kind: 'ServerDown', status: 'firing', stores: ['s0'] },
    { kind: 'ServerDown', status: 'resolved', stores: ['s0'] },
  ]);
  expect(got('critical').map(({ kind }) => kind)).toEqual(['ServerDown', 'ServerDown']);
  expect(alertsOf(fleet).filter((alert) => alert.startsWith('ActionHeld'))).toEqual(['ActionHeld firing']);
});

test('a failing route delays no other, and gets everything in order once it works', async () => {
  const { fleet, setAll, got } = await threeStores((world) => world.addRoute('broken'));
  fleet.receivers.get('broken').status = 500;
  for (const state of ['refusing', 'up', 'refusing', 'up']) {
    setAll(state);
    await fleet.minutes(5);
  }
  expect(fleet.alerts).toHaveLength(4);
  expect(got('broken')).toEqual([]);
  fleet.receivers.get('broken').status = 200;
  await fleet.minutes(7);
  expect(got('broken')).toEqual(fleet.alerts);
  expect(JSON.stringify(fleet.logs)).not.toContain('hush-hush');
});

test('an incident that fires again after its store changed hands still ends where it began', async () => {
  const { fleet, commit, got } = await threeStores((world) =>
    world.addRoute('payments', { match: { team: 'payments' } }),
  );
  fleet.server('s0').releaseTool(tool('refund', { readOnly: true }));
  await fleet.minutes(3);
  const withUnknownTool = fleet.store(
    's0',
    { actions: { enable: ['refund', 'ghost'] } },
    { team: 'another' },
  );
  await fleet.apply([withUnknownTool], { prune: false });
  await fleet.minutes(3);
  fleet.server('s0').releaseTool(tool('refund'));
  await commit('another');
  await fleet.minutes(3);
  expect(got('payments').map(({ kind, status }) => `${kind} ${status}`)).toEqual([
    'ActionHeld firing',
    'ActionHeld firing',
    'ActionHeld resolved',
  ]);
});

describe('a route that rejects', () => {
  async function pickyRoute(rejects) {
    const { fleet } = await threeStores((world) => world.addRoute('picky'));
    const receiver = Object.assign(fleet.receivers.get('picky'), { rejects });
    const set = async (state, ...names) => {
      for (const name of names) fleet.server(name).set(state);
      await fleet.minutes(10);
    };
    const taken = () => receiver.bodies.map(({ status, stores }) => `${status} ${stores.join()}`);
    return { fleet, receiver, set, taken };
  }
  const firingOf =
    (...names) =>
    ({ status, stores }) =>
      status === 'firing' && stores.some((name) => names.includes(name));

  test('one message gets the other incidents, and that one whole once it is mended', async () => {
    const { fleet, receiver, set, taken } = await pickyRoute(firingOf('s0'));
    await set('refusing', 's0');
    await set('refusing', 's1');
    await set('up', 's0', 's1');
    expect(fleet.alerts.at(-1)).toMatchObject({ status: 'resolved', stores: ['s0', 's1'] });
    expect(taken()).toEqual(['firing s1', 'resolved s1']);
    expect((await readBacklog(fleet.state)).routes).toMatchObject([{ messages: 2, error: 'HTTP 400' }]);

    receiver.rejects = () => false;
    await fleet.minutes(7);
    expect(taken()).toEqual(['firing s1', 'resolved s1', 'firing s0', 'resolved s0']);
  });

  test('more messages than are read at once still gets a later one', async () => {
    const { fleet, set, taken } = await pickyRoute(firingOf('bad'));
    const stores = [{ name: 'bad', project: PROJECT, app: 'assistant', labels: {} }];
    const alert = { status: 'firing', kind: 'ServerDown', stores, cause: '', done: '', nextStep: '' };
    await fleet.state.commit(
      namesUpTo(55).map((id) => enqueueAlert({ ...alert, id, at: fleet.clock.now() })),
    );
    await fleet.minutes(5 * 60);
    await set('refusing', 's1');
    expect(taken()).toEqual(['firing s1']);
  });

  test('everything is asked twice in five minutes, and gets it all in order once it is mended', async () => {
    const { fleet, receiver, set } = await pickyRoute(() => true);
    for (const name of namesUpTo(3)) {
      await set('refusing', name);
      await set('up', name);
    }
    receiver.requests = 0;
    await fleet.minutes(30);
    expect(receiver.requests).toBeLessThanOrEqual(12);

    receiver.rejects = () => false;
    await fleet.minutes(7);
    expect(fleet.alerts).toHaveLength(6);
    expect(receiver.bodies).toEqual(fleet.alerts);
  });

  test('everything for a while, and then one message, gets the others after all', async () => {
    const { fleet, receiver, set, taken } = await pickyRoute(() => true);
    for (const name of namesUpTo(3)) await set('refusing', name);
    receiver.rejects = firingOf('s0', 's1');
    await fleet.minutes(15);
    expect(taken()).toEqual(['firing s2']);
  });
});

test('a second held tool is announced under the same incident', async () => {
  const fleet = newFleet();
  await fleet.apply([fleet.store('orders', { actions: { enable: ['refund', 'cancel_order'] } })]);
  for (const name of ['refund', 'cancel_order']) {
    await fleet.minutes(2);
    fleet.server('orders').releaseTool(tool(name, { readOnly: true }));
  }
  await fleet.minutes(30);
  expect(fleet.alerts.map(({ id }) => id)).toEqual([fleet.alerts[0].id, fleet.alerts[0].id]);
  expect(fleet.alerts[1].nextStep).toContain('[cancel_order, refund]');
});
