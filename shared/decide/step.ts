import type { SettingsPart } from '../gemini/bodies.ts';
import type { Change } from '../records/history.ts';
import type { Intent } from '../records/intent.ts';
import { shortDigestOf } from '../runtime/digest.ts';
import { inOnlyOne } from '../runtime/names.ts';
import type { Observation } from './observation.ts';

export type Step = {
  collectionId: string;
  /** Why, in a few words. */
  reason: string;
  /** It waits for something that only a person can give, and a finding says what. */
  withheld?: boolean;
  notBefore?: number;
  /** It retires a replaced connector, so it waits until the new one is Ready. */
  afterReady?: boolean;
} & (
  | { kind: 'create'; url: string }
  | { kind: 'configure'; part: SettingsPart | 'url' | 'displayName'; before: unknown; after: unknown }
  | { kind: 'attach' | 'detach'; app: string; dataStoreId: string }
  | { kind: 'reload'; how: 'api' | 'catalog'; digest: string }
  | { kind: 'enable' | 'disable'; before: string[]; after: string[] }
  | { kind: 'delete' }
  | { kind: 'confirmOutage' | 'claimSwitchOff' }
);

export type StepOf<Kind extends Step['kind']> = Step & { kind: Kind };

/** A step, with what was known when it was chosen. */
export interface Run {
  intent: Intent;
  seen: Observation;
  step: Step;
  now: number;
}

export const writesToGoogle = ({ kind }: Step): boolean =>
  kind !== 'confirmOutage' && kind !== 'claimSwitchOff';

export const turnsOff = ({ kind }: Step): boolean => kind === 'disable' || kind === 'detach';

export const sendsCredentials = (step: Step): boolean =>
  step.kind === 'create' ||
  (step.kind === 'configure' && ['url', 'connection', 'gateway', 'actionsConfigured'].includes(step.part));

function targetOf(step: Step): string {
  if ('part' in step) return step.part;
  return 'app' in step ? step.app : '';
}

/** Names a step from one decision to the next. */
export const keyOf = (step: Step): string => [step.kind, step.collectionId, targetOf(step)].join(':');

/** Stands for what the step would write. */
export const contentOf = (step: Step): string => ('after' in step ? shortDigestOf(step.after) : '');

export function describeStep(step: Step): string {
  switch (step.kind) {
    case 'create':
    case 'delete':
      return `${step.kind} ${step.collectionId}`;
    case 'configure':
      return `set the ${step.part}`;
    case 'attach':
      return `attach ${step.collectionId} to ${step.app}`;
    case 'detach':
      return `detach ${step.collectionId} from ${step.app}`;
    case 'reload':
      return 'reload the tools';
    case 'enable':
    case 'disable':
      return `${step.kind} actions`;
    case 'confirmOutage':
    case 'claimSwitchOff':
      return 'check the outage';
  }
}

/** The step as history keeps it. */
export function changeOf(step: Step): Change {
  const change: Change = { step: step.kind, reason: step.reason, actions: [] };
  switch (step.kind) {
    case 'create':
      return { ...change, after: { collectionId: step.collectionId, url: step.url } };
    case 'configure':
      return { ...change, before: { [step.part]: step.before }, after: { [step.part]: step.after } };
    case 'attach':
      return { ...change, after: { app: step.app, dataStoreId: step.dataStoreId } };
    case 'detach':
      return { ...change, before: { app: step.app, dataStoreId: step.dataStoreId } };
    case 'reload':
      return { ...change, after: { by: step.how } };
    case 'enable':
    case 'disable': {
      const { before, after } = step;
      return { ...change, actions: inOnlyOne(after, before), before, after };
    }
    case 'delete':
      return { ...change, before: { collectionId: step.collectionId } };
    case 'confirmOutage':
    case 'claimSwitchOff':
      return change;
  }
}
