import type { Citation, Location, OAuth, StoreSpec } from '../spec/store.ts';

// Google's resources in the operator's own words.

export interface Place {
  project: string;
  location: Location;
}

export interface ConnectorRef extends Place {
  collectionId: string;
}

export interface AppRef extends Place {
  app: string;
}

export type OAuthSettings = Pick<
  OAuth,
  'authorizationUrl' | 'tokenUrl' | 'scopes' | 'authorizationParams' | 'pkce' | 'basicAuth'
>;

/** What a spec sets and Google echoes. Nothing set is the empty value. */
export interface ConnectorSettings {
  url: string;
  /** `none`, `oauth`, or Google's name for a kind that we do not model. */
  authType: string;
  oauth: OAuthSettings | null;
  /** The id of the app whose Agent Gateway carries the traffic. */
  gateway: string;
  description: string;
  instructions: string;
  citations: Record<string, Citation>;
  sensitiveDataPolicy: string;
}

export interface OAuthClient {
  id: string;
  /** Empty for a public client. */
  secret: string;
}

export interface CatalogueTool {
  name: string;
  description: string;
  readOnly: boolean;
}

export interface Connector {
  isCustomMcp: boolean;
  state: 'activating' | 'active' | 'failed';
  /** Google's state and its reasons, as it gave them: clean this before it is kept or shown. */
  stateDetail: string;
  settings: ConnectorSettings;
  tag: string;
  actionsConfigured: boolean;
  dataStoreId: string;
  enabled: string[];
  catalogue: CatalogueTool[];
  /** Sent back whole by the patches that rewrite them, so that what we do not model survives. */
  asRead: {
    bapConfig: Record<string, unknown>;
    actionConfig: Record<string, unknown>;
    actionParams: Record<string, unknown>;
  };
}

export interface App {
  /** The full name, with the project's number. */
  name: string;
  id: string;
  dataStoreIds: string[];
  hasGateway: boolean;
}

export const placeKeyOf = ({ project, location }: Place): string => `${project}/${location}`;

export const dataStoreIdOf = (collectionId: string): string => `${collectionId}_mcp_data`;

export function settingsOf(spec: StoreSpec): ConnectorSettings {
  const { server, auth } = spec;
  return {
    url: server.url,
    authType: auth.type,
    oauth:
      auth.type === 'oauth'
        ? {
            authorizationUrl: auth.authorizationUrl,
            tokenUrl: auth.tokenUrl,
            scopes: [...new Set(auth.scopes)].sort(),
            authorizationParams: auth.authorizationParams,
            pkce: auth.pkce,
            basicAuth: auth.basicAuth,
          }
        : null,
    gateway: server.agentGateway ? spec.app : '',
    description: server.description ?? '',
    instructions: server.instructions ?? '',
    citations: spec.citations ?? {},
    sensitiveDataPolicy: spec.sensitiveDataPolicy ?? '',
  };
}
