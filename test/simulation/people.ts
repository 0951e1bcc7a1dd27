import { ordersTools, tool } from '../../sandbox/servers/tools.ts';
import { BARE_APP } from './git.ts';
import { APP } from './virtual-fleet.ts';

const SELECTIONS = [
  ['refund'],
  ['get_order', 'cancel_order'],
  ['refund', 'cancel_order', 'list_*'],
  [],
  ['list_*'],
];
const FLOOD = Array.from({ length: 101 }, (_, index) => tool(`list_flood_${index}`, { readOnly: true }));

const commit =
  (edit) =>
  ({ git, slot, pick, fleet }) =>
    git.commit(slot, (entry) => edit(entry, { pick, git, slot, fleet }));

/** A click needs a managed store to click on. */
const click = (act) => async (run) => {
  const id = run.entry.spec.collectionId;
  const store = run.fleet.model.store(id);
  if (!run.entry.present || store?.state !== 'ACTIVE' || store.deleting) return;
  run.witness.disturbance(run.fleet.clock.now());
  await act(run.fleet.model, id, run);
};

const flip = ({ server, witness, pick }) => {
  const name = pick % 2 ? 'refund' : 'cancel_order';
  witness.noteFlip(server.url, name);
  server.releaseTool(tool(name, { readOnly: true }));
};

const outage =
  (state) =>
  ({ fleet, server, pick }) => {
    server.set(state);
    fleet.clock.after(5000 + pick * 3000, () => server.set('up'));
  };

/** What people, servers and networks do while the faults last. */
export const EVENTS = {
  select: commit(({ spec }, { pick }) => (spec.actions.enable = SELECTIONS[pick % SELECTIONS.length])),
  describe: commit(({ spec }, { pick }) => (spec.server.description = pick % 3 ? `Text ${pick}` : undefined)),
  toggle: commit(({ spec }) => (spec.enabled = spec.enabled === false)),
  addOrPrune: commit((entry) => (entry.present = !entry.present)),
  rename: commit((entry, { git, slot }) => entry.present && (entry.name = git.fresh(slot))),
  replace: commit((entry, { git, slot }) => entry.present && (entry.spec.collectionId = git.fresh(slot))),
  moveApp: commit((entry) => entry.present && (entry.spec.app = entry.spec.app === APP ? BARE_APP : APP)),
  moveUrl: commit((entry, { fleet, git, slot }) => {
    const server = Object.assign(fleet.server(git.fresh(slot)), {
      token: fleet.servers.get(entry.spec.server.url).token,
    });
    if (entry.present) entry.spec.server.url = server.url;
  }),
  off: ({ git, slot }) => git.request(slot, { kind: 'off' }),
  resume: ({ git, slot }) => git.request(slot, { kind: 'resume' }),
  followAdvice,
  askReload: ({ git, slot }) => git.request(slot, { kind: 'reload', force: false, done: false }),
  rotateSecret: ({ fleet, pick }) => fleet.rotateSecret(`hush-hush-client-${pick}`),

  clickActions: click((model, id, { pick }) => model.setEnabledActions(id, pick % 2 ? ['cancel_order'] : [])),
  clickDescription: click((model, id) => model.editActionParams(id, { mcp_server_description: 'By hand' })),
  clickDetach: click((model, id) => model.detach(id)),
  clickReload: click((model, id, { witness }) =>
    model.consoleReload(id).then(
      () => witness.noteConsoleReload(id),
      () => {},
    ),
  ),
  attachForeign: ({ fleet, witness, pick }) => {
    const id = `foreign-${pick}`;
    if (!fleet.model.appList(APP).includes(id))
      fleet.model.setAppList(APP, [...fleet.model.appList(APP), id]);
    witness.noteForeign(id);
  },

  release: ({ server, pick }) =>
    server.releaseTool(
      pick % 2
        ? tool(`list_${pick}`, { readOnly: true })
        : tool('get_order', { readOnly: true, required: [`argument_${pick}`] }),
    ),
  flip,
  flipDuringReload: (run) => {
    run.server.releaseTool(tool(`other_${run.pick}`));
    run.server.beforeGoogleLists = () => flip(run);
  },
  flood: ({ server, pick }) =>
    pick < 25 && server.release([...server.tools.filter((listed) => !FLOOD.includes(listed)), ...FLOOD]),
  brokenRelease: ({ fleet, server, pick }) => {
    const { tools } = server;
    server.release([]);
    fleet.clock.after(
      pick * 2000,
      () =>
        fleet.isMended ||
        server.release([
          ...tools.filter(({ name }) => !server.tools.some((now) => now.name === name)),
          ...server.tools,
        ]),
    );
  },
  refuse: outage('refusing'),
  hang: outage('hanging'),
  failListing: outage({ kind: 'answered', detail: 'tools/list failed' }),
  loseNetwork: ({ fleet, pick }) => {
    fleet.isOffline = true;
    fleet.clock.after(10_000 + pick * 2000, () => (fleet.isOffline = false));
  },
};

/** Servers come back, with every tool that they started with, and with the hints that they gained. */
export function mendServers(fleet) {
  fleet.isMended = true;
  fleet.isOffline = false;
  for (const server of fleet.servers.values()) {
    server.set('up');
    server.beforeGoogleLists = undefined;
    const kept = server.tools.filter((listed) => !FLOOD.includes(listed));
    server.release([
      ...ordersTools.filter(({ name }) => !kept.some((listed) => listed.name === name)),
      ...kept,
    ]);
  }
}

/** The person on call does what a status asks, and nothing else. If the advice is wrong, the fleet never settles. */
export async function followAdvice({ fleet, git, witness }) {
  for (const { name, conditions, heldActions, collectionId, settled } of await fleet.views()) {
    const slot = name[0];
    const has = (...reasons) => conditions.some(({ reason }) => reasons.includes(reason));
    if (!settled) continue;
    if (has('ReplacementRequired', 'IdLocked', 'Conflict')) {
      await git.commit(slot, ({ spec }) => (spec.collectionId = git.fresh(slot)));
    } else if (has('DriftFight', 'ChangeIgnored')) {
      await git.request(slot, { kind: 'resume' });
    } else if (has('ReloadRequired', 'DefinitionsStale')) {
      witness.disturbance(fleet.clock.now());
      await fleet.model.consoleReload(collectionId).then(
        () => witness.noteConsoleReload(collectionId),
        () => {},
      );
      if (has('DefinitionsStale')) await git.request(slot, { kind: 'reload', force: false, done: true });
    } else if (has('TooManyActions')) {
      await git.request(slot, { kind: 'reload', force: false, done: false });
    } else if (has('ActionHeld')) {
      const approved = heldActions
        .filter(({ reason }) => reason === 'NewReadOnlyHint')
        .map((held) => held.name);
      await git.commit(
        slot,
        ({ spec }) =>
          (spec.actions.allowUnconfirmed = [...new Set([...spec.actions.allowUnconfirmed, ...approved])]),
      );
    }
  }
}
