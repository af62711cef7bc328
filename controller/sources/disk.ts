import { closeSync, constants, fstatSync, lstatSync, openSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import type { Stats } from 'node:fs';
import { matters } from './file-names.ts';
import type { SourceFile } from './source.ts';
import type { Entry, LocatedFile, Tree } from './tree.ts';

/** The disk as one read found it. Calls are synchronous: for many small files that is several times faster. */
export interface DiskView extends Tree {
  /** Each path that was looked at, and what was there. */
  entries: ReadonlyMap<string, { entry: Entry; stamp: string }>;
  /** Each folder that was listed. */
  listings: ReadonlyMap<string, string[]>;
  /** False when all that the read relied on is still as it was. */
  changed(): boolean;
}

export function diskView(): DiskView {
  const entries = new Map<string, ReturnType<typeof inspect>>();
  const listings = new Map<string, string[]>();
  const opened = new Set<string>();

  function readOne({ path, real }: LocatedFile): SourceFile {
    opened.add(real);
    // What has taken the file's place since it was selected may be a FIFO, or lie outside the source.
    const descriptor = openSync(real, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
    try {
      if (stampOf(fstatSync(descriptor)) !== entries.get(real)?.stamp)
        throw new Error(`${path} changed as it was read`);
      return { path, bytes: readFileSync(descriptor) };
    } finally {
      closeSync(descriptor);
    }
  }

  function changed(): boolean {
    for (const [folder, names] of listings) if (list(folder).join('/') !== names.join('/')) return true;
    for (const [real, { entry, stamp }] of entries) {
      if ((entry.kind !== 'file' || opened.has(real)) && inspect(real).stamp !== stamp) return true;
    }
    return false;
  }

  return {
    entries,
    listings,
    entry: (real) => remember(entries, real, inspect).entry,
    names: (folder) => remember(listings, folder, list),
    read: (files) => Promise.resolve(files.map(readOne)),
    changed() {
      try {
        return changed();
      } catch {
        // It could all be looked at a moment ago.
        return true;
      }
    },
  };
}

function remember<T>(known: Map<string, T>, path: string, look: (path: string) => T): T {
  const found = known.get(path) ?? look(path);
  known.set(path, found);
  return found;
}

function list(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter((child) => matters(child.name, child.isFile()))
    .map((child) => child.name)
    .sort();
}

function inspect(real: string): { entry: Entry; stamp: string } {
  const stats = lstatSync(real, { throwIfNoEntry: false });
  if (!stats) return { entry: { kind: 'missing' }, stamp: '' };
  // A folder's times also move for files that do not matter; its listing says more.
  if (stats.isDirectory()) return { entry: { kind: 'folder' }, stamp: String(stats.ino) };
  const stamp = stampOf(stats);
  if (stats.isFile()) return { entry: { kind: 'file', size: stats.size }, stamp };
  if (!stats.isSymbolicLink()) return { entry: { kind: 'special' }, stamp: 'special' };
  const target = readlinkSync(real);
  return { entry: { kind: 'link', target }, stamp: `${stamp} ${target}` };
}

function stampOf({ ino, size, mtimeMs, ctimeMs }: Stats): string {
  return `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
}
