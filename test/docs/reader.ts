import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text as textOf } from 'node:stream/consumers';
import { repoRoot } from '../support/cli.ts';
import { blocksOf, readPage, sectionsOf } from './markdown.ts';

const COMMAND = /^(kustomize build \w+ \| )?mcpop /;
const BUILT_CLI = 'mcpop() { "$NODE" "$MAIN" "$@"; }';

const commandsIn = ({ language, code }) =>
  language === 'sh' ? code.split('\n').filter((line) => COMMAND.test(line)) : [];

const stepsIn = (text) =>
  blocksOf(text).filter((block) => block.language === 'yaml' || commandsIn(block).length > 0);

/**
 * Follows a task page in a world, a section at a time: saves each YAML block under the path in its first line,
 * and runs each mcpop command. `servers` stand in for the example hosts, and nothing is run with any other host.
 */
export function readerOf(world, page, servers) {
  const text = readPage(`docs/tasks/${page}.md`);
  const sections = sectionsOf(text);
  const followed = [];

  const onLoopback = (code) =>
    code.replaceAll(/https?:\/\/([\w.-]+)/g, (_, host) => {
      if (!servers[host]) throw new Error(`No loopback server stands in for ${host}`);
      return servers[host].origin;
    });

  function save(yaml) {
    const path = join(world.cwd, /^# (\S+)\n/.exec(yaml)[1]);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, yaml);
  }

  async function run(command, env) {
    const main = join(repoRoot, 'dist/bin/mcpop.cjs');
    const child = spawn('bash', ['-uo', 'pipefail', '-c', `${BUILT_CLI}; ${command}`], {
      cwd: world.cwd,
      env: { ...process.env, ...world.env, ...env, NO_COLOR: '1', NODE: process.execPath, MAIN: main },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const [stdout, stderr, [code]] = await Promise.all([
      textOf(child.stdout),
      textOf(child.stderr),
      once(child, 'close'),
    ]);
    return { code, stdout, stderr };
  }

  /** Gives what each command printed. Each must end with the status `exit`. */
  async function rehearse(title, { edit = (yaml) => yaml, env = {}, exit = 0 } = {}) {
    const printed = [];
    for (const block of stepsIn(sections.get(title))) {
      if (block.language === 'yaml') save(edit(onLoopback(block.code)));
      for (const command of commandsIn(block)) {
        const { code, stdout, stderr } = await run(onLoopback(command), env);
        if (code !== exit) throw new Error(`${command} ended with ${code}:\n${stdout}${stderr}`);
        printed.push(stdout);
      }
    }
    return printed;
  }

  return {
    /** Runs a section out of turn, to set up what the page takes as given. */
    rehearse,
    follow(title, options) {
      followed.push(...stepsIn(sections.get(title)));
      return rehearse(title, options);
    },
    expectFollowedInOrder: () => expect(followed).toEqual(stepsIn(text)),
  };
}
