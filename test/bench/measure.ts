import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { markdownTable } from 'markdown-table';
import { repoRoot } from '../support/cli.ts';

const REPORT_PEAK = `data:text/javascript,process.on('exit',()=>console.error('peak-kib',process.resourceUsage().maxRSS))`;

/** Runs a program to its end, and fails the benchmark unless it exits as expected. */
export function timed(program, args, { cwd, env, codes = [0] }) {
  const started = performance.now();
  return new Promise((resolve, reject) => {
    const options = { cwd, env: { ...process.env, ...env }, maxBuffer: Infinity };
    execFile(program, args, options, (error, stdout, stderr) => {
      if (!codes.includes(error?.code ?? 0))
        return reject(
          new Error(
            `${program} ${args.join(' ')}: ${error?.code}\n${stderr.slice(-1500)}${stdout.slice(-1500)}`,
          ),
        );
      resolve({
        seconds: (performance.now() - started) / 1000,
        stdout,
        mebibytes: /peak-kib (\d+)/.exec(stderr)?.[1] / 1024,
      });
    });
  });
}

export const mcpop = (world, args, options = {}) =>
  timed(
    process.execPath,
    [...(options.withPeak ? ['--import', REPORT_PEAK] : []), join(repoRoot, 'dist/bin/mcpop.cjs'), ...args],
    { cwd: world.cwd, env: world.env, ...options },
  );

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];

export async function medianOf(runs, measure) {
  const seconds = [];
  for (let run = 0; run < runs; run++) seconds.push(await measure());
  return median(seconds);
}

export const peakMebibytesOf = (pid) =>
  /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] / 1024;

export const s = (seconds) => `${seconds.toFixed(2)} s`;
export const times = (ratio) => `${ratio.toFixed(2)}x`;
export const mib = (mebibytes) => `${Math.round(mebibytes)} MiB`;

export const printTable = (title, rows) =>
  console.log(`\n## ${title}\n\n${markdownTable(rows.map((row) => row.map(String)))}`);
