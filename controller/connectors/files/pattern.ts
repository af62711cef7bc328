import { matchesPattern } from '../../support/patterns.ts';

/** As a whole part of a path, it stands for any number of folders. */
export const ANY_FOLDERS = '**';
/** Drafts, such as our own and those of Spark's tasks, and the lock files of Excel. */
const HIDDEN = /^(\.|~\$|_temporary$)/;

/** One part of a path. A hidden name matches only a part that begins as it does. */
export function matchesName(part: string, name: string): boolean {
  return (!HIDDEN.test(name) || HIDDEN.test(part)) && matchesPattern(part, name);
}

export function matchesPath(pattern: string, file: string): boolean {
  const names = file.split('/');
  /** How many of the names the parts so far can have taken. */
  let reached = new Set([0]);
  for (const part of pattern.split('/')) {
    const next = new Set(part === ANY_FOLDERS ? reached : []);
    for (const [index, name] of names.entries()) {
      if ((part === ANY_FOLDERS ? next : reached).has(index) && matchesName(part, name)) next.add(index + 1);
    }
    reached = next;
  }
  return reached.has(names.length);
}
