import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { ordersTools, startMcpServer, tool } from '../../sandbox/servers/index.ts';
import { hasRunner } from '../../shared/state/runner-lock.ts';
import { enabledAt, historyOf } from '../e2e/fleet.ts';
import { describeWithKustomize } from '../spec/kustomize.ts';
import { eventually } from '../support/eventually.ts';
import { APP, inWorld, OTHER_STORES, PROJECT, toYaml } from '../support/world.ts';
import { blocksOf, readPage, sectionsOf, spansOf } from './markdown.ts';
import { readerOf } from './reader.ts';

async function startOperator(world) {
  world.start(['run']);
  await eventually(() => expect(hasRunner(join(world.cwd, '.mcpop'))).toBe(true));
}

async function serverOf(world, ...tools) {
  const server = await startMcpServer({ tools });
  world.onClose(server.close);
  return server;
}

const fieldsUnder = (title) => spansOf(sectionsOf(readPage('docs/commands.md')).get(title));

test(
  'a first store ends Ready with the chosen actions',
  inWorld(async (world) => {
    const reader = readerOf(world, 'first-store', { 'orders.example.com': world.server });
    await reader.follow('Check the server');
    const drafted = readFileSync(join(world.cwd, 'stores/orders.yaml'), 'utf8');
    expect(parse(drafted).spec.actions.enable).toEqual(['get_order', 'list_orders']);

    await reader.follow('Choose the actions');
    const [, policy] = await reader.follow('Prepare the project');
    expect(policy).toContain('disableCustomMcpServerConnector');

    const [, , status] = await reader.follow('Create it');
    expect(status).toMatch(/Phase +Ready[^]*Asks first +refund\nUnconfirmed +get_order, list_orders\n/);
    expect(enabledAt(world, 'orders')).toEqual(['get_order', 'list_orders', 'refund']);
    expect(world.model.store('orders').attachedTo).toEqual([APP]);
    reader.expectFollowedInOrder();

    const entryFields = (await historyOf(world)).flatMap((entry) => Object.keys(entry));
    expect(fieldsUnder('`history --json`')).toEqual(expect.arrayContaining(entryFields));
    const storeFields = Object.keys(await world.status('orders'));
    expect(fieldsUnder('`status --json`')).toEqual(expect.arrayContaining(storeFields));
  }),
);

test(
  'a first store that only the console can reload is Ready on the second run',
  inWorld(
    async (world) => {
      const reader = readerOf(world, 'first-store', { 'orders.example.com': world.server });
      const runOnce = () => world.cli(['run', 'stores/', '--once']);
      await reader.rehearse('Choose the actions');
      expect(await runOnce()).toMatchObject({ code: 2, stdout: expect.stringContaining('ReloadRequired') });
      await world.model.consoleReload('orders');
      expect((await runOnce()).code).toBe(0);
      expect(enabledAt(world, 'orders')).toEqual(['get_order', 'list_orders', 'refund']);
    },
    { switches: { reloadStatus: 404 } },
  ),
);

test(
  'adopting a fleet writes only the change that was settled',
  inWorld(async (world) => {
    const { model } = world;
    const invoiceTools = ['get_invoice', 'void_invoice'].map((name) => tool(name));
    const billing = await serverOf(world, invoiceTools[0]);
    for (const [id, { url }, tools] of [
      ['orders', world.server, ordersTools],
      ['billing', billing, invoiceTools],
    ]) {
      const enabledActions = tools.map(({ name }) => name);
      model.addStore({ project: PROJECT, app: APP, id, url, tools, enabledActions });
    }
    await startOperator(world);
    const reader = readerOf(world, 'adopting-a-fleet', { 'billing.example.com': billing });

    const [imported] = await reader.follow('Import', { exit: 2 });
    expect(imported).toMatch(/mode: observe.*\n +billing: .*\n\nFound 2 stores, and wrote 2 specs/);
    await reader.follow('Settle the differences');
    const [plan, applied] = await reader.follow('Apply');
    expect(plan).toContain('Loses: void_invoice');
    expect(applied).toContain('2 stores: 2 Ready');
    expect(model.writes).toHaveLength(1);
    expect(enabledAt(world, 'billing')).toEqual(['get_invoice']);
    reader.expectFollowedInOrder();
  }),
);

describeWithKustomize('with the real kustomize on PATH', () => {
  test(
    'an action reaches production only when it is promoted, and an old commit cannot take it back',
    inWorld(async (world) => {
      world.model.addApp({ project: 'acme-dev', id: APP, dataStoreIds: OTHER_STORES });
      await startOperator(world);
      const reader = readerOf(world, 'review-and-promotion', {
        'orders.example.com': world.server,
        'orders-dev.example.com': await serverOf(world, ...ordersTools),
      });

      await reader.follow('Lay out the environments', { env: { COMMIT: 'aaaa1111' } });
      expect(world.model.store('orders-dev').project).toBe('acme-dev');
      expect(enabledAt(world, 'orders-dev')).toEqual(['get_order', 'refund']);
      const [plan] = await reader.follow('Review');
      expect(plan).toContain('Gains, with confirmation: refund');
      expect(enabledAt(world, 'orders')).toEqual(['get_order']);

      const [, history] = await reader.follow('Promote', { env: { COMMIT: 'bbbb2222', MCPOP_ACTOR: 'ci' } });
      expect(history).toMatch(/orders +ci +bbbb2222 +apply/);
      expect(enabledAt(world, 'orders')).toEqual(['get_order', 'refund']);
      reader.expectFollowedInOrder();

      await expect(reader.rehearse('Promote', { env: { COMMIT: 'aaaa1111' } })).rejects.toThrow(
        'aaaa1111 is older than bbbb2222',
      );
    }),
  );
});

test(
  'a rotated secret reaches Google in place, and is printed nowhere',
  inWorld(async (world) => {
    const { model } = world;
    const tickets = await serverOf(world, tool('get_ticket', { readOnly: true }));
    const servers = { 'tickets.example.com': tickets, 'login.example.com': world.server };
    const reader = readerOf(world, 'rotating-a-secret', servers);
    await startOperator(world);
    model.addSecretVersion(PROJECT, 'tickets-client', 'the-first-secret');
    await reader.rehearse('Commit it', { edit: (yaml) => yaml.replace('versions/2', 'versions/1') });
    expect(model.store('tickets').actionParams.client_secret).toBe('the-first-secret');
    const writesBefore = model.writes.length;

    const version = model.addSecretVersion(PROJECT, 'tickets-client', 'the-second-secret');
    const printed = [...(await reader.follow('Commit it')), ...(await reader.follow('Check, then revoke'))];
    expect(model.store('tickets').actionParams.client_secret).toBe('the-second-secret');
    expect(model.writes).toHaveLength(writesBefore + 1);
    expect(printed.at(-1)).toMatch(new RegExp(`Credentials +${version}\n`));
    expect(printed.join('')).not.toContain('the-second-secret');
    reader.expectFollowedInOrder();
  }),
);

test(
  'an outage switches the store off and on again, and so can a person',
  inWorld(async (world) => {
    const reader = readerOf(world, 'outage', { 'orders.example.com': world.server });
    const untilEnabled = (...names) => eventually(() => expect(enabledAt(world, 'orders')).toEqual(names));
    const untilAlerted = (...statuses) =>
      eventually(() => expect(world.alerts('ServerDown').map(({ status }) => status)).toEqual(statuses));
    world.model.addSecretVersion(PROJECT, 'payments-webhook', world.hook.url);
    await startOperator(world);
    await reader.follow('Beforehand', { edit: (yaml) => yaml.replaceAll(/\b\d+s\b/g, '500ms') });

    await world.server.stop();
    await untilAlerted('firing');
    const [status, history] = await reader.follow('When the alert comes');
    expect(status).toMatch(/Phase +Off\nHealth +Down: ./);
    expect(history).toMatch(/disable .*the server is down/);
    expect(enabledAt(world, 'orders')).toEqual([]);
    await world.server.start();
    await untilAlerted('firing', 'resolved');
    expect(enabledAt(world, 'orders')).toEqual(['get_order', 'refund']);

    await reader.follow('Stop one action');
    await untilEnabled('get_order');
    await reader.follow('Give it back');
    await untilEnabled('get_order', 'refund');
    await reader.follow('Planned work');
    await untilEnabled();
    reader.expectFollowedInOrder();

    const example = blocksOf(readPage('docs/alerts.md')).find(({ language }) => language === 'json').code;
    const [sent] = world.alerts('ServerDown');
    const masked = JSON.stringify(sent)
      .replaceAll(sent.id, JSON.parse(example).id)
      .replaceAll(sent.at, JSON.parse(example).at)
      .replaceAll(sent.incidents[0].cause, 'The server is down: HTTP 503.');
    expect(JSON.parse(masked)).toEqual(JSON.parse(example));
  }),
);

test(
  'a decommissioned store goes off, then is deleted, and its history stays',
  inWorld(async (world) => {
    const { model } = world;
    const reader = readerOf(world, 'decommissioning', { 'legacy.example.com': world.server });
    await startOperator(world);
    const inService = (yaml) => yaml.replace(/ +enabled: false[^]*/, '');
    await reader.rehearse('Switch it off', { edit: inService });
    writeFileSync(join(world.cwd, 'stores/orders.yaml'), toYaml([world.store('orders')]));
    expect(enabledAt(world, 'legacy')).toEqual(['get_order']);

    await reader.follow('Switch it off');
    expect(model.store('legacy')).toMatchObject({ enabledActions: [], attachedTo: [APP] });

    rmSync(join(world.cwd, 'stores/legacy.yaml'));
    const [, , history] = await reader.follow('Remove it');
    expect(history).toMatch(/ prune [^]* delete [^]* removed /);
    expect(model.store('legacy')).toBeUndefined();
    expect(model.appList(APP)).toEqual([...OTHER_STORES, 'orders_mcp_data']);
    expect((await world.status()).map(({ name }) => name)).toEqual(['orders']);
    reader.expectFollowedInOrder();
  }),
);
