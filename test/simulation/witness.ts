import { contradictionsIn } from './contradictions.ts';
import { selects } from './git.ts';
import { APP, FOREIGN } from './virtual-fleet.ts';

/** How old the intent behind a request may be: a commit can land between the operator's last look and its write. */
const RACE_MS = 45_000;
/** The longest from reading an app's list to sending the patch, with a 429 or two between. */
const READ_TO_WRITE_MS = 10_000;
/** Every secret in the simulation holds this. */
const SECRET = 'hush-hush';

const collectionOf = (url) => /collections\/(?!default_collection)([^/?:]+)/.exec(url)?.[1];
const appOf = (url) => /engines\/([^/?]+)/.exec(url)?.[1];

/** Checks what must always hold, at the moment that it could break, and keeps what the final checks need. */
export class Witness {
  violations = [];
  /** Data stores of others that must be in the app at the end. */
  foreign = new Map(FOREIGN.map((id) => [id, -Infinity]));
  /** Incidents that any status has held. */
  incidents = new Set();
  /** By slot, the writes to a connector that Google took. */
  writesTaken = new Map();
  #fleet;
  #git;
  #disturbedUntil = -Infinity;
  #flips = new Map();
  #prompted = new Set();
  #loads = new Map();
  #created = new Set();
  #inFlight = new Set();
  #sent = new WeakMap();
  #latches = new Map();

  constructor(fleet, git) {
    this.#fleet = fleet;
    this.#git = git;
  }

  fail(invariant, detail) {
    this.violations.push({ invariant, detail, at: new Date(this.#fleet.clock.now()).toISOString() });
  }

  /** A click, a late write or a frozen holder: Google may change behind the operator's back until then. */
  disturbance(until) {
    this.#disturbedUntil = Math.max(this.#disturbedUntil, until);
  }

  noteFlip = (url, name) =>
    this.#flips.has(url + name) || this.#flips.set(url + name, this.#fleet.clock.now());
  noteForeign = (id) => this.foreign.set(id, this.#fleet.clock.now());
  noteConsoleReload = (id) => this.#loads.delete(id);
  death = (process) =>
    this.#inFlight.forEach((flight) => flight.process === process && this.#inFlight.delete(flight));

  text(text, where) {
    if (text.includes(SECRET)) this.fail('no secret leaks', `${where}: ${text}`);
  }

  probe({ url, credential }) {
    if (credential && !this.#fleet.servers.get(url)?.token)
      this.fail('no secret leaks', `a token was sent to ${url}`);
  }

  /** Gives what to call when the request ends. */
  request(request, isWrite, process) {
    const { url, method, body } = request;
    const now = this.#fleet.clock.now();
    this.text(url, 'a URL');
    const restOfBody = JSON.stringify(body ?? '').replace(/"client_secret":"[^"]*"/, '');
    if (restOfBody.includes(SECRET)) this.fail('no secret leaks', `the body of ${url}`);
    if (!isWrite) return undefined;
    const horizon = (process.frozen.until > now - RACE_MS ? process.frozen.from : now) - RACE_MS;
    const id = body?.collectionId ?? collectionOf(url);
    if (method === 'DELETE') this.#checkDelete(id, horizon);
    if (body?.bapConfig) this.#checkEnable(id, body.bapConfig.enabledActions, horizon);
    this.#sent.set(request, process.frozen.until > now - READ_TO_WRITE_MS ? process.frozen.from : now);

    const flight = { target: id ?? appOf(url), process };
    const rival = [...this.#inFlight].find(({ target }) => target !== undefined && target === flight.target);
    // A rename moves the lease from under its holder, and a frozen holder outlives its own.
    const wasRenamed =
      new Set(this.#git.since(now - 3 * RACE_MS).map(({ entries }) => entries.get(id?.[0])?.name)).size > 1;
    const neitherFroze =
      rival && Math.max(rival.process.frozen.until, process.frozen.until) < now - 2 * RACE_MS;
    if (neitherFroze && !wasRenamed) this.fail('one writer at a time', `${method} ${url}`);
    this.#inFlight.add(flight);
    return () => this.#inFlight.delete(flight);
  }

  async landing(request, process, how, replying) {
    const { url, method, body } = request;
    const reply = await replying;
    if (reply.status !== 200 || method === 'GET') return reply;
    const id = body?.collectionId ?? collectionOf(url);
    if (id) this.writesTaken.set(id[0], (this.writesTaken.get(id[0]) ?? 0) + 1);
    if (body?.collectionId && this.#created.has(id))
      this.fail('one connector for a spec', `${id} was created twice`);
    if (body?.collectionId) this.#created.add(id);
    if (url.includes(':refresh')) this.#loads.set(id, how === 'late' ? undefined : process);
    if (body?.dataStoreIds && appOf(url) === APP) {
      // With no etag, an entry added between our read and our write is lost. That window is documented.
      for (const [foreign, addedAt] of this.foreign)
        if (addedAt >= this.#sent.get(request) - READ_TO_WRITE_MS) this.foreign.delete(foreign);
    }
    return reply;
  }

  commit(writes, process) {
    for (const { collection, id, content } of writes) {
      this.text(content?.body ?? '', `the record ${collection}/${id}`);
      if (collection === 'intents' && !content) this.#git.noteRemoved(id);
      if (collection === 'statuses' && content) this.#checkStatus(id, JSON.parse(content.body), process);
    }
  }

  #checkDelete(id, horizon) {
    const wasAsked = this.#git.since(horizon).some(({ entries }) => {
      const { present, spec } = entries.get(id[0]);
      return spec.onRemove === 'delete' && (!present || spec.collectionId !== id);
    });
    if (!wasAsked) this.fail('nothing deleted that git did not ask for', id);
  }

  #checkEnable(id, names, horizon) {
    const truth = this.#fleet.model.store(id);
    const slot = id[0];
    if (names.length > 100) this.fail('at most 100 actions', `${id}: ${names.length}`);
    // A disable resends what stays on, and that may have been cleared behind its back.
    if (!truth || this.#disturbedUntil > horizon) return;
    const versions = this.#git
      .since(horizon)
      .filter(
        ({ entries, offByRequest }) =>
          entries.get(slot).present && entries.get(slot).spec.enabled !== false && !offByRequest.has(slot),
      );
    const specs = versions.map(({ entries }) => entries.get(slot).spec);
    for (const name of names.filter((added) => !truth.enabledActions.includes(added))) {
      if (!specs.some((spec) => selects(spec, { name, annotations: { readOnlyHint: true } })))
        this.fail('only what git selects is enabled', `${id}: ${name}`);
      const runsUnconfirmed = truth.catalogue.find((entry) => entry.name === name)?.readonly;
      const couldKnow = this.#flips.get(truth.url + name) < horizon || this.#loads.get(id) !== undefined;
      const isApproved = specs.some(({ actions }) => actions.allowUnconfirmed.includes(name));
      if (runsUnconfirmed && couldKnow && this.#prompted.has(truth.url + name) && !isApproved)
        this.fail('no held action is enabled', `${id}: ${name}`);
    }
  }

  #checkStatus(name, status, process) {
    const { model, clock, servers } = this.#fleet;
    const { phase, enabledActions, memory } = status;
    for (const { message } of contradictionsIn(status))
      this.fail('status agrees with itself', `${name}: ${message}`);
    for (const { id } of status.incidents) this.incidents.add(id);
    const owned = memory.owned.find(({ collectionId }) => collectionId === memory.subject);
    for (const listed of memory.tools?.tools ?? [])
      if (!listed.readOnly && owned) this.#prompted.add(owned.url + listed.name);

    const latchedAt = memory.health.latch?.at;
    const isNewLatch = latchedAt !== undefined && latchedAt !== this.#latches.get(name[0]);
    if (isNewLatch && !servers.get((owned ?? memory.owned[0]).url).wasDownSince(latchedAt - 10 * 60_000))
      this.fail('no switch-off of a server that stayed up', name);
    this.#latches.set(name[0], latchedAt);

    const isCalm =
      this.#disturbedUntil < clock.now() - 2 * RACE_MS && process.frozen.until < clock.now() - RACE_MS;
    const claimsToServe =
      phase === 'Ready' ||
      (status.conditions[0]?.reason === 'ReloadRequired' && !status.lease && memory.setbacks.length === 0);
    const truth = isCalm && claimsToServe && model.store(memory.subject);
    if (
      truth &&
      (truth.attachedTo.length === 0 || truth.enabledActions.toSorted().join() !== enabledActions.join())
    ) {
      this.fail(
        'status tells the truth',
        `${name} says ${enabledActions.join()}; Google has ${truth.enabledActions.join()} in [${truth.attachedTo.join()}]`,
      );
    }
  }
}
