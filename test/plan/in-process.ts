import { applySpecs } from '../../shared/apply/apply.ts';
import { InProcessBus } from '../../shared/bus/in-process.ts';
import { Runner } from '../../shared/operator/runner.ts';
import { openServices } from '../../shared/operator/services.ts';
import { makePlan } from '../../shared/plan/plan.ts';
import { readSettings } from '../../shared/runtime/settings.ts';
import { checkDocument } from '../../shared/spec/check.ts';
import { MemoryState } from '../support/memory-state.ts';

function specsOf(documents) {
  const checked = documents.map((document) => {
    const spec = checkDocument(JSON.parse(JSON.stringify(document)));
    if (Array.isArray(spec)) throw new Error(spec[0].message);
    return { ...spec, where: 'specs.yaml:1:1' };
  });
  const ofKind = (kind) => checked.filter((spec) => spec.kind === kind);
  return { stores: ofKind('McpStore'), routes: ofKind('AlertRoute') };
}

const optionsWith = (flags) => ({
  source: 'default',
  prune: true,
  allowRemovals: 100,
  isCloud: false,
  actor: 'test',
  now: Date.now(),
  ...flags,
});

/** `plan` and `run --once` in this process, over one state, against a sandbox. */
export function operatorFor(sandbox, environment = {}) {
  const state = new MemoryState();
  async function withServices(env, work) {
    const services = openServices(readSettings(sandbox.env), env);
    try {
      return await work(services);
    } finally {
      services.close();
    }
  }
  return {
    state,
    plan: (documents, { env = environment, ...flags } = {}) =>
      withServices(env, (services) => makePlan(services, state, specsOf(documents), optionsWith(flags))),
    run: (documents) =>
      withServices(environment, async (services) => {
        await applySpecs(state, specsOf(documents), optionsWith({}));
        const bus = new InProcessBus((error) => {
          throw error;
        });
        const instance = { id: 'test', isAlone: true, state, bus, clock: services.clock, log: () => {} };
        await new Runner(instance, services).runOnce();
      }),
  };
}
