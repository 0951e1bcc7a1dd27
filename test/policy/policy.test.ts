import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, parseAllDocuments } from 'yaml';
import { needsOf } from '../../shared/policy/needs.ts';
import { routeSpecSchema } from '../../shared/spec/route.ts';
import { storeSpecSchema } from '../../shared/spec/store.ts';
import { oauth, storeJson } from '../spec/support.ts';
import { folderWith, runCli } from '../support/cli.ts';
import { routeSpec } from '../support/world.ts';

const store = (spec) => storeSpecSchema.parse(storeJson(spec).spec);
const accessFor = (spec) => needsOf([store(spec)], []).grants.flatMap(({ access }) => access);
const secret = (name) => ({ secretManager: `projects/vault/secrets/${name}/versions/1` });

test('each project allows the bare hosts that Gemini calls for it, and no others', () => {
  const token = { tokenUrl: 'https://probe.example.com', clientId: 'a', clientSecret: { env: 'A' } };
  const stores = [
    store({ auth: oauth(), health: { token } }),
    store({ server: { url: 'https://ORDERS.example.com:8443/v2' } }),
    store({ project: 'other', server: { url: 'https://b.example.com' } }),
  ];
  const policies = needsOf(stores, []).orgPolicies.filter(({ name }) => name.endsWith('Fqdns'));
  expect(policies.map(({ name, spec }) => [name.split('/')[1], spec.rules[0].parameters])).toEqual([
    ['acme-prod', { allowedEgressFqdns: ['login.example.com', 'orders.example.com'] }],
    ['other', { allowedEgressFqdns: ['b.example.com'] }],
  ]);
});

test.each([
  ['discoveryengine.engines.update', {}, { mode: 'observe' }],
  ['discoveryengine.collections.delete', { onRemove: 'delete' }, {}],
  ['discoveryengine.dataConnectors.executeAction', { health: { via: 'gemini' } }, {}],
  [
    'roles/run.invoker',
    { server: { url: 'https://a.run.app' } },
    { server: { url: 'https://a.run.app.example.com' } },
  ],
  [
    'roles/secretmanager.secretAccessor',
    { health: { token: secret('a') } },
    { health: { token: { env: 'A' } } },
  ],
])('%s is asked for only where it is needed', (access, needing, notNeeding) => {
  expect(accessFor(needing)).toContain(access);
  expect(accessFor(notNeeding)).not.toContain(access);
});

test("a private Cloud Run server needs a grant for Gemini's service agent and one for the probe", () => {
  const { grants } = needsOf([store({ project: '42', server: { url: 'https://a.run.app/mcp' } })], []);
  expect(grants.filter(({ on }) => on.includes('a.run.app')).map(({ to }) => to)).toEqual([
    'service-42@gcp-sa-discoveryengine.iam.gserviceaccount.com',
    "the operator's service account",
  ]);
});

test('every secret gets one grant, and its project the API', () => {
  const auth = oauth({ clientId: 'a', clientSecret: secret('client') });
  const token = { tokenUrl: 'https://a.example.com', clientId: 'a', clientSecret: secret('probe') };
  const routes = [
    { type: 'webhook', url: secret('url'), signingKey: secret('signing') },
    { type: 'pagerDuty', routingKey: secret('routing') },
  ].map((route) => routeSpecSchema.parse(route));
  const { grants, apis } = needsOf([store({ auth }), store({ auth, health: { token } })], routes);
  expect(grants.map(({ on }) => on).filter((on) => on.includes('/secrets/'))).toEqual(
    ['client', 'probe', 'url', 'signing', 'routing'].map((name) => `projects/vault/secrets/${name}`),
  );
  expect(apis).toContainEqual({ project: 'vault', services: ['secretmanager.googleapis.com'] });
});

test('the command prints YAML, with the other steps as comments', async () => {
  const { stdout } = await runCli(['policy', 'examples/gateway.yaml']);
  const name = 'projects/acme-prod/policies/discoveryengine.managed';
  const allow = (parameters) => ({ rules: [{ enforce: true, parameters }] });
  expect(parseAllDocuments(stdout).map((document) => document.toJS())).toEqual([
    { name: `${name}.disableCustomMcpServerConnector`, spec: { rules: [{ enforce: false }] } },
    { name: `${name}.allowedDataSources`, spec: allow({ allowedDataSources: ['custom_mcp'] }) },
    {
      name: `${name}.allowedEgressFqdns`,
      spec: allow({ allowedEgressFqdns: ['warehouse.internal.example.com'] }),
    },
  ]);
  expect(stdout).toMatch(/^# .*Agent Gateway in europe-west1/m);
});

test('says so when the specs need nothing', async () => {
  const input = JSON.stringify(routeSpec('on-call'));
  expect((await runCli(['policy', '-'], { input })).stdout).toBe('# These specs need nothing at Google.\n');
});

test('--out writes one policy a file, and keeps an edited file unless forced', async () => {
  const out = join(folderWith(), 'org policies');
  const file = join(out, 'acme-prod.allowedDataSources.yaml');
  const run = (...flags) => runCli(['policy', 'examples/minimal.yaml', '--out', out, ...flags]);
  expect((await run()).stdout).toContain(`gcloud org-policies set-policy '${file}'`);
  expect(readdirSync(out)).toHaveLength(3);
  expect((await run()).code).toBe(0);

  writeFileSync(file, 'edited');
  expect(await run()).toMatchObject({ code: 1, stderr: expect.stringContaining('--force') });
  expect(readFileSync(file, 'utf8')).toBe('edited');
  expect(JSON.parse((await run('--force', '--json')).stdout).files).toContain(file);
  expect(parse(readFileSync(file, 'utf8')).name).toMatch(/allowedDataSources$/);
});
