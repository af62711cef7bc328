import { basename, join, posix } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { DATA_LINK, IGNORE_FILE, isHidden, isManifest } from './file-names.ts';
import { gitSyncLink } from './git-sync.ts';
import { fileBudget } from './limits.ts';
import { type Destination, follow, isWithin, type LocatedFile, type Tree } from './tree.ts';

export interface SelectedFile extends LocatedFile {
  /** From the root of the source. */
  relative: string;
}

const UNREADABLE = {
  missing: 'does not exist, or is a link to nothing',
  loop: 'is a link that leads round in a circle',
  special: 'is not a regular file',
  submodule: 'is in a git submodule, and those are not read',
};

/** The manifest files at a real path or a link to one, each once, sorted. `shown` is how the user knows that path. */
export async function selectFiles(tree: Tree, start: string, shown: string): Promise<SelectedFile[]> {
  const { real, entry } = follow(tree, start, start);
  if (entry.kind === 'file') {
    fileBudget()(shown, entry.size);
    return [{ path: shown, relative: basename(start), real }];
  }
  if (entry.kind !== 'folder') throw new Error(`${shown} ${UNREADABLE[entry.kind]}`);

  const link = gitSyncLink(tree, real);
  if (link === undefined) return selectUnder({ tree, root: real, shown });
  const worktree = follow(tree, real, link);
  const linkShown = posix.join(shown, link);
  assertReadable(worktree, real, linkShown);
  return selectFiles(tree, worktree.real, linkShown);
}

interface Scope {
  tree: Tree;
  root: string;
  shown: string;
}

async function selectUnder(scope: Scope): Promise<SelectedFile[]> {
  const { tree, root, shown } = scope;
  const rules = await ignoreRules(scope);
  const admit = fileBudget();
  const selected: SelectedFile[] = [];
  const seen = new Set([root]);
  const links: { relative: string; folder: string; target: string }[] = [];

  function visit(relative: string, destination: Destination): void {
    const { real, entry } = destination;
    const isLeaf = entry.kind === 'file' || entry.kind === 'special';
    if (seen.has(real) || (isLeaf && !isManifest(relative))) return;
    if (relative !== '' && rules.ignores(isLeaf ? relative : `${relative}/`)) return;
    const path = posix.join(shown, relative);
    assertReadable(destination, root, path);
    seen.add(real);
    if (entry.kind === 'file') {
      admit(path, entry.size);
      selected.push({ path, relative, real });
    } else enter(relative, real);
  }

  function enter(prefix: string, folder: string): void {
    const names = tree.names(folder);
    // A ConfigMap's links for its keys come and go some time after the swap, so the keys are read from where they point.
    const isMount = names.includes(DATA_LINK);
    if (isMount) visit(prefix, follow(tree, folder, DATA_LINK));
    for (const name of names) {
      if (isHidden(name)) continue;
      const relative = prefix === '' ? name : `${prefix}/${name}`;
      const real = join(folder, name);
      const entry = tree.entry(real);
      if (entry.kind !== 'link') visit(relative, { real, entry });
      else if (!(isMount && entry.target.startsWith(`${DATA_LINK}/`))) {
        links.push({ relative, folder, target: entry.target });
      }
    }
  }

  enter('', root);
  // Links go last, so that a file with two names keeps its own. The list grows while linked folders are entered.
  for (const { relative, folder, target } of links) visit(relative, follow(tree, folder, target));
  return selected.sort((a, b) => (a.path < b.path ? -1 : 1));
}

async function ignoreRules({ tree, root, shown }: Scope): Promise<Ignore> {
  const rules = ignore({ ignorecase: false });
  const folder = tree.names(root).includes(DATA_LINK) ? follow(tree, root, DATA_LINK).real : root;
  if (tree.entry(join(folder, IGNORE_FILE)).kind === 'missing') return rules;

  const path = posix.join(shown, IGNORE_FILE);
  const destination = follow(tree, folder, IGNORE_FILE);
  assertReadable(destination, root, path);
  if (destination.entry.kind !== 'file') throw new Error(`${path} ${UNREADABLE.special}`);
  fileBudget()(path, destination.entry.size);
  const [file] = await tree.read([{ path, real: destination.real }]);
  return rules.add(new TextDecoder().decode(file?.bytes));
}

function assertReadable({ real, entry }: Destination, root: string, path: string): void {
  if (!isWithin(root, real)) {
    throw new Error(`${path} is a link that leads out of the source. Replace it, or list it in ${IGNORE_FILE}.`);
  }
  if (entry.kind !== 'file' && entry.kind !== 'folder') throw new Error(`${path} ${UNREADABLE[entry.kind]}`);
}
