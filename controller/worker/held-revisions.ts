import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Resource } from '../kinds/kind.ts';
import { meshOf } from '../kinds/mesh.ts';
import type { Project } from '../manifests/load.ts';
import type { Origin } from '../manifests/origin.ts';
import { accepted } from '../manifests/rejected.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import type { Secrets } from '../secrets/store.ts';
import { messageOf } from '../support/redact.ts';

const MOST_KEPT = 50;
/** Whoever reaches the hub can ask for an unknown revision, and must not have the source read without pause. */
const LEAST_PAUSE_MS = 250;

export interface Held {
  scope: MeshScope;
  resource: Resource;
}

/** What a worker may do on one mesh. */
export interface Holdings {
  secrets: Secrets;
  /** With no revision, as the source has it now. Rejects when the source does not hold that one, and never has. */
  find: (resource: string, revision: string | undefined) => Promise<Held>;
  newest: () => Promise<MeshScope | undefined>;
}

/** Where a worker's manifests and secrets come from. */
export interface ProjectSource {
  name: string;
  secrets: Secrets;
  /** Rejects when the present revision is not valid. */
  read: () => Promise<Project>;
  /** The valid ones before that, newest first. */
  earlier?: () => AsyncIterable<Project>;
}

export function projectSource({ source, load, secrets }: Origin): ProjectSource {
  let last: Project | undefined;
  return {
    name: source.name,
    secrets,
    async read() {
      const revision = await source.read();
      return (last = last?.revision === revision.id ? last : accepted(load(revision)));
    },
    async *earlier() {
      for await (const revision of source.history?.earlier() ?? []) {
        const { project } = load(revision);
        if (project) yield project;
      }
    },
  };
}

/** The revisions of a worker's own source: the present one, those that it has seen, and those in its history. */
export class HeldRevisions {
  readonly #source: ProjectSource;
  readonly #inTurn = pLimit(1);
  /** Newest first. */
  #projects: Project[] = [];
  #lastRead = 0;
  #nextRead: Promise<Project> | undefined;
  /** The revision whose history has been added. */
  #searched: string | undefined;

  constructor(source: ProjectSource) {
    this.#source = source;
  }

  /** The source as of a moment after this call. Callers that wait together share a read. */
  read(): Promise<Project> {
    this.#nextRead ??= this.#inTurn(async () => {
      await sleep(Math.max(0, this.#lastRead + LEAST_PAUSE_MS - Date.now()));
      this.#nextRead = undefined;
      const project = await this.#source.read().finally(() => (this.#lastRead = Date.now()));
      this.#projects = [project, ...this.#projects.filter((one) => one.revision !== project.revision)].slice(
        0,
        2 * MOST_KEPT,
      );
      return project;
    });
    return this.#nextRead;
  }

  /** `revisionOf` is undefined for a resource that a worker has nothing to do with. */
  on(url: string, revisionOf: (held: Held) => string | undefined): Holdings {
    const { secrets, name } = this.#source;
    const scopeIn = (project: Project): MeshScope | undefined =>
      project.meshes.find((scope) => scope.resources.has(scope.meshId) && meshOf(scope).spec.url === url);
    /** What has been run stays, however many revisions come after it. */
    const used = new Map<string, Held>();

    // Newest first, as revisions that differ only in a secret have the same name.
    const search = (id: string, revision: string | undefined): Held | undefined => {
      for (const project of revision === undefined ? this.#projects.slice(0, 1) : this.#projects) {
        const scope = scopeIn(project);
        const resource = scope?.resources.get(id);
        const own = scope && resource && !scope.faulty.has(id) ? revisionOf({ scope, resource }) : undefined;
        if (scope && resource && own !== undefined && own === (revision ?? own)) return { scope, resource };
      }
      return revision === undefined ? undefined : used.get(`${id} ${revision}`);
    };

    return {
      secrets,
      newest: async () => scopeIn(await this.read()),
      find: async (id, revision) => {
        let found = revision === undefined ? undefined : search(id, revision);
        let unread = '';
        try {
          if (!found) await this.read();
        } catch (error) {
          unread = ` It could not be read just now: ${messageOf(error)}`;
        }
        found ??= search(id, revision);
        if (!found) await this.#addHistory().catch(() => undefined);
        found ??= search(id, revision);
        const advice = 'Give the worker the manifests that were applied, and the same --var';
        if (!found) throw new Error(`its source, ${name}, does not hold this revision of ${id}. ${advice}.${unread}`);
        if (revision !== undefined) used.set(`${id} ${revision}`, found);
        return found;
      },
    };
  }

  /** Only ancestors of the source's own revision: a commit that a request names could be anybody's. */
  #addHistory(): Promise<void> {
    return this.#inTurn(async () => {
      const present = this.#projects[0]?.revision;
      if (this.#searched === present) return;
      for await (const project of this.#source.earlier?.() ?? [])
        if (!this.#projects.some(({ revision }) => revision === project.revision)) this.#projects.push(project);
      this.#searched = present;
    });
  }
}
