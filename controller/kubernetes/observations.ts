import type { Loaded, Project } from '../manifests/load.ts';
import type { LocatedDiagnostic } from '../manifests/located-diagnostic.ts';
import type { ResourceId } from '../mesh/names.ts';
import { publicStatus } from '../daemon/public-status.ts';
import type { MeshStatus } from '../daemon/status.ts';
import { groupBy } from '../support/collections.ts';
import { outcomesOf, type Knowledge, type Outcome } from './conditions.ts';
import { idOf, versionOf, type Stored } from './resources.ts';

/** A pass over a revision that is further back than this speaks for no resource. */
const REVISIONS_REMEMBERED = 1000;

interface Pass {
  revision: string;
  outcome: (id: ResourceId) => Outcome | undefined;
  /** For the resources that are newer than the revision, when a wave or a window keeps the mesh on it. */
  waiting: Outcome | undefined;
}

/** Puts reads, loads and passes together, which come at their own times, and tells which generation each speaks of. */
export class Observations {
  /** By revision, the number of the last read that gave it. */
  readonly #reads = new Map<string, number>();
  #readCount = 0;
  /** By resource, its version, and the number of the first read that held it. */
  #versions = new Map<ResourceId, { version: string; since: number }>();
  #problems = new Map<string | undefined, LocatedDiagnostic[]>();
  #loaded: Loaded = { problems: [], skipped: [] };
  #enforced: Project | undefined;
  readonly #passes = new Map<string, Pass>();

  read(revision: string, resources: readonly Stored[]): void {
    this.#reads.delete(revision);
    this.#reads.set(revision, ++this.#readCount);
    for (const old of [...this.#reads.keys()].slice(0, -REVISIONS_REMEMBERED)) this.#reads.delete(old);
    this.#versions = new Map(
      resources.map((resource) => {
        const known = this.#versions.get(idOf(resource));
        const version = versionOf(resource);
        return [idOf(resource), known?.version === version ? known : { version, since: this.#readCount }];
      }),
    );
  }

  loaded(loaded: Loaded): void {
    this.#loaded = loaded;
    this.#problems = groupBy(loaded.problems, ({ file }) => file);
    this.#enforced = loaded.project ?? (loaded.released ? undefined : this.#enforced);
  }

  /** Keeps only what holds no value of a row: anyone who may read the namespace sees a status and its Events. */
  passed(whole: MeshStatus): void {
    const status = publicStatus(whole);
    const { mesh, revision, rollout } = status;
    const waiting = rollout?.reason === undefined ? undefined : { state: 'pending', message: rollout.reason };
    this.#passes.set(mesh, { revision, outcome: outcomesOf(status), waiting });
  }

  forget(mesh: string): void {
    this.#passes.delete(mesh);
  }

  /** Of the resource as it was last read. */
  about(id: ResourceId): Knowledge {
    const since = this.#versions.get(id)?.since ?? Infinity;
    const covers = (revision: string | undefined): boolean => (this.#reads.get(revision ?? '') ?? 0) >= since;
    const project = this.#enforced;
    const meshes = (project?.meshes ?? [])
      .filter(
        ({ resources, faulty }) => id === `Project/${String(project?.name)}` || resources.has(id) || faulty.has(id),
      )
      .map(({ name }) => {
        const pass = this.#passes.get(name);
        return { name, outcome: covers(pass?.revision) ? pass?.outcome(id) : pass?.waiting };
      });
    return { meshes, obstacle: this.#obstacleTo(id, covers(project?.revision)) };
  }

  #obstacleTo(id: ResourceId, isEnforced: boolean): Knowledge['obstacle'] {
    const { project, released } = this.#loaded;
    // A problem of no resource is one of the command line, and the Project is where someone will look.
    const unplaced = id.startsWith('Project/') ? this.#problems.get(undefined) : undefined;
    const problems = [...(this.#problems.get(id) ?? []), ...(unplaced ?? [])];
    if (problems.length) return { reason: 'Invalid', message: problems.map(({ message }) => message).join('; ') };
    if (released) return { reason: 'NoProject', message: 'there is no Project, so nothing is applied or pruned' };
    if (project || isEnforced) return undefined;
    return { reason: 'ProjectInvalid', message: 'no change is applied while the Project is invalid' };
  }
}
