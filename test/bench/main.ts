import '../support/environment.ts';
import { cpus } from 'node:os';
import { cold, floor, tick } from './cloud.ts';
import { commands, oneStore, rateLimit, scale } from './embedded.ts';
import { againstTerraform } from './terraform.ts';

const PARTS = {
  terraform: againstTerraform,
  'one-store': oneStore,
  floor,
  tick,
  scale,
  cold,
  'rate-limit': rateLimit,
  commands,
};

const asked = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
if (!asked.every((name) => Object.hasOwn(PARTS, name)))
  throw new Error(`The parts are: ${Object.keys(PARTS).join(', ')}`);
console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0].model}`);
for (const name of asked) await PARTS[name]();
