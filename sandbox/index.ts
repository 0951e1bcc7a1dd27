import { createServer } from 'node:http';
import { GeminiModel, type Switches, type Timing } from './gemini/model.ts';
import type { ListTools } from './gemini/world.ts';
import { Faults, type Fault, type InjectedFault } from './http/faults.ts';
import { front, type FrontOptions, type Stats } from './http/front.ts';
import { listToolsOverHttp } from './http/list-tools.ts';
import { listen, shutDown } from './http/listen.ts';

export * from './gemini/model.ts';

export interface SandboxOptions extends FrontOptions {
  switches?: Partial<Switches>;
  timing?: Partial<Timing>;
  /** The model's clock; real time by default. */
  now?: () => number;
  /** How a reload lists a server's tools; with the official MCP client by default. */
  listTools?: ListTools;
}

export interface Sandbox {
  url: string;
  model: GeminiModel;
  /** Points mcpop at this sandbox. */
  env: {
    MCPOP_DISCOVERY_ENGINE_ENDPOINT: string;
    MCPOP_SECRET_MANAGER_ENDPOINT: string;
    MCPOP_MONITORING_ENDPOINT: string;
    GOOGLE_OAUTH_ACCESS_TOKEN: string;
    MCPOP_ALLOW_PRIVATE: 'true';
    METADATA_SERVER_DETECTION: 'none';
  };
  stats: Stats;
  inject: (fault: Fault) => InjectedFault;
  close: () => Promise<void>;
}

/** Serves a simulated Gemini Enterprise on a free loopback port. */
export async function startSandbox(options: SandboxOptions = {}): Promise<Sandbox> {
  const { switches, timing, now = Date.now, listTools = listToolsOverHttp } = options;
  const model = new GeminiModel({ now, listTools, switches, timing });
  const faults = new Faults();
  const stats = { requests: 0, rateLimited: 0 };
  const server = createServer(front(model, faults, stats, options));
  const url = `http://127.0.0.1:${await listen(server)}`;
  return {
    url,
    model,
    env: {
      MCPOP_DISCOVERY_ENGINE_ENDPOINT: url,
      MCPOP_SECRET_MANAGER_ENDPOINT: url,
      MCPOP_MONITORING_ENDPOINT: url,
      GOOGLE_OAUTH_ACCESS_TOKEN: 'sandbox-access-token',
      MCPOP_ALLOW_PRIVATE: 'true',
      METADATA_SERVER_DETECTION: 'none',
    },
    stats,
    inject: (fault) => faults.inject(fault),
    close: () => shutDown(server),
  };
}
