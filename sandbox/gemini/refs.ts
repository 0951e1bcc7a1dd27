import type { App, Place, Store } from './records.ts';
import { placeOf, type World } from './world.ts';

export interface Address {
  project: string;
  location?: string;
  id: string;
}

/** A store or an app. A bare id will do while only one project and location has it. */
export type Ref = string | Address;

const idOf = (ref: Ref): string => (typeof ref === 'string' ? ref : ref.id);

export const placeAt = (world: World, { project, location = 'global' }: Address): Place =>
  placeOf({ project: world.project(project), location });

function locate(world: World, ref: Ref, kind: 'stores' | 'apps'): Place | undefined {
  world.catchUp();
  if (typeof ref !== 'string') return placeAt(world, ref);
  const places = world.places().filter((place) => place[kind].has(ref));
  if (places.length > 1) throw new Error(`Several ${kind} have the id ${ref}: give {project, location, id}`);
  return places[0];
}

export const findStore = (world: World, ref: Ref): Store | undefined =>
  locate(world, ref, 'stores')?.stores.get(idOf(ref));

export function storeAt(world: World, ref: Ref): Store {
  const store = findStore(world, ref);
  if (!store) throw new Error(`The sandbox has no store ${idOf(ref)}`);
  return store;
}

export function appAt(world: World, ref: Ref): { place: Place; app: App } {
  const place = locate(world, ref, 'apps');
  const app = place?.apps.get(idOf(ref));
  if (!place || !app) throw new Error(`The sandbox has no app ${idOf(ref)}`);
  return { place, app };
}
