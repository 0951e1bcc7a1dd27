import { lockId } from './data-stores.ts';
import { makeApp, makeStore, type NewApp, type NewStore } from './ready-made.ts';
import { collectionName, dataStoreIdsOf, type Json } from './records.ts';
import { appAt, storeAt, type Ref } from './refs.ts';
import { removeStore } from './stores.ts';
import { reload } from './tools.ts';
import { truthOf, type StoreTruth } from './truth.ts';
import type { World } from './world.ts';

/** What a person can do in the Cloud console. None of the API's refusals apply. */
export class CloudConsole {
  protected readonly world: World;

  constructor(world: World) {
    this.world = world;
  }

  /** Gives the project's number. */
  addProject(id: string, number?: string | number): string {
    const wanted = number?.toString();
    const project = this.world.project(id, wanted);
    if (wanted && project.number !== wanted)
      throw new Error(`Project ${id} already has the number ${project.number}`);
    return project.number;
  }

  addApp(made: NewApp): void {
    makeApp(this.world, made);
    this.setAppList(made, made.dataStoreIds ?? []);
  }

  addStore(made: NewStore): StoreTruth {
    const store = makeStore(this.world, made);
    if (made.app) this.attach(made, made.app);
    return truthOf(store);
  }

  /** Works whatever the API's reload answers. Rejects if the store has no app or its server gives no tools. */
  async consoleReload(store: Ref): Promise<void> {
    await reload(this.world, storeAt(this.world, store));
  }

  /** A person signs in to an OAuth store: Google presents this token when it lists the tools. */
  authorize(store: Ref, token: string): void {
    storeAt(this.world, store).userToken = token;
  }

  setEnabledActions(store: Ref, names: string[]): void {
    storeAt(this.world, store).enabledActions = [...names];
  }

  /** Merges keys; `undefined` removes one. */
  editActionParams(ref: Ref, params: Json): void {
    const store = storeAt(this.world, ref);
    const merged = Object.entries({ ...store.actionParams, ...params });
    store.actionParams = Object.fromEntries(merged.filter(([, value]) => value !== undefined));
  }

  attach(ref: Ref, appId: string): void {
    const store = storeAt(this.world, ref);
    const app = store.place.apps.get(appId);
    if (!app) throw new Error(`The sandbox has no app ${appId} in ${store.place.name}`);
    app.dataStoreIds.push(...dataStoreIdsOf(store).filter((id) => !app.dataStoreIds.includes(id)));
  }

  /** From one app, or from all. */
  detach(ref: Ref, appId?: string): void {
    const store = storeAt(this.world, ref);
    const ids = dataStoreIdsOf(store);
    const apps = [...store.place.apps.values()].filter(({ id }) => appId === undefined || id === appId);
    for (const app of apps) app.dataStoreIds = app.dataStoreIds.filter((id) => !ids.includes(id));
  }

  /** Overwrites an app's list, as Terraform does. */
  setAppList(ref: Ref, dataStoreIds: string[]): void {
    const { place, app } = appAt(this.world, ref);
    app.dataStoreIds = [...dataStoreIds];
    for (const id of dataStoreIds) {
      if (!place.dataStores.has(id)) place.dataStores.set(id, { fields: { displayName: id } });
    }
  }

  /** Detaches and deletes at once, and locks the id. */
  deleteStore(ref: Ref): void {
    const store = storeAt(this.world, ref);
    this.detach(ref);
    removeStore(store);
    lockId(this.world, collectionName(store.place, store.id));
  }

  /** Gives the new version's name. */
  addSecretVersion(projectId: string, secret: string, value: string): string {
    const { secrets, number } = this.world.project(projectId);
    const versions = [...(secrets.get(secret) ?? []), value];
    secrets.set(secret, versions);
    return `projects/${number}/secrets/${secret}/versions/${versions.length}`;
  }

  removeSecret(projectId: string, secret: string): void {
    this.world.project(projectId).secrets.delete(secret);
  }
}
