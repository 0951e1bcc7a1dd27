import type { CatalogueTool, Connector } from '../gemini/resources.ts';
import type { Memory, Reload } from '../records/memory.ts';
import { MINUTE, SECOND } from '../runtime/clock.ts';
import { shortDigestOf } from '../runtime/digest.ts';
import { without } from '../runtime/names.ts';
import type { Situation } from './situation.ts';
import { gitSelects, namedIn, STALE } from './tool-list.ts';

// What Google has loaded, and how. A reload counts only once the catalogue bears it out.

const UNLISTED = 'unlisted';
/** How long Google may take to show a reload that it has answered. */
const SHOWS_WITHIN_MS = { api: 30 * SECOND, catalog: 3 * SECOND };
/** Tries that are made before a person is asked. */
export const QUICK_RELOADS = 5;

export const wantedDigest = ({ tools }: Memory): string => tools?.digest ?? UNLISTED;

/** With no list of our own, only a request or a new URL says that the catalogue is old. */
export const isStale = ({ tools, reload: { loaded } }: Memory): boolean =>
  tools ? loaded !== tools.digest : loaded === undefined || loaded === STALE;

/** Google may not fill in the flags at all, so they mean something only if one is set. */
export const hasFlags = (catalogue: readonly CatalogueTool[]): boolean =>
  catalogue.some(({ readOnly }) => readOnly);

export function missOf(
  reload: Reload,
  tried: { how: 'api' | 'catalog'; digest: string },
  refused: boolean,
  message: string,
  now: number,
): Reload {
  const count =
    reload.miss?.how === tried.how && reload.miss.digest === tried.digest ? reload.miss.count + 1 : 1;
  return {
    ...reload,
    sent: undefined,
    miss: { how: tried.how, digest: tried.digest, count, at: now, refused, message },
  };
}

interface Agreement {
  names: boolean;
  hints: boolean;
  descriptions: boolean;
}

/** How far the catalogue agrees with the server on the tools that the spec selects. */
function agreement({ spec }: Situation, { tools }: Memory, { catalogue }: Connector): Agreement {
  const loaded = new Map(catalogue.map((tool) => [tool.name, tool]));
  const pairs = (tools?.tools ?? [])
    .filter(({ name }) => gitSelects(spec, name))
    .map((ours) => ({ ours, theirs: loaded.get(ours.name) }));
  return {
    names: catalogue.length > 0 && pairs.every(({ theirs }) => theirs),
    hints:
      !hasFlags(catalogue) || pairs.every(({ ours, theirs }) => !theirs || theirs.readOnly === ours.readOnly),
    descriptions:
      pairs.some(({ theirs }) => theirs?.description) &&
      pairs.every(
        ({ ours, theirs }) => !theirs || shortDigestOf(theirs.description) === ours.descriptionDigest,
      ),
  };
}

function holdsOurList(situation: Situation, memory: Memory, connector: Connector): boolean {
  const { names, descriptions } = agreement(situation, memory, connector);
  const isDescribed = connector.catalogue.some(
    ({ name, description }) =>
      description &&
      memory.tools?.tools.some((tool) => tool.name === name && gitSelects(situation.spec, name)),
  );
  return names && (descriptions || !isDescribed || !memory.reload.copiesDescriptions);
}

function asLoaded(
  { spec, now }: Situation,
  reload: Reload,
  how: 'api' | 'catalog' | 'console',
  digest: string,
): Reload {
  const miss = how === 'console' && reload.miss?.refused ? reload.miss : undefined;
  return {
    ...reload,
    loaded: digest,
    last: { how, at: now },
    sent: undefined,
    miss,
    requested: false,
    notLoaded: namedIn(spec),
  };
}

function readBack(
  situation: Situation,
  memory: Memory,
  connector: Connector,
  sent: NonNullable<Reload['sent']>,
): Reload {
  const { reload } = memory;
  const { now } = situation;
  if (sent.answeredAt === undefined) return { ...reload, sent: undefined };
  // If the server moved on meanwhile, nobody can say which list Google took.
  if (sent.digest !== wantedDigest(memory)) return { ...reload, sent: undefined, loaded: STALE };
  const took =
    holdsOurList(situation, memory, connector) &&
    (sent.how === 'api' || agreement(situation, memory, connector).hints);
  const lookBackAt =
    reload.catalogue?.digest === shortDigestOf(connector.catalogue) ? now + MINUTE : undefined;
  if (took) return { ...asLoaded(situation, reload, sent.how, sent.digest), lookBackAt };
  if (now < sent.answeredAt + SHOWS_WITHIN_MS[sent.how]) return reload;
  const missed = missOf(
    reload,
    sent,
    sent.how === 'catalog',
    'Google answered 200, but its catalogue does not hold the tools',
    now,
  );
  return {
    ...missed,
    miss: missed.miss && { ...missed.miss, count: Math.max(missed.miss.count, QUICK_RELOADS) },
  };
}

function noticeOthers(situation: Situation, memory: Memory, connector: Connector): Reload {
  const { reload } = memory;
  const digest = wantedDigest(memory);
  if (connector.catalogue.length === 0) return reload;
  const baseline = agreement(situation, memory, connector).hints ? digest : STALE;
  if (!reload.catalogue) return { ...reload, loaded: baseline, last: { how: 'adopted', at: situation.now } };
  if (reload.catalogue.digest !== shortDigestOf(connector.catalogue)) {
    const isCurrent = baseline === digest && holdsOurList(situation, memory, connector);
    return isCurrent ? asLoaded(situation, reload, 'console', digest) : { ...reload, loaded: STALE };
  }
  // Gaining a list of our own is not a release.
  return reload.loaded === UNLISTED ? { ...reload, loaded: baseline } : reload;
}

function honourRequest(situation: Situation, memory: Memory, connector: Connector, reload: Reload): Reload {
  const request = situation.intent.reloadRequest;
  if (!request || request.serial <= memory.reloadRequestSeen) return reload;
  if (request.done)
    return connector.catalogue.length > 0
      ? asLoaded(situation, reload, 'console', wantedDigest(memory))
      : reload;
  // Unless our list is the one that Google loads, the request may be the only news of a release.
  const isOurListGoogles = memory.tools?.partial === false && !situation.served.usesOAuth;
  return {
    ...reload,
    requested: true,
    miss: undefined,
    recent: [],
    loaded: isOurListGoogles ? reload.loaded : STALE,
  };
}

export function learnCatalogue(situation: Situation, memory: Memory): Memory {
  const { connector, intent } = situation;
  if (connector?.state !== 'active') return memory;
  const { catalogue } = connector;
  const { sent } = memory.reload;
  const judged = sent
    ? readBack(situation, memory, connector, sent)
    : noticeOthers(situation, memory, connector);
  const reload = honourRequest(situation, memory, connector, judged);
  const known = [...catalogue, ...(memory.tools?.tools ?? [])].map(({ name }) => name);
  return {
    ...memory,
    reloadRequestSeen: intent.reloadRequest?.serial ?? 0,
    reload: {
      ...reload,
      notLoaded: without(reload.notLoaded, known),
      copiesDescriptions: reload.copiesDescriptions || agreement(situation, memory, connector).descriptions,
      catalogue: {
        digest: shortDigestOf(catalogue),
        size: catalogue.length,
        flagged: hasFlags(catalogue),
      },
    },
  };
}
