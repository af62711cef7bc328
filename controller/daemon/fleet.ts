import { isDeepStrictEqual } from 'node:util';
import { isSuspended } from '../kinds/kind.ts';
import { addressOf, meshOf } from '../kinds/mesh.ts';
import type { Project } from '../manifests/load.ts';
import type { Origin } from '../manifests/origin.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import type { Ledger } from '../mesh/ledger.ts';
import { differ } from '../support/differ.ts';
import { repeat, type Repeater } from '../support/repeat.ts';
import type { ControllerEvent } from './events.ts';
import { peekLedger } from './last-good.ts';
import { MeshLoop, type Assignment, type LoopSettings } from './mesh-loop.ts';
import { isStaged, planRollout, type RolloutDecision } from './rollout/waves.ts';
import type { MeshStatus } from './status.ts';

const NEVER_MS = 2 ** 31 - 1;

/** Keeps a loop going for each of this controller's meshes, and tells each which revision is its to enforce. */
export class Fleet {
  readonly #settings: Origin & LoopSettings;
  readonly #loops = new Map<string, { loop: MeshLoop; identity: unknown; decidedFrom?: unknown }>();
  /** Of the meshes that other controllers serve. */
  readonly #otherLedgers = new Map<string, Ledger | null>();
  readonly #peeking = new Set<string>();
  /** The revisions that some mesh is still held to. */
  #revisions = new Map<string, Project>();
  #head: { project: Project | undefined; seenAt: number | undefined; isFresh: boolean } | undefined;
  #rolloutPlanner: Repeater | undefined;
  #stopping = false;

  constructor(settings: Origin & LoopSettings) {
    this.#settings = settings;
  }

  /** After each read of the source. `project` is its last good revision, and `seenAt` is set if that is its newest. */
  follow(project: Project | undefined, seenAt: number | undefined): void {
    this.#head = { project, seenAt, isFresh: true };
    if (project?.spec.rollout.length) this.#peekAtOthers(project);
    this.#rolloutPlanner?.wake();
    this.#rolloutPlanner ??= repeat(() => this.#planRollout().then(() => NEVER_MS));
  }

  /** Undefined for each mesh that has had no pass yet. */
  statuses(): (MeshStatus | undefined)[] {
    return [...this.#loops.values()].map(({ loop }) => loop.status);
  }

  async stop(graceMs: number): Promise<void> {
    this.#stopping = true;
    await Promise.all([
      this.#rolloutPlanner?.stop(),
      ...[...this.#loops.values()].map(({ loop }) => loop.stop(graceMs)),
    ]);
  }

  async #planRollout(): Promise<void> {
    if (!this.#head) return;
    const { project: head, seenAt, isFresh } = this.#head;
    this.#head.isFresh = false;
    const own = head?.meshes.filter(this.#settings.chooses) ?? [];
    await this.#retireAllBut(own);
    if (!head) return;

    const ledgers = new Map(this.#otherLedgers);
    for (const [mesh, { loop }] of this.#loops) if (loop.ledger !== undefined) ledgers.set(mesh, loop.ledger);
    const decisions = planRollout(
      head,
      ledgers,
      Date.now(),
      seenAt === undefined ? 'the source is unreadable or invalid' : undefined,
    );
    await this.#recall(
      head,
      own.flatMap(({ name }) => decisions.get(name)?.revision ?? []),
    );

    for (const scope of this.#stopping ? [] : own) {
      const decision = decisions.get(scope.name) ?? { revision: head.revision };
      const assignment = {
        ...this.#held(head, scope, decision),
        decision,
        suspended: new Set([...scope.resources.values()].filter(isSuspended).map(({ id }) => id)),
        seenAt,
        mayBeIncomplete: !this.#settings.source.history,
      };
      const running = this.#loops.get(scope.name);
      if (running) running.loop.assign(assignment, isFresh);
      else this.#start(scope, assignment);
    }
  }

  /** With no revision of its own to go by, a mesh is compared with the newest, and only healed. */
  #held(
    head: Project,
    newest: MeshScope,
    { revision, status, failure }: RolloutDecision,
  ): Pick<Assignment, 'project' | 'scope' | 'frozen' | 'undone'> {
    const project = this.#revisions.get(revision ?? '');
    const scope = project === head ? newest : project?.meshes.find(({ name }) => name === newest.name);
    if (project && scope) return { project, scope, undone: failure && newest.resources };
    return { project: head, scope: newest, frozen: status?.reason ?? 'the rollout holds it' };
  }

  async #recall(head: Project, wanted: readonly string[]): Promise<void> {
    const { source, load } = this.#settings;
    const revisions = new Map([[head.revision, head]]);
    for (const id of new Set(wanted)) {
      const recalled = async (): Promise<Project | undefined> =>
        source.history && load(await source.history.recall(id)).project;
      const project = revisions.get(id) ?? this.#revisions.get(id) ?? (await recalled().catch(() => undefined));
      if (project) revisions.set(id, project);
    }
    this.#revisions = revisions;
  }

  #start(scope: MeshScope, assignment: Assignment): void {
    const emit = (event: ControllerEvent): void => {
      this.#settings.emit(event);
      const running = this.#loops.get(scope.name);
      if (event.type !== 'pass' || !running || !this.#head?.project || !isStaged(this.#head.project)) return;
      const { ledger } = running.loop;
      const decidedFrom = ledger && [ledger.enforced, ledger.rollout];
      if (differ(decidedFrom, running.decidedFrom)) this.#rolloutPlanner?.wake();
      running.decidedFrom = decidedFrom;
    };
    const loop = new MeshLoop(addressOf(meshOf(scope).spec, this.#settings.secrets), assignment, {
      ...this.#settings,
      emit,
    });
    this.#loops.set(scope.name, { loop, identity: identityOf(scope) });
  }

  /** A mesh whose address or Project has changed needs a new loop, with another client and no memories. */
  async #retireAllBut(scopes: readonly MeshScope[]): Promise<void> {
    const identities = new Map(scopes.map((scope) => [scope.name, identityOf(scope)]));
    const retired = [...this.#loops].filter(
      ([mesh, { identity }]) => !isDeepStrictEqual(identity, identities.get(mesh)),
    );
    await Promise.all(
      retired.map(async ([mesh, { loop }]) => {
        // At once, or a mesh that was taken out for being dead would hold up all the others.
        await loop.stop(0);
        this.#loops.delete(mesh);
        this.#settings.emit({ type: 'mesh-removed', mesh });
      }),
    );
  }

  /** Controllers that split a fleet share nothing but the meshes' ledgers. */
  #peekAtOthers({ revision, meshes }: Project): void {
    for (const scope of meshes.filter((one) => !this.#settings.chooses(one) && !this.#peeking.has(one.name))) {
      const known = this.#otherLedgers.get(scope.name);
      if (known?.rollout?.passed === revision || known?.rollout?.failed?.revision === revision) continue;
      this.#peeking.add(scope.name);
      void peekLedger(scope, this.#settings.secrets).then((ledger) => {
        this.#otherLedgers.set(scope.name, ledger ?? known ?? null);
        this.#peeking.delete(scope.name);
        this.#rolloutPlanner?.wake();
      });
    }
  }
}

function identityOf(scope: MeshScope): unknown {
  const { url, auth, mapper } = meshOf(scope).spec;
  return { project: scope.project, url, auth, mapper };
}
