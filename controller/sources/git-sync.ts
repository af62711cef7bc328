import { join } from 'node:path';
import { isHidden, isManifest } from './file-names.ts';
import type { Tree } from './tree.ts';

// Version 4 keeps its worktrees in a hidden folder. Earlier ones keep them in plain sight, two at a time during a swap.
const WORKTREE = /(^|\/)(\.worktrees\/[^/]+|rev-[^/]+|[0-9a-f]{40,64})\/?$/;

/** The name of the link to the current worktree, when the folder is git-sync's root and holds nothing else to read. */
export function gitSyncLink(tree: Tree, folder: string): string | undefined {
  let link: string | undefined;
  for (const name of tree.names(folder)) {
    if (isHidden(name)) continue;
    const entry = tree.entry(join(folder, name));
    if (entry.kind === 'folder' && WORKTREE.test(name)) continue;
    if (entry.kind === 'file' && !isManifest(name)) continue;
    if (entry.kind !== 'link' || !WORKTREE.test(entry.target)) return undefined;
    // Before it is renamed into place, the next link is here too.
    if (name === 'tmp-link') continue;
    if (link !== undefined) return undefined;
    link = name;
  }
  return link;
}
