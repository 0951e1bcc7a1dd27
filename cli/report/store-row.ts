import { without } from '../../shared/runtime/names.ts';
import { listOf } from '../../shared/runtime/text.ts';
import type { ReportedStore } from './data.ts';
import { type Markup, markup } from './html.ts';

export const timeOf = (iso: string): Markup => markup`<time>${iso.slice(0, 19).replace('T', ' ')}</time>`;

function timelineOf({ name, timeline, olderEntries }: ReportedStore): Markup {
  if (timeline.length === 0) return markup`<p class="soft">Nothing happened in this period.</p>`;
  const rows = timeline.map(
    ({ at, actor, commit, step, what }) =>
      markup`<tr><td>${timeOf(at)}<td>${actor} ${commit?.slice(0, 8)}<td>${step}<td>${what}`,
  );
  return markup`<table><tr><th>Time<th>Who<th>Step<th>What${rows}</table>
${olderEntries > 0 && markup`<p class="soft">${olderEntries} older: <code>mcpop history ${name}</code></p>`}`;
}

function factsOf(store: ReportedStore, labels: string): Markup[] {
  const { url, healthDetail, enabledActions, unconfirmedActions, heldActions, source, commit } = store;
  const facts = {
    Server: url,
    Health: healthDetail,
    'Asks first': listOf(without(enabledActions, unconfirmedActions), 100),
    Unconfirmed: listOf(unconfirmedActions, 100),
    Held: listOf(
      heldActions.map(({ name, reason }) => `${name} (${reason})`),
      100,
    ),
    Source: commit ? `${source} at ${commit}` : source,
    Labels: labels,
  };
  return Object.entries(facts).flatMap(([label, value]) => (value ? markup`<dt>${label}<dd>${value}` : []));
}

const actionCountsOf = ({ enabledActions, heldActions }: ReportedStore): string =>
  `${enabledActions.length} on${heldActions.length > 0 ? `, ${heldActions.length} held` : ''}`;

function remarksOf({ reason, message, conditions }: ReportedStore): Markup[] {
  const remark = (title: string, text: string): Markup => markup`<p><b>${title}:</b> ${text}</p>`;
  // The first two conditions are Ready and the leading reason, which `message` already gives.
  const others = conditions
    .slice(2)
    .map((other) => remark(other.reason, `${other.message} ${other.nextStep}`));
  return message ? [remark(reason, message), ...others] : others;
}

export const STORE_HEAD = markup`<div class="head"><span>Name</span><span>App</span><span>Phase</span>
<span>Health</span><span>Actions</span><span>Reason</span></div>`;

export function storeRow(store: ReportedStore): Markup {
  const { name, concern, project, app, phase, health, reason } = store;
  const labels = Object.entries(store.labels ?? {})
    .map(([key, value]) => `${key}=${value}`)
    .join(' ');
  return markup`<details id="store-${name}" class="${concern}" data-labels="${labels}"><summary>
<strong>${name}</strong> <span>${app && `${project}/${app}`}</span> <b>${phase}</b> <span>${health}</span>
<span>${actionCountsOf(store)}</span> <span>${reason !== 'Ready' && reason}</span></summary>
<div>${remarksOf(store)}
<dl>${factsOf(store, labels)}</dl>${timelineOf(store)}</div></details>
`;
}
