import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import type { Loaded } from '../manifests/load.ts';
import type { ResourceId } from '../mesh/names.ts';
import type { Emit } from '../daemon/events.ts';
import { hasFailed } from '../daemon/history/recorded-run.ts';
import type { MeshStatus } from '../daemon/status.ts';
import { repeat, type Repeater } from '../support/repeat.ts';
import type { OnRead } from './source.ts';
import { backoff } from '../support/backoff.ts';
import { digest } from '../support/digest.ts';
import { hasStatus, type Api } from './api.ts';
import { nextStatus } from './conditions.ts';
import { changeNotes, postEvent, transitionNotes, type Note } from './events.ts';
import { collectionPath } from './names.ts';
import { Observations } from './observations.ts';
import { idOf, stored, versionOf, type Stored } from './resources.ts';
import { resourceStatus, type Status } from './status-schema.ts';

/** Whatever happens within this time is one write for each resource, however many meshes there are. */
const GATHER_MS = 500;
const WRITES_AT_ONCE = 4;
/** Past this, Events are dropped. They are a courtesy, and the status holds the truth. */
const MOST_WAITING_EVENTS = 200;

/** Writes the `status` of each resource, and Events. No pass waits for it, or fails on its account. */
export class Reporter {
  readonly #api: Api;
  readonly #failed: (error: unknown) => void;
  readonly #observations = new Observations();
  readonly #closing = new AbortController();
  #rounds: Repeater | undefined;
  #resources = new Map<ResourceId, Stored>();
  #notes: [Stored, Note][] = [];
  /** By mesh, what was the matter with runs at the last status between passes. */
  readonly #troubles = new Map<string, string>();
  #isStale = false;
  #failures = 0;

  constructor(api: Api, failed: (error: unknown) => void) {
    this.#api = api;
    this.#failed = failed;
    setMaxListeners(0, this.#closing.signal);
  }

  start(): void {
    this.#rounds = repeat(() => this.#round());
  }

  readonly read: OnRead = (revision, resources) => {
    this.#observations.read(revision, resources);
    this.#resources = new Map(resources.map((resource) => [idOf(resource), resource]));
  };

  loaded(loaded: Loaded): Loaded {
    this.#observations.loaded(loaded);
    return loaded;
  }

  readonly observe: Emit = (event) => {
    if (event.type === 'mesh-removed') this.#observations.forget(event.mesh);
    if (event.type === 'pass') {
      this.#troubles.delete(event.status.mesh);
      this.#observations.passed(event.status);
      for (const [id, note] of changeNotes(event.status.mesh, event.results)) this.#noteChange(id, note);
    }
    if (event.type === 'status') this.#observeRuns(event.status);
    this.#isStale ||= event.type === 'pass' || event.type === 'source';
  };

  /** Cuts off the writes that are under way. The next leader makes up for them. */
  async close(): Promise<void> {
    this.#closing.abort();
    await this.#rounds?.stop();
  }

  /** A run that changes nothing but a time waits for the next pass, so that frequent runs do not load the API server. */
  #observeRuns(status: MeshStatus): void {
    const troubles = digest(status.resources.map(({ lastRun, freshness }) => [hasFailed(lastRun), freshness?.state]));
    if (this.#troubles.get(status.mesh) === troubles) return;
    this.#troubles.set(status.mesh, troubles);
    this.#observations.passed(status);
    this.#isStale = true;
  }

  #noteChange(id: ResourceId, note: Note): void {
    const own = this.#resources.get(id);
    const about = own ?? [...this.#resources.values()].find(({ kind }) => kind === 'Project');
    if (about) this.#note(about, own ? note : { ...note, reason: 'Pruned', message: `${id} ${note.message}` });
  }

  #note(about: Stored, note: Note): void {
    if (this.#notes.length < MOST_WAITING_EVENTS) this.#notes.push([about, note]);
  }

  async #round(): Promise<number> {
    if (!this.#isStale) return GATHER_MS;
    this.#isStale = false;
    const { signal } = this.#closing;
    const limit = pLimit(WRITES_AT_ONCE);
    const errors: unknown[] = [];
    const noted = (error: unknown): void => void errors.push(error);
    await limit.map([...this.#resources.keys()], (id) => this.#update(id).catch(noted));
    this.#isStale ||= errors.length > 0;
    this.#failures = errors.length ? this.#failures + 1 : 0;
    await limit.map(this.#notes.splice(0), ([about, note]) => postEvent(this.#api, about, note, signal).catch(noted));
    if (errors.length && !signal.aborted) this.#failed(errors[0]);
    return this.#failures ? backoff(this.#failures, GATHER_MS, 30_000) : GATHER_MS;
  }

  /** The write carries the resourceVersion that was read, so it never lands on a spec that it does not speak of. */
  async #update(id: ResourceId): Promise<void> {
    const resource = this.#resources.get(id);
    if (!resource) return;
    const status = nextStatus(resource, this.#observations.about(id), new Date());
    if (isSame(status, resource.status)) return;
    const { apiVersion, kind, metadata } = resource;
    const { name, resourceVersion } = metadata;
    const path = `${collectionPath(this.#api.namespace, kind)}/${name}/status`;
    const call = { path, signal: this.#closing.signal };
    try {
      const body = { apiVersion, kind, metadata: { name, resourceVersion }, status };
      this.#keep(await this.#api.json({ ...call, method: 'PUT', body }, stored));
      for (const note of transitionNotes(resource.status, status)) this.#note(resource, note);
    } catch (error) {
      if (hasStatus(error, 404)) return;
      if (!hasStatus(error, 409)) throw error;
      if (this.#keep(await this.#api.json({ ...call, method: 'GET' }, stored))) this.#isStale = true;
    }
  }

  /** A new spec is not kept: that is for the source to read. */
  #keep(fresh: Stored): boolean {
    const known = this.#resources.get(idOf(fresh));
    const isCurrent = known !== undefined && versionOf(known) === versionOf(fresh);
    if (isCurrent) this.#resources.set(idOf(fresh), fresh);
    return isCurrent;
  }
}

/** Parsing puts the keys in one order. */
function isSame(a: Status, b: Status): boolean {
  return digest(resourceStatus.parse(a)) === digest(resourceStatus.parse(b));
}
