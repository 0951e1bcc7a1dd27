import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { SEVERITY_OF } from '../../shared/alerts/alert.ts';
import { CALL_TIMEOUT_MS } from '../../shared/google/http-transport.ts';
import { BUDGET_MS, LEASE_MS } from '../../shared/operator/instance.ts';
import { emptyMessage } from '../../shared/operator/messages.ts';
import { logAlert } from '../../shared/operator/send.ts';
import { needsOf } from '../../shared/policy/needs.ts';
import { SECOND } from '../../shared/runtime/clock.ts';
import { readSettings } from '../../shared/runtime/settings.ts';
import { storeSchema } from '../../shared/spec/store.ts';
import { queryOf, wireWriteOf } from '../../shared/state/firestore-wire.ts';
import { repoRoot } from '../support/cli.ts';
import { APP, PROJECT, startWorld, storeSpec } from '../support/world.ts';
import { codeOf, foundIn, FUNCTIONS } from './function-code.ts';
import { deployments, describeWithTerraform } from './terraform.ts';

const needsFor = (spec) =>
  needsOf([storeSchema.parse(storeSpec('a', 'https://a.example.com', spec)).spec], []);
const accessFor = (spec) =>
  needsFor(spec)
    .grants.flatMap(({ access }) => access)
    .sort();

describeWithTerraform('the Terraform module, held against the code', () => {
  let defaults, everything;
  beforeAll(async () => ({ defaults, everything } = await deployments()));

  test('deploys each function that the package registers, under its own account', () => {
    expect(foundIn(codeOf('index'), /cloudEvent\("(\w+)"/g)).toEqual(FUNCTIONS);
    expect(Object.keys(defaults.functions)).toEqual(FUNCTIONS);
    for (const [name, deployed] of Object.entries(defaults.functions)) {
      expect(deployed).toMatchObject({ runtime: 'nodejs24', available_cpu: '1' });
      expect(deployed.max_instance_request_concurrency).toBeGreaterThan(1);
      expect(deployed.service_account_email).toMatch(`mcpop-${name}@`);
    }
  });

  test.each(FUNCTIONS)('pushes its topic to %s, and waits out its time-out', (name) => {
    const topic = defaults.all('pubsub_topic').find((each) => each.name === `mcpop-${name}`);
    const [subscription] = defaults.all('pubsub_subscription').filter((each) => each.topic === topic.id);
    const { uri, timeout_seconds: timeout } = defaults.functions[name];
    expect(subscription.push_config[0].push_endpoint).toBe(`${uri}/projects/acme-ops/topics/${topic.name}`);
    expect(subscription.ack_deadline_seconds).toBeGreaterThan(timeout);
    expect(subscription.ack_deadline_seconds).toBeLessThanOrEqual(600);
  });

  test('schedules a message each minute that sweep takes', () => {
    const [job] = defaults.all('cloud_scheduler_job');
    const [target] = job.pubsub_target;
    expect(job.schedule).toBe('* * * * *');
    expect(defaults.all('pubsub_topic').find(({ id }) => id === target.topic_name).name).toBe('mcpop-sweep');
    expect(emptyMessage.safeParse(JSON.parse(atob(target.data))).success).toBe(true);
  });

  test.each(FUNCTIONS)('lets %s publish to the topics that its code names, and no others', (name) => {
    const granted = everything.grantsTo(name).filter(({ role }) => role === 'roles/pubsub.publisher');
    expect(granted.map(({ on }) => on).sort()).toEqual(foundIn(codeOf(name), /\.publish\("([\w-]+)"/g));
  });

  test('sets only settings that the code reads, to values that it takes', () => {
    for (const { environment_variables: variables } of Object.values(everything.functions)) {
      expect(Object.keys(readSettings(variables))).toEqual(expect.arrayContaining(Object.keys(variables)));
      expect(readSettings(variables)).toMatchObject({
        MCPOP_OPERATOR_PROJECT: 'acme-ops',
        MCPOP_FIRESTORE_DATABASE: everything.all('firestore_database')[0].name,
        MCPOP_ALLOW_PRIVATE: true,
        MCPOP_CANARY_URL: 'https://canary.example.com/',
      });
    }
    expect(readSettings(defaults.functions.reconcile.environment_variables)).toEqual(
      readSettings({ MCPOP_OPERATOR_PROJECT: 'acme-ops' }),
    );
  });

  test('gives each function time for the longest work that it can start', () => {
    const constant = (name) =>
      Number(foundIn(codeOf('reconcile'), new RegExp(`${name} = (\\d+) \\* SECOND`, 'g'))[0]);
    const googleCall = CALL_TIMEOUT_MS + constant('LONGEST_QUEUE_MS') * SECOND;
    const stateCall = constant('\\bTIME_LIMIT') * SECOND;
    // The last turn-off may wait for an app's lease, read, pad, patch and read back. Then it is recorded.
    const lastStep = constant('LONGEST_WAIT_MS') * SECOND + 4 * googleCall + 4 * stateCall;
    const timeout = (name) => defaults.functions[name].timeout_seconds * SECOND;
    expect(timeout('reconcile')).toBeGreaterThan(3 * BUDGET_MS + lastStep);
    expect(timeout('alert')).toBeGreaterThan(BUDGET_MS + LEASE_MS + 4 * stateCall);
    expect(timeout('sweep')).toBeGreaterThan(8 * stateCall);
  });

  test('exempts body and nonce from indexing in every collection, and no field that a query filters on', async () => {
    const files = readdirSync(join(repoRoot, 'shared/records'));
    // One by one, since Jest cannot link two imports at once.
    const modules = [];
    for (const file of files) modules.push(await import(`../../shared/records/${file}`));
    const tables = modules.flatMap((module) => Object.values(module)).filter((value) => value?.collection);
    const wanted = tables.flatMap(({ collection }) => {
      const { from, where } = queryOf('root', collection, { tag: 'a' });
      const content = { format: 1, body: '{}', tag: 'a' };
      const { fields } = wireWriteOf('root', { collection, id: 'a', expect: null, content }).update;
      const indexed = ['format', where.fieldFilter.field.fieldPath];
      return Object.keys(fields).flatMap((field) =>
        indexed.includes(field) ? [] : `${from[0].collectionId}.${field}`,
      );
    });
    const exempt = defaults
      .all('firestore_field')
      .filter(({ index_config: [config] }) => config.indexes.length === 0);
    expect(new Set(exempt.map(({ collection, field }) => `${collection}.${field}`))).toEqual(new Set(wanted));
  });

  test('counts every event that the functions log, and none that they do not', () => {
    const filters = defaults.all('logging_metric').map(({ filter }) => filter);
    const counted = foundIn(filters.join(), /jsonPayload\.event=\((.+?)\)/g).join();
    expect(foundIn(counted, /"(\w+)"/g)).toEqual(foundIn(codeOf('index'), /event: "(\w+)"/g));
    for (const filter of filters) {
      const services = new RegExp(/service_name=~"(.+?)"/.exec(filter)[1]);
      for (const { name } of Object.values(defaults.functions)) expect(name).toMatch(services);
    }
  });

  test('charts and watches only metrics that it makes', () => {
    const users = JSON.stringify([
      defaults.all('monitoring_dashboard'),
      defaults.all('monitoring_alert_policy'),
    ]);
    const made = defaults.all('logging_metric').map(({ name }) => name);
    expect(foundIn(users, /logging_googleapis_com:user_(\w+)/g)).toEqual(made.sort());
  });

  test.each(Object.keys(SEVERITY_OF))('can open an incident from the line that %s logs', (kind) => {
    const alert = { id: 'a', status: 'firing', kind, cause: 'c', done: 'd', nextStep: 'n', at: 0 };
    const stores = [{ name: 'a', project: PROJECT, app: 'b', labels: {} }];
    const lines = [];
    logAlert((line) => lines.push(line), { ...alert, stores });
    const matches = ({ conditions }) => {
      const [match] = conditions[0].condition_matched_log;
      if (!match) return false;
      const terms = [...match.filter.matchAll(/jsonPayload\.(\w+)=\(?"(\w+)"/g)];
      return terms.every(([, key, value]) => lines[0][key] === value);
    };
    expect(everything.all('monitoring_alert_policy').filter(matches)).toMatchObject([
      { severity: lines[0].severity },
    ]);
    expect(defaults.all('monitoring_alert_policy').some(matches)).toBe(SEVERITY_OF[kind] === 'critical');
  });

  test('enables the APIs and grants the access that `mcpop policy` asks for', () => {
    const enabled = defaults.all('project_service').filter(({ project }) => project === PROJECT);
    expect(enabled.map(({ service }) => service).sort()).toEqual(needsFor({}).apis[0].services);
    expect(defaults.permissionsOf('reconcile', PROJECT)).toEqual(accessFor({}));
    expect(everything.permissionsOf('reconcile', 'acme-ops')).toEqual(accessFor({ mode: 'observe' }));
    expect(everything.permissionsOf('reconcile', PROJECT)).toEqual(
      expect.arrayContaining(accessFor({ onRemove: 'delete', health: { via: 'gemini' } })),
    );
    expect(defaults.permissionsOf('reconcile', PROJECT).join()).not.toMatch(/delete|executeAction/);
  });

  test('lets a pull request make every call of a plan', async () => {
    const world = await startWorld();
    try {
      world.model.addStore({ project: PROJECT, id: 'by-hand', url: world.server.url, app: APP });
      world.write(world.store('orders'), world.store('by-hand'));
      expect(await world.cli(['plan', 'specs.yaml'])).toMatchObject({ code: 0 });
      const needed = world.model.calls.map(({ permission, path }) => permission ?? path);
      expect(needed).toContain('discoveryengine.dataConnectors.get');
      expect(everything.permissionsOf('plan', PROJECT)).toEqual(expect.arrayContaining(needed));
    } finally {
      await world.close();
    }
  });

  test('gives a pull request nothing but reading, and neither pipeline a secret', () => {
    const rolesOf = (account) =>
      everything
        .grantsTo(account)
        .map(({ role, on }) => `${on} ${role}`)
        .sort();
    expect(rolesOf('plan')).toEqual([
      'acme-ops projects/acme-ops/roles/mcpop_plan_acme_ops',
      'acme-ops roles/datastore.viewer',
      'acme-ops roles/logging.logWriter',
      'acme-prod projects/acme-prod/roles/mcpop_plan_acme_ops',
    ]);
    expect(everything.permissionsOf('plan', PROJECT).filter((name) => !/\.(get|list)$/.test(name))).toEqual([
      'serviceusage.services.use',
    ]);
    expect(rolesOf('apply')).toEqual([
      'acme-ops roles/datastore.user',
      'acme-ops roles/logging.logWriter',
      'mcpop-reconcile roles/pubsub.publisher',
    ]);
  });
});
