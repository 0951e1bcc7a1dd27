import { GeminiClient } from '../gemini/client.ts';
import { GoogleApi } from '../google/api.ts';
import { createCredentials } from '../google/credentials.ts';
import { createHttpTransport } from '../google/http-transport.ts';
import { Secrets } from '../google/secrets.ts';
import type { Prober } from '../mcp/probe-result.ts';
import type { ProberOptions } from '../mcp/probe.ts';
import { createGuardedNetwork, type GuardedNetwork } from '../net/guarded-fetch.ts';
import { type Clock, systemClock } from '../runtime/clock.ts';
import { Redactor } from '../runtime/redactor.ts';
import type { Environment, Settings } from '../runtime/settings.ts';
import { wholeTurn } from '../runtime/turn.ts';

/** The outside world. A simulation gives its own. */
export interface Services {
  clock: Clock;
  redactor: Redactor;
  api: GoogleApi;
  gemini: GeminiClient;
  secrets: Secrets;
  network: GuardedNetwork;
  prober: Prober;
  idTokenFor: (audience: string) => Promise<string>;
  canaryUrl?: string;
  close: () => void;
}

/** The MCP client is slow to load, and much work needs no probe. */
async function loadProber(options: ProberOptions): Promise<Prober> {
  // Lets the calls to Google leave, so that they overlap the loading.
  await wholeTurn();
  return (await import('../mcp/probe.ts')).createProber(options);
}

/** `environment` backs `env` secrets, and only in embedded mode. */
export function openServices(settings: Settings, environment: Environment): Services {
  const redactor = new Redactor();
  const credentials = createCredentials(settings.GOOGLE_OAUTH_ACCESS_TOKEN, redactor);
  const api = new GoogleApi(createHttpTransport(credentials), systemClock, redactor);
  const network = createGuardedNetwork({ allowPrivate: settings.MCPOP_ALLOW_PRIVATE });
  const idTokenFor = (audience: string): Promise<string> => credentials.idToken(audience);
  let loading: Promise<Prober> | undefined;
  const prober: Prober = async (target) =>
    (await (loading ??= loadProber({ network, redactor, idTokenFor })))(target);
  return {
    clock: systemClock,
    redactor,
    api,
    gemini: new GeminiClient(api, settings.MCPOP_DISCOVERY_ENGINE_ENDPOINT),
    secrets: new Secrets(api, redactor, {
      environment: settings.MCPOP_OPERATOR_PROJECT ? undefined : environment,
      endpoint: settings.MCPOP_SECRET_MANAGER_ENDPOINT,
    }),
    network,
    prober,
    idTokenFor,
    canaryUrl: settings.MCPOP_CANARY_URL,
    close: network.close,
  };
}
