import { SEVERITY_OF } from '../../shared/alerts/alert.ts';
import { type Backlog, readBacklog } from '../../shared/operator/backlog.ts';
import { type StoreView, viewsOf } from '../../shared/operator/view.ts';
import { type HistoryEntry, readHistory } from '../../shared/records/history.ts';
import { listStores } from '../../shared/records/stores.ts';
import { isoTime } from '../../shared/runtime/clock.ts';
import { groupBy } from '../../shared/runtime/group.ts';
import { oneLine } from '../../shared/runtime/text.ts';
import type { State } from '../../shared/state/state.ts';
import { describeEntry } from '../history-text.ts';

const TIMELINE_LENGTH = 30;

/** Worst first. */
export const CONCERNS = ['critical', 'warning', 'busy', 'off', 'fine'] as const;
export type Concern = (typeof CONCERNS)[number];

export interface ReportedStore extends StoreView {
  concern: Concern;
  /** Newest first. */
  timeline: { at: string; actor: string; commit?: string; step: string; what: string }[];
  /** Entries of the period that the timeline has no room for. */
  olderEntries: number;
}

/** What `report --json` prints, and the page shows. */
export interface Report {
  generatedAt: string;
  since: string;
  incidents: (StoreView['incidents'][number] & { store: string; severity: Concern })[];
  undelivered: Backlog['routes'];
  unreadableHistory: number;
  stores: ReportedStore[];
}

const worstFirst = (a: Concern, b: Concern): number => CONCERNS.indexOf(a) - CONCERNS.indexOf(b);

const severities = new Map<string, Concern>(Object.entries(SEVERITY_OF));
const severityOf = ({ kind }: { kind: string }): Concern => severities.get(kind) ?? 'warning';

function concernOf({ phase, asWanted, incidents, heldActions, health }: StoreView): Concern {
  const isDown = health === 'Down' || (phase === 'Off' && !asWanted);
  if (phase === 'Failed' || isDown || incidents.map(severityOf).includes('critical')) return 'critical';
  if (phase === 'Waiting' || incidents.length > 0) return 'warning';
  if (phase === 'Off') return 'off';
  if (heldActions.length > 0) return 'warning';
  return phase === 'Ready' ? 'fine' : 'busy';
}

const reported = (view: StoreView, history: HistoryEntry[] = []): ReportedStore => ({
  ...view,
  concern: concernOf(view),
  timeline: history
    .slice(-TIMELINE_LENGTH)
    .reverse()
    .map((entry) => {
      const { at, actor, commit, step } = entry;
      return { at: isoTime(at), actor, commit, step, what: oneLine(describeEntry(entry), 400) };
    }),
  olderEntries: Math.max(0, history.length - TIMELINE_LENGTH),
});

export async function readReport(state: State, since: number, now: number): Promise<Report> {
  const [listing, backlog, { entries, unreadable }] = await Promise.all([
    listStores(state),
    readBacklog(state),
    readHistory(state, { since }),
  ]);
  const histories = groupBy(entries, ({ store }) => store);
  const stores = viewsOf(listing, now)
    .map((view) => reported(view, histories.get(view.name)))
    .sort((a, b) => worstFirst(a.concern, b.concern));
  const incidents = stores
    .flatMap(({ name, incidents: open }) =>
      open.map((incident) => ({ ...incident, store: name, severity: severityOf(incident) })),
    )
    .sort((a, b) => worstFirst(a.severity, b.severity) || Date.parse(a.since) - Date.parse(b.since));
  return {
    generatedAt: isoTime(now),
    since: isoTime(since),
    incidents,
    undelivered: backlog.routes,
    unreadableHistory: unreadable,
    stores,
  };
}
