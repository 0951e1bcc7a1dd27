import type { Reason } from '../decide/finding.ts';
import { failureSchema } from '../google/failure.ts';
import type { Status } from '../records/status.ts';
import type { Forecast } from './forecast.ts';
import { type Note, noteIf } from './model.ts';

/** The spec asks for something that Google does not have, and the operator cannot get there alone. */
const UNMET: readonly string[] = [
  'Conflict',
  'AppNotFound',
  'GatewayMissing',
  'CredentialsRequired',
  'ReplacementRequired',
  'NewUrlUnreachable',
  'ActivationFailed',
  'TooManyActions',
] satisfies Reason[];

const OF_THE_SERVER: readonly string[] = [
  'ServerFailing',
  'ServerDown',
  'ServerMisconfigured',
  'SwitchOffBlocked',
  'HealthUnknown',
] satisfies Reason[];

const WAITS: readonly string[] = [
  ...UNMET,
  ...([
    'DriftFight',
    'ReloadRequired',
    'DefinitionsStale',
    'ServerNotUsable',
    'ToolListShrank',
    'Suspended',
    'OffByRequest',
  ] satisfies Reason[]),
];

const REFUSALS: readonly string[] = failureSchema.shape.code.options;

export const unmetOf = ({ end }: Forecast): Status['conditions'] =>
  end.decision.status.conditions.filter(({ reason }) => UNMET.includes(reason));

function kindOf(reason: string, { phase }: Status): Note['kind'] | undefined {
  if (reason === 'ActionHeld') return 'hold';
  if (OF_THE_SERVER.includes(reason)) return 'server';
  return WAITS.includes(reason) || (reason === 'Observing' && phase === 'Waiting') ? 'waiting' : undefined;
}

/** The forecast takes each reload to work. This is what it will wait for, where we know that it cannot. */
export function reloadAwaits({ intent: { spec }, start, steps, end }: Forecast): string | undefined {
  const reload = steps.find((step) => step.kind === 'reload');
  if (!reload) return undefined;
  const answer = end.seen.probe?.result.kind;
  if (answer === 'failed' || end.decision.status.memory.health.verdict === 'Misconfigured')
    return 'Gemini cannot load the tools until the server answers as it should.';
  const isFirst = !start.seen.connectors.get(reload.collectionId)?.catalogue.length;
  const isOpen = answer === 'listed' && !spec.health.token;
  return isFirst && reload.how === 'api' && spec.auth.type === 'oauth' && !isOpen
    ? 'Gemini cannot load the tools until someone signs in to the store and reloads its actions in the console.'
    : undefined;
}

function reloadNotes(forecast: Forecast): Note[] {
  const { intent, steps, end } = forecast;
  if (!steps.some(({ kind }) => kind === 'reload')) return [];
  const awaited = reloadAwaits(forecast);
  return [
    ...noteIf(awaited, 'waiting', `${awaited}`),
    ...noteIf(
      end.seen.probe?.result.kind !== 'listed',
      'assumption',
      'The server gave no tool list here, so this assumes that it has the tools that the spec names. Patterns may take more.',
    ),
    ...noteIf(
      intent.spec.auth.type === 'oauth' &&
        end.decision.selection.held.some(({ reason }) => reason === 'NotOnServer'),
      'assumption',
      'An OAuth server may list more tools to Gemini than to us. A held action that Gemini finds is switched on.',
    ),
  ];
}

/** What stays in the way once the operator has done all that it can. */
export function obstacleNotes(forecast: Forecast): Note[] {
  const { status, farewell } = forecast.end.decision;
  const refused = forecast.start.decision.status.conditions.filter(({ reason }) => REFUSALS.includes(reason));
  const standing = farewell ? [] : status.conditions;
  return [
    ...[...refused, ...standing].flatMap(({ reason, message, nextStep }) => {
      const kind = REFUSALS.includes(reason) ? 'waiting' : kindOf(reason, status);
      return kind ? { kind, message: `${kind === 'hold' ? '' : `${reason}: `}${message} ${nextStep}` } : [];
    }),
    ...reloadNotes(forecast),
  ];
}
