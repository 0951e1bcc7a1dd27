import fc from 'fast-check';
import { SWITCH_VALUES } from '../../sandbox/gemini/model.ts';
import { EVENTS } from './people.ts';

const STORES = ['a', 'b', 'c', 'd'];
export const TROUBLE_SECONDS = 600;

const rate = (most) => fc.constantFrom(0, most / 4, most);

// With attaching refused nothing ever serves, so the world could not come to equal git.
const { attach: _, ...others } = SWITCH_VALUES;
// A refused reload keeps every store waiting, which would hide the rest of its life in most runs.
const switches = { ...others, reloadStatus: [200, 200, 200, ...others.reloadStatus] };

/** One run, as plain data. fast-check shrinks it towards no faults, no events and the default switches. */
export const scenarios = fc.record({
  schedule: fc.noShrink(fc.nat()),
  instances: fc.integer({ min: 1, max: 3 }),
  hidesFlags: fc.boolean(),
  switches: fc.record(
    Object.fromEntries(
      Object.entries(switches).map(([name, values]) => [name, fc.constantFrom(values[0], ...values)]),
    ),
  ),
  timing: fc.record({
    activationMs: fc.constantFrom(0, 3000, 20_000),
    initializingMs: fc.constantFrom(0, 8000),
    notFoundMs: fc.constantFrom(0, 2000),
    deletionMs: fc.constantFrom(0, 20_000),
  }),
  faults: fc.record({
    jitter: fc.constantFrom(0, 1, 1),
    crash: rate(0.02),
    freeze: rate(0.01),
    stateError: rate(0.01),
    refusal: rate(0.1),
    timeout: rate(0.04),
    ignoredWrite: rate(0.08),
    message: rate(0.25),
  }),
  events: fc.array(
    fc.record({
      second: fc.nat(TROUBLE_SECONDS),
      kind: fc.constantFrom(...Object.keys(EVENTS)),
      store: fc.constantFrom(...STORES),
      pick: fc.nat(99),
    }),
    { maxLength: 24, size: 'max' },
  ),
});
