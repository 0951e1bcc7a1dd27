import { readdirSync } from 'node:fs';
import { playScene } from '../../cli/demo/play.ts';
import { withStage } from '../../cli/demo/stage.ts';
import { storyOn } from '../../cli/demo/story.ts';
import { startSandbox } from '../../sandbox/index.ts';
import { folderWith, runCli, startCli } from '../support/cli.ts';
import { eventually } from '../support/eventually.ts';

test("tells the whole story whatever the shell's settings, and leaves nothing behind", async () => {
  const [cwd, temporary, decoy] = [folderWith(), folderWith(), await startSandbox()];
  const env = {
    ...decoy.env,
    TMPDIR: temporary,
    PATH: '',
    HTTP_PROXY: decoy.url,
    ALERT_URL: decoy.url,
    MCPOP_CANARY_URL: decoy.url,
    FIRESTORE_EMULATOR_HOST: new URL(decoy.url).host,
    PUBSUB_EMULATOR_HOST: new URL(decoy.url).host,
    MCPOP_OPERATOR_PROJECT: 'acme-operator',
    MCPOP_STATE_DIR: 'state',
    MCPOP_ALLOW_PRIVATE: 'not a boolean',
    GOOGLE_APPLICATION_CREDENTIALS: 'missing.json',
  };
  const { code, stdout, stderr } = await runCli(['demo'], { cwd, env }).finally(decoy.close);

  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  const story = [
    'Ready, server Healthy',
    'reload: .*get_invoice',
    'refund is held',
    '\\[firing] ActionHeld',
    '\\+ +allowUnconfirmed',
    '\\[resolved] ActionHeld',
    'Off, server Down',
    'on: nothing',
    '\\[firing] ServerDown',
    'on: get_invoice, get_order, refund',
    '\\[resolved] ServerDown',
  ];
  expect(stdout).toMatch(new RegExp(story.join('[^]*')));
  expect(decoy.stats.requests).toBe(0);
  expect([...readdirSync(cwd), ...readdirSync(temporary)]).toEqual([]);
});

test.each([
  ['is interrupted', (child) => child.kill('SIGINT')],
  ['loses its reader', (child) => child.stdout.destroy()],
])('removes its folder when it %s', async (_, stop) => {
  const temporary = folderWith();
  const { child, output, done } = startCli(['demo'], { env: { TMPDIR: temporary } });
  await eventually(() => expect(output.stdout).toContain('2. '));
  expect(readdirSync(temporary)).toHaveLength(1);
  stop(child);
  expect((await done).stderr).not.toContain('    at ');
  expect(readdirSync(temporary)).toEqual([]);
});

test('fails when a scene does not happen', async () => {
  const playing = withStage((stage) => {
    stage.model.switches.attach = 'refused';
    const scene = { ...storyOn(stage)[0], added: undefined };
    return playScene(stage, scene, new AbortController().signal, 1500);
  });
  await expect(playing).rejects.toThrow('The demo failed');
});
