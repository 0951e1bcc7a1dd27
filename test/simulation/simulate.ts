import fc from 'fast-check';
import { BARE_APP, Git } from './git.ts';
import { EVENTS, followAdvice, mendServers } from './people.ts';
import { scenarios, TROUBLE_SECONDS } from './scenario.ts';
import { complaintsAbout } from './settled.ts';
import { NO_FAULTS, PROJECT, VirtualFleet } from './virtual-fleet.ts';
import { Witness } from './witness.ts';

/** Longer than any backoff, doubled recovery or late write. */
const MINUTES_TO_SETTLE = 90;
/** More than one drift interval. */
const QUIET_MINUTES = 4;

function setUp({ schedule, instances, switches, timing, hidesFlags, faults }) {
  const fleet = new VirtualFleet({ seed: schedule, instances, switches, timing, hasCanary: true });
  const git = new Git(fleet);
  const witness = new Witness(fleet, git);
  Object.assign(fleet, { witness, hidesFlags, faults });
  fleet.model.addApp({ project: PROJECT, id: BARE_APP });
  fleet.rotateSecret('hush-hush-client');
  fleet.model.addSecretVersion(PROJECT, 'probe', (fleet.server('c').token = 'hush-hush-probe'));
  return { fleet, git, witness };
}

async function trouble(run, events) {
  const { fleet, git } = run;
  await git.commit('a', () => {});
  let second = 0;
  for (const event of events.toSorted((a, b) => a.second - b.second)) {
    await fleet.seconds(event.second - second);
    second = event.second;
    const entry = git.entries.get(event.store);
    const server = fleet.servers.get(
      fleet.model.store(entry.spec.collectionId)?.url ?? entry.spec.server.url,
    );
    await EVENTS[event.kind]({ ...run, slot: event.store, pick: event.pick, entry, server });
  }
  await fleet.seconds(TROUBLE_SECONDS - second);
  fleet.faults = NO_FAULTS;
  mendServers(fleet);
}

/** Ends as soon as all is well and has then stayed so, with no write, for a whole drift interval. */
async function settle(run) {
  const { fleet, witness } = run;
  let complaints = [];
  let quiet = 0;
  const isDecided = () => quiet >= QUIET_MINUTES || witness.violations.length > 0;
  for (let minute = 0; minute < MINUTES_TO_SETTLE && !isDecided(); minute++) {
    const before = fleet.counts.writes + fleet.model.writes.length;
    await fleet.minutes(1);
    const wrote = fleet.counts.writes + fleet.model.writes.length > before;
    // Reading everything is slow, and of no use while things still change.
    complaints = wrote && minute < MINUTES_TO_SETTLE - 1 ? [] : await complaintsAbout(run);
    quiet = wrote || complaints.length > 0 ? 0 : quiet + 1;
    if (quiet === 0) await followAdvice(run);
  }
  if (isDecided()) return [];
  return complaints.length > 0
    ? complaints
    : [{ invariant: 'writes cease', detail: JSON.stringify(fleet.logs.slice(-3)) }];
}

/** Runs one scenario. The same scenario always runs the same way. */
export async function simulate(scenario) {
  const run = setUp(scenario);
  await trouble(run, scenario.events);
  const unsettled = await settle(run);
  const errors = run.fleet.errors.map((error) => ({ invariant: 'no pass breaks off', detail: error.stack }));
  return { ...run, violations: [...errors, ...run.witness.violations, ...unsettled] };
}

export const scenarioOf = (seed) => fc.sample(scenarios, { seed, numRuns: 1, unbiased: true })[0];

/** The smallest scenario that can be found from a seed's own, and that breaks the same invariant. */
export async function shrink(seed, invariant) {
  const holds = async (scenario) =>
    !(await simulate(scenario)).violations.some((violation) => violation.invariant === invariant);
  const { counterexample } = await fc.check(fc.asyncProperty(scenarios, holds), {
    seed,
    numRuns: 1,
    unbiased: true,
  });
  return counterexample[0];
}
