import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { storeSchema } from '../../shared/spec/store.ts';
import { specToYaml } from '../../shared/spec/write.ts';
import { folderWith, repoRoot, runCli } from '../support/cli.ts';
import { describeWithKustomize } from './kustomize.ts';
import { storeIn, storeJson } from './support.ts';

const options = { env: process.env, encoding: 'utf8' };

describeWithKustomize('with the real kustomize on PATH', () => {
  test.each([
    ['dev', 'acme-dev', 'https://catalog.dev.example.com/mcp', ['update_price']],
    ['prod', 'acme-prod', 'https://catalog.example.com/mcp', []],
  ])('the %s overlay builds into a valid store', async (env, project, url, extra) => {
    const input = execFileSync('kustomize', ['build', join(repoRoot, 'examples/kustomize', env)], options);
    expect(await runCli(['validate', '-'], { input })).toMatchObject({ code: 0, stderr: '' });
    expect(await storeIn(input)).toMatchObject({
      metadata: { name: `catalog-${env}`, labels: { env } },
      spec: { project, server: { url }, actions: { enable: ['search_products', 'get_product', ...extra] } },
    });
  });

  test('a written spec passes through it unchanged', async () => {
    const server = {
      url: 'https://a.example.com',
      description: ' Zürich: #1',
      instructions: 'one\n  two\n',
    };
    const actions = { enable: ['no', '1.10', '0123', '1_000', '*'] };
    const store = storeSchema.parse(storeJson({ server, actions, project: '123456789012' }));
    const folder = folderWith({ 'a.yaml': specToYaml(store), 'kustomization.yaml': 'resources: [a.yaml]' });
    expect(await storeIn(execFileSync('kustomize', ['build', folder], options))).toEqual(store);
  });
});
