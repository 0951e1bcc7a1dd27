import colors from 'picocolors';
import * as z from 'zod';
import type { StoreTruth } from '../../sandbox/index.ts';
import type { StoreView } from '../../shared/operator/view.ts';
import { readHistory } from '../../shared/records/history.ts';
import { SECOND, systemClock } from '../../shared/runtime/clock.ts';
import { UserError } from '../../shared/runtime/errors.ts';
import { plain, print } from '../output.ts';
import { phaseText } from '../status-text.ts';
import type { Stage } from './stage.ts';
import { type Scene, STORE } from './story.ts';

const alertSchema = z.object({
  kind: z.string(),
  status: z.string(),
  summary: z.string(),
  nextStep: z.string(),
});

type Alert = z.output<typeof alertSchema>;

const say = (who: string, text: string): void => print(`   ${colors.dim(who.padEnd(9))}${text}`);

function googleText({ enabledActions, catalogue }: StoreTruth): string {
  const off = catalogue.map(({ name }) => name).filter((name) => !enabledActions.includes(name));
  return `on: ${enabledActions.join(', ') || 'nothing'}; off: ${off.join(', ')}`;
}

function statusText({ phase, health, heldActions, enabledActions, unconfirmedActions }: StoreView): string {
  const asking = enabledActions.filter((name) => !unconfirmedActions.includes(name));
  return [
    `${phaseText(phase)}, server ${health}`,
    ...asking.map((name) => `${name} asks first`),
    ...heldActions.map(({ name, reason }) => `${name} is held (${reason})`),
  ].join('; ');
}

function sayAlert({ status, summary, nextStep }: Alert): void {
  const isFiring = status === 'firing';
  const paint = isFiring ? colors.yellow : colors.green;
  const lines = plain(summary).replaceAll('. ', `.\n${' '.repeat(12)}`);
  say('webhook', `${paint(`[${status}]`)} ${lines}`);
  if (isFiring) say('', `Next: ${plain(nextStep)}`);
}

/** Plays one scene and prints what came of it, or throws if it has not happened in time. */
export async function playScene(
  stage: Stage,
  scene: Scene,
  stopping: AbortSignal,
  patienceMs: number = 20 * SECOND,
): Promise<void> {
  for (const line of scene.added?.split('\n') ?? []) print(colors.green(`   + ${line}`));
  const since = Date.now();
  const alertsBefore = stage.hook.received.length;
  const alerts = (): Alert[] =>
    stage.hook.received.slice(alertsBefore).map(({ body }) => alertSchema.parse(body));

  async function until<T>(what: string, find: (view: StoreView) => T | undefined): Promise<T> {
    for (;;) {
      if (stopping.aborted) throw new UserError('The demo was interrupted.');
      const [view] = await stage.views();
      const found = view && find(view);
      if (found) return found;
      if (Date.now() - since > patienceMs)
        throw new UserError(plain(`The demo failed: ${what}. The store is ${view?.phase}. ${view?.message}`));
      await systemClock.sleep(50, stopping);
    }
  }

  await scene.act();
  const [view, atGoogle] = await until('the operator did not do what this scene shows', (seen) => {
    const truth = stage.model.store(STORE);
    return truth && seen.settled && scene.hasHappened(seen, truth) ? ([seen, truth] as const) : undefined;
  });
  const { entries } = await readHistory(stage.state, { since });
  for (const { step, reason } of entries.filter(({ outcome }) => outcome === 'done'))
    say('operator', `${step}: ${plain(reason)}`);
  say('status', statusText(view));
  say('Gemini', googleText(atGoogle));

  const { alert } = scene;
  if (alert)
    await until(`no ${alert.kind} alert (${alert.status}) reached the webhook`, () =>
      alerts().find(({ kind, status }) => kind === alert.kind && status === alert.status),
    );
  for (const received of alerts()) sayAlert(received);
}
