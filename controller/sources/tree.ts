import { dirname, isAbsolute, join, parse, sep } from 'node:path';
import type { SourceFile } from './source.ts';

export type Entry =
  | { kind: 'file'; size: number }
  | { kind: 'link'; target: string }
  | { kind: 'folder' | 'submodule' | 'special' | 'missing' };

export interface LocatedFile {
  /** As it is shown to a user. */
  path: string;
  real: string;
}

/** A disk or a commit. It takes real paths: absolute, and with no link before the last step. */
export interface Tree {
  entry(real: string): Entry;
  names(folder: string): string[];
  read(files: readonly LocatedFile[]): Promise<SourceFile[]>;
}

export interface Destination {
  real: string;
  entry: Exclude<Entry, { kind: 'link' }> | { kind: 'loop' };
}

const MAX_LINKS = 40;

/** Where a path leads from a real folder, once every link on the way is followed. */
export function follow(tree: Tree, from: string, path: string): Destination {
  const steps: string[] = [];
  let real = from;
  let links = 0;
  const take = (route: string): void => {
    const { root } = parse(route);
    if (isAbsolute(route)) real = root;
    steps.unshift(...route.slice(root.length).split(sep === '/' ? '/' : /[\\/]/));
  };

  take(path);
  for (let step = steps.shift(); step !== undefined; step = steps.shift()) {
    real = join(real, step);
    const entry = tree.entry(real);
    if (entry.kind === 'link') {
      if (++links > MAX_LINKS) return { real, entry: { kind: 'loop' } };
      real = dirname(real);
      take(entry.target);
    } else if (entry.kind !== 'folder') {
      const beyondFile = entry.kind === 'file' && steps.length > 0;
      return { real: join(real, ...steps), entry: beyondFile ? { kind: 'missing' } : entry };
    }
  }
  return { real, entry: { kind: 'folder' } };
}

export function isWithin(folder: string, real: string): boolean {
  return real === folder || real.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}
