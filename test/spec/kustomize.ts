import { spawnSync } from 'node:child_process';

// Jest gives tests a copy of process.env, which a child sees only when it is passed.
const runs =
  process.env.CI === 'true' || spawnSync('kustomize', ['version'], { env: process.env }).status === 0;
if (!runs) process.stderr.write('SKIPPED the tests that need kustomize, which is not on PATH.\n');

export const describeWithKustomize = runs ? describe : describe.skip;
