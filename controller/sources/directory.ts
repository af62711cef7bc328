import { createHash } from 'node:crypto';
import { relative, resolve, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { digest } from '../support/digest.ts';
import type { Watch } from './directory-watch.ts';
import { diskView } from './disk.ts';
import { selectFiles } from './selection.ts';
import type { ManifestSource, Revision } from './source.ts';
import type { Tree } from './tree.ts';

const ATTEMPTS = 20;
const PAUSE_MS = 25;

/** The manifests in a directory, or one file. */
export function directorySource(path: string): ManifestSource {
  const start = resolve(path);
  const shown = relative('.', start).replaceAll(sep, '/') || '.';
  const watches: Promise<Watch>[] = [];

  return {
    name: path,
    async read() {
      for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
        const disk = diskView();
        // A failure too counts only if the disk held still: a swap deletes files from under a read.
        const reading = readRevision(disk, start, shown);
        await Promise.allSettled([reading]);
        if (!disk.changed()) return reading;
        await sleep(PAUSE_MS);
      }
      throw new Error(`${shown} kept changing while it was read`);
    },
    async watch(wake) {
      const watching = import('./directory-watch.ts').then(({ watchDirectory }) => watchDirectory(start, wake));
      watches.push(watching);
      await watching;
    },
    async close() {
      await Promise.allSettled(watches.splice(0).map(async (watching) => (await watching).close()));
    },
  };
}

async function readRevision(disk: Tree, start: string, shown: string): Promise<Revision> {
  const selected = await selectFiles(disk, start, shown);
  const files = await disk.read(selected);
  const contents = createHash('sha256');
  for (const { bytes } of files) contents.update(`${bytes.length}:`).update(bytes);
  return { id: digest([selected.map((file) => file.relative), contents.digest('hex')]), files };
}
