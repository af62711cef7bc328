import { setMaxListeners } from 'node:events';
import { KINDS } from '../kinds/index.ts';
import type { Api } from './api.ts';
import { fingerprintOf, idOf, listResources, manifestOf, type Stored } from './resources.ts';
import { watchKind, type Watcher } from './watch.ts';
import { digest } from '../support/digest.ts';
import type { ManifestSource } from '../sources/source.ts';

/** One `kubectl apply` is a burst of changes. */
const GATHER_MS = 200;

/** Told, at each read, what the revision was made from. */
export type OnRead = (revision: string, resources: readonly Stored[]) => void;

/**
 * The resources of a namespace, each as a file named `Kind/name`. They come oldest first, so that of two rivals the one
 * that was there first stays in force.
 */
export function kubernetesSource(api: Api, onRead?: OnRead): ManifestSource {
  const closing = new AbortController();
  const { signal } = closing;
  setMaxListeners(0, signal);
  let watches: Promise<void>[] = [];
  let timer: NodeJS.Timeout | undefined;

  return {
    name: `namespace ${api.namespace}`,

    async read() {
      const resources = await listResources(api, signal);
      const id = digest(resources.map(fingerprintOf));
      onRead?.(id, resources);
      const files = resources.map((one) => ({ path: idOf(one), bytes: Buffer.from(JSON.stringify(manifestOf(one))) }));
      return { id, files };
    },

    watch(wake) {
      const soon = (): void => {
        timer ??= setTimeout(() => {
          timer = undefined;
          wake();
        }, GATHER_MS);
      };
      /** By resource, the fingerprint that was last seen. A write to a status changes none, and so wakes nothing. */
      const seen = new Map<string, string>();
      const watcher: Watcher = {
        opened: soon,
        saw(resource, present) {
          const fingerprint = present ? fingerprintOf(resource) : undefined;
          const id = idOf(resource);
          if (seen.get(id) === fingerprint) return;
          if (fingerprint) seen.set(id, fingerprint);
          else seen.delete(id);
          soon();
        },
      };
      watches = KINDS.map(({ name }) => watchKind(api, name, watcher, signal));
      return Promise.resolve();
    },

    async close() {
      closing.abort();
      await Promise.all(watches);
      clearTimeout(timer);
    },
  };
}
