import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { PROJECT } from '../support/world.ts';
import { check, withFleet } from './fleet.ts';
import { mcpop, median, printTable, s, timed, times } from './measure.ts';

/** Short runs are noisier, and cheaper to repeat. */
const RUNS_BY_STORES = [
  [1, 7],
  [100, 7],
  [500, 3],
];

const configurationFor = ({ sandbox, specs }) => ({
  terraform: { required_providers: { google: { source: 'hashicorp/google' } } },
  provider: {
    google: {
      project: PROJECT,
      billing_project: PROJECT,
      user_project_override: true,
      access_token: 'dummy',
      discovery_engine_custom_endpoint: `${sandbox.url}/v1/`,
    },
  },
  resource: {
    google_discovery_engine_data_connector: {
      store: {
        for_each: Object.fromEntries(specs.map(({ metadata, spec }) => [metadata.name, spec.server.url])),
        location: 'global',
        collection_id: '${each.key}',
        collection_display_name: '${each.key}',
        data_source: 'custom_mcp',
        refresh_interval: '86400s',
        params: { oauth_access_token: 'unused' },
        connector_modes: ['FEDERATED', 'ACTIONS'],
        entities: [{ entity_name: 'mcp_data' }],
        action_config: [
          {
            create_bap_connection: true,
            action_params: {
              instance_uri: '${each.value}',
              auth_type: 'NO_AUTH',
              mcp_server_source: 'BYO_MCP',
            },
          },
        ],
        // Google does not give these back as they were sent.
        lifecycle: { ignore_changes: ['params', 'connector_modes', 'action_config'] },
      },
    },
  },
});

function withTerraform(count, flags, proxy) {
  return withFleet({ count }, async (world) => {
    writeFileSync(join(world.cwd, 'main.tf.json'), JSON.stringify(configurationFor(world)));
    const terraform = async (...args) =>
      (
        await timed('terraform', [...args, '-no-color', '-input=false'], {
          cwd: world.cwd,
          env: { HTTPS_PROXY: proxy },
        })
      ).seconds;
    await terraform('init');
    const up = await terraform('apply', '-auto-approve', ...flags);
    check(world.model.stores().length === count, "Terraform's connectors");
    return { up, plan: await terraform('plan', '-detailed-exitcode', ...flags) };
  });
}

const withMcpop = (count) =>
  withFleet({ count }, async (world) => {
    const { seconds: up } = await mcpop(world, ['run', 'specs.yaml', '--once']);
    check(world.serving() === count, 'every store serving');
    const [lists, writes] = [world.server.counts.toolLists, world.model.writes.length];
    const { seconds: plan } = await mcpop(world, ['plan', 'specs.yaml', '--exit-code']);
    check(
      world.server.counts.toolLists - lists === count && world.model.writes.length === writes,
      'a plan that probes every server and writes nothing',
    );
    return { up, plan, appPatches: world.appPatches() };
  });

export async function againstTerraform() {
  // The provider looks up its own identity at Google. This proxy refuses, so nothing leaves the machine.
  const refuser = createServer((socket) =>
    socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n'),
  ).listen(0, '127.0.0.1');
  await once(refuser, 'listening');
  const proxy = `http://127.0.0.1:${refuser.address().port}`;
  const head = ['Stores', 'mcpop', 'Terraform', 'Ratio', '`-parallelism=64`', 'Ratio'];
  const tables = { up: [[...head, 'App patches']], plan: [head] };
  for (const [count, repeats] of RUNS_BY_STORES) {
    const runs = [];
    for (let run = 0; run < repeats; run++)
      runs.push([
        await withMcpop(count),
        await withTerraform(count, [], proxy),
        await withTerraform(count, ['-parallelism=64'], proxy),
      ]);
    for (const [job, rows] of Object.entries(tables)) {
      const [ours, plain, wide] = [0, 1, 2].map((who) => median(runs.map((run) => run[who][job])));
      const patches = job === 'up' ? [Math.max(...runs.map(([run]) => run.appPatches))] : [];
      rows.push([count, s(ours), s(plain), times(plain / ours), s(wide), times(wide / ours), ...patches]);
    }
  }
  refuser.close();
  printTable('Bringing a fleet up', tables.up);
  printTable('An unchanged plan', tables.plan);
}
