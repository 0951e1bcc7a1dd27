import { NOTHING_RECORDED } from '../apply/apply.ts';
import { changesFor } from '../apply/changes.ts';
import { describeStep, type Step } from '../decide/step.ts';
import type { Lookout } from '../operator/lookout.ts';
import { forecast } from '../plan/forecast.ts';
import { unmetOf } from '../plan/obstacles.ts';
import { without } from '../runtime/names.ts';
import { listOf, oneLine } from '../runtime/text.ts';
import type { Store } from '../spec/store.ts';
import type { Found } from './draft.ts';

const describe = (step: Step): string =>
  step.kind === 'disable'
    ? `switch off ${listOf(without(step.before, step.after))} (${step.reason})`
    : `${describeStep(step)} (${step.reason})`;

/** Plans a drafted spec. Gives what managing the store would change, if anything. */
export async function wouldChange(lookout: Lookout, store: Store, found: Found): Promise<string | undefined> {
  const options = { source: 'default', prune: false, isCloud: false, actor: '', now: 0 };
  const [change] = changesFor(
    NOTHING_RECORDED,
    { stores: [{ ...store, where: '' }], routes: [] },
    options,
  ).stores;
  if (!change) return undefined;
  const planned = await forecast(lookout, change, {
    connectors: new Map([[found.collectionId, found.connector]]),
    apps: new Map(found.apps.map((app) => [app.id, app])),
    displayName: found.displayName,
  });
  const sentences = [
    ...(planned.steps.length > 0
      ? [`The operator would ${planned.steps.map(describe).join(', then ')}.`]
      : []),
    ...unmetOf(planned).map(({ message }) => message),
  ];
  return sentences.length > 0 ? oneLine(sentences.join(' '), 800) : undefined;
}
