import { isoTime } from '../runtime/clock.ts';
import { shortDigestOf } from '../runtime/digest.ts';
import { countOf, listOf, oneLine, sentence } from '../runtime/text.ts';
import { type Alert, type AlertKind, SEVERITY_OF } from './alert.ts';

export const MAX_ALERTS_PER_MESSAGE = 100;
const NAMES_SHOWN = 3;

export interface Incident {
  id: string;
  stores: string[];
  /** `project` and `app` each list the first few, when the stores do not share one. */
  project: string;
  app: string;
  cause: string;
  done: string;
  nextStep: string;
}

/** The body of a webhook, which is a public contract, and what every other sink renders. */
export interface AlertMessage {
  id: string;
  status: Alert['status'];
  kind: AlertKind;
  severity: (typeof SEVERITY_OF)[AlertKind];
  stores: string[];
  summary: string;
  nextStep: string;
  at: string;
  incidents: Incident[];
}

const distinct = (values: readonly string[]): string[] => [...new Set(values)].sort();

function placeOf(stores: Alert['stores']): Pick<Incident, 'stores' | 'project' | 'app'> {
  return {
    stores: distinct(stores.map((store) => store.name)),
    project: listOf(distinct(stores.map((store) => store.project)), NAMES_SHOWN),
    app: listOf(distinct(stores.map((store) => store.app)), NAMES_SHOWN),
  };
}

function incidentOf({ id, stores, cause, done, nextStep }: Alert): Incident {
  return {
    id,
    ...placeOf(stores),
    cause: oneLine(cause, 500),
    done: oneLine(done, 300),
    nextStep: oneLine(nextStep, 1500),
  };
}

/** Which stores and app, the cause, and what we did or that it ended. */
export function summaryOf({ kind, status }: Pick<Alert, 'kind' | 'status'>, incident: Incident): string {
  const { stores, app, project, cause, done } = incident;
  const names = listOf(stores, NAMES_SHOWN);
  const subject = stores.length === 1 ? `store ${names}` : `${countOf(stores.length, 'store')}: ${names}`;
  const place = stores.length === 0 ? '' : ` for ${subject} (app ${app}, project ${project})`;
  const sentences =
    status === 'firing'
      ? [kind + place, cause, done]
      : [`${kind} has ended${place}`, cause && `The cause was: ${cause}`];
  return sentences.filter(Boolean).map(sentence).join(' ');
}

/** One incident that stands for a group. Where the members differ, it says whose text it gives. */
function wholeOf(first: Incident, incidents: readonly Incident[], stores: Alert['stores']): Incident {
  const textOf = (field: 'cause' | 'done' | 'nextStep'): string => {
    if (incidents.every((incident) => incident[field] === first[field])) return first[field];
    return first[field] && `For ${listOf(first.stores, 1)}: ${first[field]}`;
  };
  return {
    id: incidents.length === 1 ? first.id : shortDigestOf(distinct(incidents.map(({ id }) => id))),
    ...placeOf(stores),
    cause: textOf('cause'),
    done: textOf('done'),
    nextStep: textOf('nextStep'),
  };
}

/** The same alerts give the same message in any order, so a retry sends what the first try did. */
export function messageOf(alerts: readonly Alert[]): AlertMessage {
  const orderOf = ({ stores, id }: Incident): string => `${stores[0]} ${id}`;
  const incidents = alerts.map(incidentOf).sort((a, b) => (orderOf(a) < orderOf(b) ? -1 : 1));
  const [alert, first] = [alerts[0], incidents[0]];
  if (!alert || !first || alerts.length > MAX_ALERTS_PER_MESSAGE) {
    throw new RangeError(`A message holds 1 to ${MAX_ALERTS_PER_MESSAGE} alerts, not ${alerts.length}`);
  }
  const { kind, status } = alert;
  if (alerts.some((other) => other.kind !== kind || other.status !== status)) {
    throw new RangeError('The alerts of a message must be of one kind and status');
  }

  const whole = wholeOf(
    first,
    incidents,
    alerts.flatMap(({ stores }) => stores),
  );
  return {
    id: whole.id,
    status,
    kind,
    severity: SEVERITY_OF[kind],
    stores: whole.stores,
    summary: summaryOf(alert, whole),
    nextStep: whole.nextStep,
    at: isoTime(Math.max(...alerts.map(({ at }) => at))),
    incidents,
  };
}
