import { connectorKeyOf } from '../../shared/apply/changes.ts';
import { gitSelects, namedIn } from '../../shared/decide/tool-list.ts';
import { readHistory } from '../../shared/records/history.ts';
import { listStores } from '../../shared/records/stores.ts';
import { groupBy } from '../../shared/runtime/group.ts';
import type { Settings } from '../../shared/runtime/settings.ts';
import type { Store } from '../../shared/spec/store.ts';
import type { State } from '../../shared/state/state.ts';
import { onThroughout } from '../../shared/usage/exposure.ts';
import type { Subject } from '../../shared/usage/judge.ts';
import type { Period } from '../../shared/usage/monitoring.ts';
import { findBackend, withBackend } from '../backend.ts';
import { note } from '../output.ts';

async function readApplied(state: State, period: Period): Promise<Subject[]> {
  const { stores, unreadable } = await listStores(state);
  for (const { message } of unreadable) note(`${message} It is left out.`);
  const history = await readHistory(state, { since: period.from });
  const histories = groupBy(history.entries, ({ store }) => store);
  return stores
    .filter(({ intent }) => !intent.pruned)
    .map(({ intent, status }) => {
      const { name, spec } = intent;
      const actions = status.enabledActions;
      // A damaged entry may be the one that says an action was off.
      if (history.unreadable > 0) return { name, spec, actions };
      return { name, spec, actions, seasoned: onThroughout(actions, histories.get(name) ?? [], period) };
    });
}

/** The spec is the file's, so that a change which is already made there is not proposed again. */
function subjectOf({ metadata, spec }: Store, applied: Map<string, Subject>): Subject {
  const { name } = metadata;
  const known = applied.get(connectorKeyOf(name, spec));
  if (!known) return { name, spec, actions: namedIn(spec) };
  const isSelected = (action: string): boolean => gitSelects(spec, action);
  return {
    name,
    spec,
    actions: known.actions.filter(isSelected),
    seasoned: known.seasoned?.filter(isSelected),
  };
}

/** The applied stores, or those in `paths` with what the operator knows of them. */
export async function readSubjects(settings: Settings, paths: string[], period: Period): Promise<Subject[]> {
  if (paths.length === 0) return withBackend(settings, ({ state }) => readApplied(state, period));
  const { stores } = await (await import('../specs.ts')).loadSomeSpecs(paths);
  const backend = await findBackend(settings);
  const applied = backend ? await readApplied(backend.state, period).finally(backend.close) : [];
  const byConnector = new Map(
    applied.map((subject) => [connectorKeyOf(subject.name, subject.spec), subject]),
  );
  return stores.map((store) => subjectOf(store, byConnector));
}
