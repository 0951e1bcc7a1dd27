import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type GeminiModel, startSandbox } from '../../sandbox/index.ts';
import {
  ordersTools,
  type SampleMcpServer,
  startMcpServer,
  startWebhookReceiver,
  type WebhookReceiver,
} from '../../sandbox/servers/index.ts';
import { applySpecs } from '../../shared/apply/apply.ts';
import { InProcessBus } from '../../shared/bus/in-process.ts';
import { Runner } from '../../shared/operator/runner.ts';
import { openServices } from '../../shared/operator/services.ts';
import { type StoreView, viewsOf } from '../../shared/operator/view.ts';
import { listStores } from '../../shared/records/stores.ts';
import { messageOf } from '../../shared/runtime/errors.ts';
import type { Log } from '../../shared/runtime/log.ts';
import { readSettings } from '../../shared/runtime/settings.ts';
import { loadSpecs } from '../../shared/spec/load.ts';
import { openEmbeddedState } from '../../shared/state/embedded.ts';
import type { State } from '../../shared/state/state.ts';
import { note, plain } from '../output.ts';

/** The real operator, running among a simulated Google, an MCP server and a webhook, all on loopback. */
export interface Stage {
  model: GeminiModel;
  server: SampleMcpServer;
  hook: WebhookReceiver;
  state: State;
  /** Does what CI does on a merge. */
  commit: (yaml: string) => Promise<void>;
  views: () => Promise<StoreView[]>;
}

type Defer = (cleanUp: () => unknown) => void;

const logErrors: Log = ({ severity, event, message }) => {
  if (severity === 'ERROR' && event !== 'alert') note(plain(message));
};

/** `environment` stands in for the shell's, which could point at a real project or a deployed operator. */
function startOperator(state: State, environment: Record<string, string>, defer: Defer): void {
  const services = openServices(readSettings(environment), environment);
  defer(async () => services.close());
  const stop = new AbortController();
  const bus = new InProcessBus((error) => note(plain(messageOf(error))));
  const { clock } = services;
  const instance = {
    id: randomUUID(),
    isAlone: true,
    state,
    bus,
    clock,
    log: logErrors,
    stopping: stop.signal,
  };
  const running = new Runner(instance, services).runUntilStopped();
  defer(() => {
    stop.abort();
    return running;
  });
}

async function setStage(defer: Defer): Promise<Stage> {
  const folder = mkdtempSync(join(tmpdir(), 'mcpop-demo-'));
  defer(() => rmSync(folder, { recursive: true, force: true }));
  const sandbox = await startSandbox();
  defer(sandbox.close);
  const server = await startMcpServer({ tools: ordersTools });
  defer(server.close);
  const hook = await startWebhookReceiver();
  defer(hook.close);
  const state = await openEmbeddedState(join(folder, 'state'), { create: true });
  if (!state) throw new Error(`No state was made in ${folder}`);
  defer(() => state.close());
  startOperator(state, { ...sandbox.env, ALERT_URL: hook.url }, defer);

  const commit = async (yaml: string): Promise<void> => {
    const file = join(folder, 'specs.yaml');
    writeFileSync(file, yaml);
    const options = { source: 'default', prune: false, isCloud: false, actor: 'demo', now: Date.now() };
    await applySpecs(state, await loadSpecs([file]), options);
  };
  return {
    model: sandbox.model,
    server,
    hook,
    state,
    commit,
    views: async () => viewsOf(await listStores(state), Date.now()),
  };
}

export async function withStage(play: (stage: Stage) => Promise<void>): Promise<void> {
  const cleanUps: (() => unknown)[] = [];
  try {
    await play(await setStage((cleanUp) => cleanUps.unshift(cleanUp)));
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}
