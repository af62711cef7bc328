import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { connectionsIn } from '../kinds/connection.ts';
import type { Resource } from '../kinds/kind.ts';
import { meshOf } from '../kinds/mesh.ts';
import type { Project } from '../manifests/load.ts';
import type { Origin } from '../manifests/origin.ts';
import { accepted } from '../manifests/rejected.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import type { Secrets } from '../secrets/store.ts';
import { uniqueBy } from '../support/collections.ts';
import { messageOf } from '../support/redact.ts';

const MOST_KEPT = 100;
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
  /** Undefined while the source cannot be read, or is not valid. */
  #present: Project | undefined;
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
      try {
        this.#present = await this.#source.read();
        this.#putFirst([this.#present]);
        return this.#present;
      } catch (error) {
        this.#present = undefined;
        throw error;
      } finally {
        this.#lastRead = Date.now();
      }
    });
    return this.#nextRead;
  }

  /** As `read`; but when that fails, the newest valid revision, if there has been one. */
  async newest(): Promise<Project> {
    try {
      return await this.read();
    } catch (error) {
      await this.#addHistory(1);
      if (!this.#projects[0]) throw error;
      return this.#projects[0];
    }
  }

  /** `revisionOf` is undefined for a resource that a worker has nothing to do with. */
  on(url: string, revisionOf: (held: Held) => string | undefined): Holdings {
    const { secrets, name } = this.#source;
    const scopeIn = (project: Project): MeshScope | undefined =>
      project.meshes.find((scope) => scope.resources.has(scope.meshId) && meshOf(scope).spec.url === url);
    /** What has been run stays, however many revisions come after it. */
    const used = new Map<string, Held>();

    /** A secret that is written in the manifests is rotated there, and an older revision must follow that too. */
    const withNewestSecrets = ({ scope, resource }: Held): Held => {
      const newest = this.#projects[0] && scopeIn(this.#projects[0]);
      if (!newest || newest === scope) return { scope, resource };
      const unmoved = connectionsIn(newest).filter((connection) => {
        const old = scope.resources.get(connection.id);
        const revision = revisionOf({ scope: newest, resource: connection });
        return old && revision !== undefined && revision === revisionOf({ scope, resource: old });
      });
      const resources = new Map(scope.resources);
      for (const connection of unmoved) resources.set(connection.id, connection);
      return { scope: { ...scope, resources }, resource };
    };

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
      newest: async () => scopeIn(await this.newest()),
      find: async (id, revision) => {
        let found = revision === undefined ? undefined : search(id, revision);
        let unread = '';
        try {
          if (!found) await this.read();
        } catch (error) {
          unread = ` It could not be read just now: ${messageOf(error)}`;
        }
        found ??= search(id, revision);
        if (!found) await this.#addHistory();
        found ??= search(id, revision);
        const advice = 'Give the worker the manifests that were applied, and the same --var';
        if (!found) throw new Error(`its source, ${name}, does not hold this revision of ${id}. ${advice}.${unread}`);
        if (revision !== undefined) used.set(`${id} ${revision}`, found);
        return withNewestSecrets(found);
      },
    };
  }

  /** Only ancestors of the source's own revision: a commit that a request names could be anybody's. */
  async #addHistory(most = Infinity): Promise<void> {
    const adding = this.#inTurn(async () => {
      const present = this.#present;
      if (present && this.#searched === present.revision) return;
      const history: Project[] = [];
      for await (const project of this.#source.earlier?.() ?? []) if (history.push(project) >= most) break;
      this.#putFirst(present ? [present, ...history] : history);
      if (history.length < most) this.#searched = present?.revision;
    });
    // What is held already can still be run.
    await adding.catch(() => undefined);
  }

  #putFirst(projects: readonly Project[]): void {
    this.#projects = uniqueBy([...projects, ...this.#projects], ({ revision }) => revision).slice(0, MOST_KEPT);
  }
}
