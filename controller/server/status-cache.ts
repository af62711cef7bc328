import { EventEmitter, once } from 'node:events';
import type { Project } from '../manifests/load.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import type { ControllerEvent, Emit } from '../daemon/events.ts';
import type { MeshStatus, PassDetail } from '../daemon/status.ts';

const ANY = Symbol('any change');

/** A mesh as its last pass left it. Each pass makes a new one, so views can be cached by it. */
export interface Entry {
  status: MeshStatus;
  /** From the last pass that could read the mesh. */
  detail: PassDetail | undefined;
  /** That of `detail`; or for a mesh that has never been read, that of the last good revision. */
  scope: MeshScope | undefined;
  checkedAt: number;
}

export interface StatusCache {
  observe: Emit;
  meshes: ReadonlyMap<string, Entry>;
  /** The last good revision. A rollout may still hold some meshes to earlier ones. */
  newest: () => Project | undefined;
  /** Resolves at the next news of that mesh, or with none named, at any news. Rejects when the signal is aborted. */
  news: (mesh: string | undefined, signal: AbortSignal) => Promise<unknown>;
}

/** Keeps references to what the loops hold anyway. Nothing is worked out from them until someone asks. */
export function createStatusCache(): StatusCache {
  const meshes = new Map<string, Entry>();
  let newest: Project | undefined;
  const waiting = new EventEmitter().setMaxListeners(0);
  const topic = (mesh: string | undefined): string | symbol => (mesh === undefined ? ANY : `mesh ${mesh}`);

  function observe(event: ControllerEvent): void {
    if (event.type === 'request' || event.type === 'run') return;
    if (event.type === 'source') {
      newest = event.enforced;
      // Every view tells of the source.
      for (const name of waiting.eventNames()) if (name !== 'error') waiting.emit(name);
    } else if (event.type === 'pass' || event.type === 'status') {
      const before = meshes.get(event.status.mesh);
      const { status, detail = before?.detail } = event;
      const scope = detail?.scope ?? newest?.meshes.find(({ name }) => name === status.mesh);
      const checkedAt = event.type === 'status' && before ? before.checkedAt : Date.now();
      meshes.set(status.mesh, { status, detail, scope, checkedAt });
      waiting.emit(topic(status.mesh));
    } else {
      meshes.delete(event.mesh);
      waiting.emit(topic(event.mesh));
    }
    waiting.emit(ANY);
  }

  return { observe, meshes, newest: () => newest, news: (mesh, signal) => once(waiting, topic(mesh), { signal }) };
}
