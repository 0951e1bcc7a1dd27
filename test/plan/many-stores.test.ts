import { APP, inWorld, PROJECT } from '../support/world.ts';
import { operatorFor } from './in-process.ts';

const COUNT = 40;

/** Stores that the operator already manages. */
async function managed(world) {
  const specs = Array.from({ length: COUNT }, (_, index) => world.store(`s${index}`));
  for (const { metadata } of specs)
    world.model.addStore({ project: PROJECT, id: metadata.name, url: world.server.url, app: APP });
  const operator = operatorFor(world.sandbox);
  await operator.run(specs);
  specs[7].spec.displayName = 'Seventh';
  world.model.clearCalls();
  return { specs, operator };
}

const changedIn = ({ stores }) =>
  stores.flatMap(({ name, steps }) => steps.map(({ part }) => `${name} ${part}`));
const callsOf = (world, kind) => world.model.calls.filter(({ action }) => action === kind).length;

test(
  'one list gives the display names, and only one that differs is read again',
  inWorld(async (world) => {
    const { specs, operator } = await managed(world);
    expect(changedIn(await operator.plan(specs))).toEqual(['s7 displayName']);
    expect([callsOf(world, 'listCollections'), callsOf(world, 'getCollection')]).toEqual([1, 1]);
  }),
);

test(
  'without the permission to list, each is read by itself',
  inWorld(async (world) => {
    const { specs, operator } = await managed(world);
    world.sandbox.inject({ action: 'listCollections', status: 403, times: Infinity });
    expect(changedIn(await operator.plan(specs))).toEqual(['s7 displayName']);
    expect(callsOf(world, 'getCollection')).toBe(COUNT);
  }),
);
