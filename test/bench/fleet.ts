import { rmSync } from 'node:fs';
import { ordersTools } from '../../sandbox/servers/index.ts';
import { APP, OTHER_STORES, PROJECT, startWorld, storeSpec } from '../support/world.ts';
import { listLightly, startLightServer } from './light-server.ts';

export const LATENCY_MS = 100;
const ENABLED = ['get_order', 'refund'];

/** Each store has a URL of its own, so that no probe can stand for another. */
export async function withFleet({ count, apps = 1, exists = false, originOf, ...sandbox }, measure) {
  const world = await startWorld(
    { latencyMs: LATENCY_MS, listTools: listLightly, ...sandbox },
    startLightServer,
  );
  const appOf = (index) => (index % apps === 0 ? APP : `app-${index % apps}`);
  for (let index = 1; index < apps; index++)
    world.model.addApp({ project: PROJECT, id: appOf(index), dataStoreIds: OTHER_STORES });
  const specs = Array.from({ length: count }, (_, index) =>
    storeSpec(`store-${index}`, `${originOf?.(index) ?? world.server.origin}/${index}/mcp`, {
      app: appOf(index),
    }),
  );
  for (const { metadata, spec } of exists ? specs : []) {
    world.model.addStore({
      project: PROJECT,
      id: metadata.name,
      url: spec.server.url,
      app: spec.app,
      tools: ordersTools,
      enabledActions: ENABLED,
    });
  }
  world.write(...specs);
  const serving = () =>
    world.model
      .stores()
      .filter(
        ({ enabledActions, attachedTo }) =>
          enabledActions.length === ENABLED.length && attachedTo.length === 1,
      ).length;
  const appPatches = () =>
    world.model.writes.filter(({ updateMask }) => updateMask === 'dataStoreIds').length;
  try {
    return await measure({ ...world, specs, serving, appPatches });
  } finally {
    await world.close();
    rmSync(world.cwd, { recursive: true });
  }
}

export function check(isTrue, what) {
  if (!isTrue) throw new Error(`The benchmark did not see ${what}`);
}
