import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { listen, shutDown } from '../../sandbox/http/listen.ts';
import { inWorld } from '../support/world.ts';

async function serve(world, http) {
  world.onClose(() => shutDown(http));
  return `http://127.0.0.1:${await listen(http)}`;
}

/** Application Default Credentials as Workload Identity Federation gives them, with the token service on loopback. */
async function federated(world, status, reply) {
  const exchanges = [];
  const origin = await serve(
    world,
    createServer((request, response) => {
      exchanges.push(request.url);
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
    }),
  );
  const [subject, file] = ['subject', 'credentials.json'].map((name) => join(world.cwd, name));
  writeFileSync(subject, 'a-subject-token');
  const credentials = {
    type: 'external_account',
    audience: '//iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/pool/providers/ci',
    subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
    token_url: `${origin}/token`,
    credential_source: { file: subject },
  };
  writeFileSync(file, JSON.stringify(credentials));
  world.write(world.store('orders'), world.store('billing'));
  return { exchanges, env: { GOOGLE_OAUTH_ACCESS_TOKEN: '', GOOGLE_APPLICATION_CREDENTIALS: file } };
}

test(
  'Application Default Credentials bring stores up, with one token for all calls',
  inWorld(async (world) => {
    const { env, exchanges } = await federated(world, 200, {
      access_token: 'exchanged-token',
      expires_in: 3600,
    });
    expect((await world.cli(['run', 'specs.yaml', '--once'], { env })).code).toBe(0);
    expect(exchanges).toEqual(['/token']);
  }),
);

test(
  'credentials that are refused leave the stores Waiting, with what to do',
  inWorld(async (world) => {
    const { env } = await federated(world, 400, { error: 'invalid_grant' });
    const { code, stdout } = await world.cli(['run', 'specs.yaml', '--once'], { env });
    expect(code).toBe(2);
    expect(stdout).toMatch(/NotAuthenticated[^]*invalid_grant[^]*gcloud auth/);
  }),
);
