import { statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { posix } from 'node:path';
import { withCommas } from '../../support/collections.ts';
import { isPattern } from '../../support/patterns.ts';
import { confined } from './confine.ts';
import { ANY_FOLDERS, matchesName } from './pattern.ts';

const MAX_FILES = 100_000;

export interface Listing {
  /** By real path, the name within the files directory. In the order of the names. */
  files: ReadonlyMap<string, string>;
  /** When a file last came to, or left, one of the folders that were searched. */
  changedMs: number;
}

/** The files that match. One that links lead to by several names is listed once. */
export async function listFiles(filesDir: string | undefined, pattern: string): Promise<Listing> {
  const parts = pattern.split('/');
  const found: [string, string][] = [];
  const searched = new Set<string>();
  let changedMs = 0;

  async function search(name: string, depth: number): Promise<void> {
    const part = parts[depth];
    const stats = statSync(posix.join(root, name), { throwIfNoEntry: false });
    if (part === undefined) {
      // Spark names a folder as a file. The files in it are found by the same `**`.
      if (stats?.isDirectory() && parts.at(-2) === ANY_FOLDERS) return;
      if (found.push([await confined(filesDir, name), name]) > MAX_FILES)
        throw new Error(`${pattern} matches more than ${withCommas(MAX_FILES)} files`);
      return;
    }
    if (!stats?.isDirectory()) return;
    const path = await confined(filesDir, name);
    // Links can lead in a circle.
    if (searched.size === searched.add(`${depth} ${path}`).size) return;
    if (parts.slice(0, depth + 1).some(isPattern)) changedMs = Math.max(changedMs, stats.mtimeMs);

    if (part === ANY_FOLDERS) await search(name, depth + 1);
    const entries = (await readdir(path)).filter((entry) => matchesName(part, entry)).sort();
    for (const entry of entries) await search(posix.join(name, entry), part === ANY_FOLDERS ? depth : depth + 1);
  }

  const root = await confined(filesDir, '.');
  await search('', 0);
  const files = new Map<string, string>();
  for (const [path, name] of found.sort(([, a], [, b]) => (a < b ? -1 : 1)))
    if (!files.has(path)) files.set(path, name);
  return { files, changedMs };
}
