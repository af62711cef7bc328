import type { Loaded, Project } from '../manifests/load.ts';
import type { Origin } from '../manifests/origin.ts';
import { backoff } from '../support/backoff.ts';
import { messageOf } from '../support/redact.ts';
import { repeat, type Repeater } from '../support/repeat.ts';
import type { SourceStatus } from './events.ts';
import { Fleet } from './fleet.ts';
import { lastGood } from './last-good.ts';
import type { LoopSettings } from './mesh-loop.ts';
import type { MeshStatus } from './status.ts';

const GRACE_MS = 10_000;
const NONE_CHOSEN = { message: 'no Mesh matches --mesh or --selector' };

export type ControllerSettings = Origin & LoopSettings;

export interface ControllerStatus {
  /** Whether there is a revision to enforce, and every mesh has had a pass. */
  ready: boolean;
  source: SourceStatus | undefined;
  meshes: MeshStatus[];
}

/** Follows a source, and keeps a loop going for each mesh of its last good revision. */
export class Controller {
  readonly #settings: ControllerSettings;
  readonly #fleet: Fleet;
  #polls: Repeater | undefined;
  #source: SourceStatus | undefined;
  #loaded: { id: string; result: Loaded } | undefined;
  #enforced: Project | undefined;
  #failures = 0;
  #watching: Promise<void> | undefined;
  #stopping = false;

  constructor(settings: ControllerSettings) {
    this.#settings = settings;
    this.#fleet = new Fleet(settings);
  }

  start(): void {
    this.#polls = repeat(() => this.#poll());
  }

  /** Reads the source now. */
  readonly wake = (): void => this.#polls?.wake();

  status(): ControllerStatus {
    const statuses = this.#fleet.statuses();
    const meshes = statuses.filter((status) => status !== undefined);
    return { ready: meshes.length > 0 && meshes.length === statuses.length, source: this.#source, meshes };
  }

  /** A pass that is going gets `graceMs` to finish. With 0, its requests are cut off at once, and no more are sent. */
  async stop(graceMs = GRACE_MS): Promise<void> {
    this.#stopping = true;
    await Promise.all([this.#polls?.stop(), this.#settings.source.close(), this.#fleet.stop(graceMs)]);
  }

  async #poll(): Promise<number> {
    const { source, intervalMs, emit } = this.#settings;
    const started = performance.now();
    const seenAt = Date.now();
    const read = await this.#read();
    if (read.state !== 'ready') this.#enforced ??= await lastGood(this.#settings).catch(() => undefined);
    if (this.#stopping) return 0;
    this.#source = { name: source.name, ...read, enforcedRevision: this.#enforced?.revision };
    emit({
      type: 'source',
      status: this.#source,
      enforced: this.#enforced,
      seconds: (performance.now() - started) / 1000,
    });
    this.#fleet.follow(this.#enforced, read.state === 'ready' ? seenAt : undefined);
    this.#failures = read.state === 'unreadable' || !this.#enforced ? this.#failures + 1 : 0;
    return this.#failures ? backoff(this.#failures - 1, 1000, Math.max(intervalMs, 60_000)) : intervalMs;
  }

  async #read(): Promise<Pick<SourceStatus, 'state' | 'revision' | 'problems'>> {
    const { source, load, chooses } = this.#settings;
    try {
      // Watching starts before the first read, so that no edit falls between the two.
      this.#watching ??= source.watch?.(this.wake).catch(() => {
        this.#watching = undefined;
      });
      await this.#watching;
      const revision = await source.read();
      if (this.#loaded?.id !== revision.id) this.#loaded = { id: revision.id, result: load(revision) };
      const { project, problems, released } = this.#loaded.result;
      this.#enforced = project ?? (released ? undefined : this.#enforced);
      if (project && !project.meshes.some(chooses))
        return { state: 'invalid', revision: revision.id, problems: [NONE_CHOSEN] };
      return { state: project ? 'ready' : 'invalid', revision: revision.id, problems };
    } catch (error) {
      return { state: 'unreadable', revision: this.#source?.revision, problems: [{ message: messageOf(error) }] };
    }
  }
}
