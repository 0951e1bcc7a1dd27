import { setTimeout as sleep } from 'node:timers/promises';
import { startSandbox } from '../../sandbox/index.ts';
import { describeWithEmulators } from '../support/emulators.ts';
import { eventually } from '../support/eventually.ts';
import { startFunctions } from '../support/functions.ts';
import { APP, PROJECT, routeSpec, startWorld } from '../support/world.ts';
import { codeOf, foundIn, FUNCTIONS } from './function-code.ts';
import { deployments, describeWithTerraform } from './terraform.ts';

const secret = (id) => ({ secretManager: `projects/${PROJECT}/secrets/${id}/versions/latest` });

/** The call in the sandbox's log that each method of the Discovery Engine client makes. */
const ACTION_OF = {
  createConnector: 'setUp',
  deleteConnector: 'deleteCollection',
  ensureEmptyDataStore: 'createDataStore',
  getApp: 'getEngine',
  getCollection: 'getCollection',
  getConnector: 'getConnector',
  listToolsPage: 'invoke',
  patchConnector: 'patchConnector',
  reloadTools: 'reload',
  setAppStores: 'patchEngine',
  setDisplayName: 'patchCollection',
};

describeWithTerraform("the module's grants", () => {
  describeWithEmulators("over a store's life", (emulators) => {
    const sandboxes = {};
    let deployed, world, functions;

    // Each function talks to a sandbox of its own, so each log holds the calls of one.
    async function start() {
      world = await startWorld();
      Object.assign(sandboxes, {
        reconcile: world.sandbox,
        sweep: await startSandbox(),
        alert: await startSandbox(),
      });
      world.model.addApp({ project: PROJECT, id: 'empty' });
      // It fails after its secret is read, which gives alert something to send.
      world.model.failInitialization('sign-in', 'It did not start.');
      world.model.addSecretVersion(PROJECT, 'client', 'a-client-secret');
      sandboxes.alert.model.addProject(PROJECT);
      sandboxes.alert.model.addSecretVersion(PROJECT, 'hook', world.hook.url);
      const env = { ...Object.assign(world.env, await emulators.env()) };
      functions = await startFunctions({ env });
      for (const name of ['sweep', 'alert']) {
        Object.assign(env, sandboxes[name].env);
        await functions.restart(name);
      }
    }

    const tickUntil = (check) =>
      eventually(async () => {
        await functions.tick();
        await sleep(400);
        await check();
      });
    const apply = async (...documents) => {
      world.write(routeSpec('hook', { url: secret('hook') }), ...documents);
      expect(await world.cli(['apply', 'specs.yaml', '--prune'])).toMatchObject({ code: 0 });
    };

    async function playStory() {
      const { origin } = world.server;
      const auth = {
        type: 'oauth',
        authorizationUrl: `${origin}/a`,
        tokenUrl: `${origin}/t`,
        clientId: 'id',
        clientSecret: secret('client'),
      };
      const orders = { app: 'empty', onRemove: 'delete', health: { via: 'gemini' } };
      const signIn = world.store('sign-in', { app: APP, auth });
      await apply(world.store('orders', orders), signIn);
      await tickUntil(async () => expect((await world.status('orders')).phase).toBe('Ready'));
      await apply(world.store('orders', { ...orders, displayName: 'Orders' }), signIn);
      await tickUntil(() => expect(world.model.store('orders').displayName).toBe('Orders'));
      await apply(signIn);
      await tickUntil(() => expect(world.model.store('orders')?.deleting).not.toBe(false));
      await tickUntil(() => expect(world.hook.received).not.toEqual([]));
    }

    beforeAll(async () => {
      deployed = (await deployments()).everything;
      await start();
      await playStory();
    }, 400_000);

    afterAll(async () => {
      await functions?.close();
      await Promise.all([world?.close(), sandboxes.sweep?.close(), sandboxes.alert?.close()]);
    });

    test('the story makes every Discovery Engine call that the functions hold', () => {
      // The list only saves calls in a large fleet, and a refusal of it does no harm.
      expect(foundIn(codeOf('index'), /\b#?gemini\d*\.(\w+)\(/g)).toEqual(
        [...Object.keys(ACTION_OF), 'listCollections'].sort(),
      );
      const made = new Set(world.model.calls.map(({ action }) => action));
      expect(made).toEqual(new Set([...Object.values(ACTION_OF), 'accessSecret']));
    });

    test.each(FUNCTIONS)('%s may make each call that it made', (name) => {
      const permissions = deployed.permissionsOf(name, PROJECT);
      const mayRead = (id) =>
        deployed
          .grantsTo(name)
          .some(({ role, on }) => role === 'roles/secretmanager.secretAccessor' && id.startsWith(`${on}/`));
      const refused = sandboxes[name].model.calls.filter(({ action, permission, id }) =>
        action === 'accessSecret' ? !mayRead(id) : !permissions.includes(permission),
      );
      expect(refused).toEqual([]);
      expect(deployed.grantsTo(name).map(({ role }) => role)).toContain('roles/datastore.user');
    });

    test('no function holds the secrets or the projects of another', () => {
      const secretsOf = (name) =>
        deployed
          .grantsTo(name)
          .flatMap(({ secret_id: id }) => id ?? [])
          .sort();
      expect(FUNCTIONS.map(secretsOf)).toEqual([['hook'], ['client', 'token'], []]);
      expect(['alert', 'sweep'].flatMap((name) => deployed.permissionsOf(name, PROJECT))).toEqual([]);
    });
  });
});
