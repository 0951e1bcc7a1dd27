import type { Alert, AlertKind } from '../alerts/alert.ts';
import type { Intent } from '../records/intent.ts';
import type { Incident } from '../records/status.ts';
import { shortDigestOf } from '../runtime/digest.ts';
import { without } from '../runtime/names.ts';
import type { Finding } from './finding.ts';
import { offByRequest } from './requests.ts';

/** An alert gets its time when it is committed. */
export type NewAlert = Omit<Alert, 'at'>;

export const alertStoreOf = ({ name, spec, labels }: Intent): Alert['stores'][number] => ({
  name,
  project: spec.project,
  app: spec.app,
  labels,
});

export const resolutionOf = (
  intent: Intent,
  { id, kind, cause, labels }: Incident,
  done: string,
): NewAlert => ({
  id,
  status: 'resolved',
  kind,
  stores: [alertStoreOf({ ...intent, labels })],
  cause,
  done,
  nextStep: 'Nothing.',
});

/** An incident is one store and one kind. It fires once, or again for a new subject, and then resolves. */
export function reviseIncidents(
  intent: Intent,
  open: readonly Incident[],
  findings: readonly Finding[],
  mayResolve: (kind: AlertKind) => boolean,
  now: number,
): { incidents: Incident[]; alerts: NewAlert[] } {
  const incidents: Incident[] = [];
  const alerts: NewAlert[] = [];
  for (const kind of new Set(findings.flatMap(({ alert }) => alert?.kind ?? []))) {
    const ofKind = findings.filter(({ alert }) => alert?.kind === kind);
    const joined = (part: (finding: Finding) => string | undefined): string =>
      [...new Set(ofKind.map(part))].join(' ');
    const subjects = ofKind.flatMap(({ alert }) => alert?.subjects ?? []);
    const known = open.find((incident) => incident.kind === kind);
    if (known && without(subjects, known.subjects).length === 0) {
      incidents.push(mayResolve(kind) ? { ...known, subjects } : known);
      continue;
    }
    const id = known?.id ?? shortDigestOf([intent.uid, kind, now]);
    const cause = joined(({ message }) => message);
    const { since, labels } = known ?? { since: now, labels: intent.labels };
    incidents.push({ id, kind, since, cause, subjects, labels });
    alerts.push({
      id,
      status: 'firing',
      kind,
      stores: [alertStoreOf({ ...intent, labels })],
      cause,
      done: joined(({ alert }) => alert?.done),
      nextStep: joined(({ nextStep }) => nextStep),
    });
  }
  const ending = offByRequest(intent, now) ? 'Closed because the store is off by request.' : 'It is over.';
  for (const incident of open.filter(({ kind }) => !incidents.some((kept) => kept.kind === kind))) {
    if (mayResolve(incident.kind)) alerts.push(resolutionOf(intent, incident, ending));
    else incidents.push(incident);
  }
  return { incidents: incidents.sort((a, b) => (a.kind < b.kind ? -1 : 1)), alerts };
}
