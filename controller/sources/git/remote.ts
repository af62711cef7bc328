import { type Git, GitFailure, type Settings } from './run.ts';

export interface Remote extends Settings {
  url: string;
}

const FETCH_LIMIT_MS = 10 * 60_000;
const KEPT_COMMITS = 200;

/** What `git check-ref-format` refuses, and a leading dash. */
const BAD_REF = /^$|^[-/]|[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/\/|[/.]$/u;

export function isFullId(text: string): boolean {
  return /^[0-9a-f]{40}$/i.test(text);
}

export function checkRef(ref: string): string {
  if (BAD_REF.test(ref)) throw new Error(`${JSON.stringify(ref)} cannot be the name of a branch, tag or commit`);
  return ref;
}

/** The id that a ref stands for now: that of a commit or a tag, and short if the ref is a short id. */
export async function resolveRef(git: Git, remote: Remote, ref: string): Promise<string> {
  if (isFullId(ref)) return ref.toLowerCase();
  const names = ref === 'HEAD' || ref.startsWith('refs/') ? [ref] : [`refs/heads/${ref}`, `refs/tags/${ref}`];
  // Patterns are matched on this side. Only the flags spare the server from listing every pull request.
  const flags = names.every((name) => /^refs\/(heads|tags)\//.test(name)) ? ['--heads', '--tags'] : [];
  const listed = rows(await git(['ls-remote', ...flags, '--', remote.url, ...names], remote));
  const [id, second] = listed.flatMap(([id, name = '']) => (names.includes(name) ? [id] : []));
  if (second) throw new Error(`"${ref}" is both a branch and a tag. Use ${names.join(' or ')}.`);
  if (id) return id;
  if (/^[0-9a-f]{7,}$/i.test(ref)) return ref.toLowerCase();
  throw new Error(ref === 'HEAD' ? 'there is no default branch. Use --ref.' : `there is no branch or tag "${ref}"`);
}

/** The commit behind an id, fetched without its history unless the cache has it. */
export async function obtain(git: Git, remote: Remote, id: string): Promise<string> {
  const peel = async (): Promise<string | undefined> => {
    const found = String(await git(['cat-file', '--batch-check'], { input: `${id}^{commit}\n` }));
    return /^(\w+) commit /.exec(found)?.[1];
  };
  const cached = await peel();
  if (cached) return cached;
  await (isFullId(id) ? fetchCommit(git, remote, id, 1) : fetchEverything(git, remote));
  const commit = await peel();
  if (!commit) throw new GitFailure(`${id} names no commit, or more than one`);
  return commit;
}

/** First parents only, newest first: the commits of a merged branch were never the head of this one. */
export async function ancestors(git: Git, remote: Remote, commit: string, most: number): Promise<string[]> {
  const list = async (): Promise<string[]> =>
    rows(await git(['rev-list', '--first-parent', '--skip=1', `--max-count=${most}`, commit])).flat();
  const cached = await list();
  const oldest = String(await git(['cat-file', 'commit', cached.at(-1) ?? commit]));
  if (cached.length === most || !/^tree \w+\nparent /.test(oldest)) return cached;
  await fetchCommit(git, remote, commit, most + 1);
  return list();
}

// Fetching by id into a ref of that name makes a force-push or a moved tag no special case, and keeps what they orphan.
async function fetchCommit(git: Git, remote: Remote, id: string, depth: number): Promise<void> {
  try {
    await fetch(git, remote, [`--depth=${depth}`], [`+${id}:refs/kept/${id}`]);
  } catch (error) {
    const isOldServer = error instanceof GitFailure && /unadvertised object|not support shallow/.test(error.message);
    if (!isOldServer) throw error;
    await fetchEverything(git, remote);
  }
  const kept = rows(await git(['for-each-ref', '--sort=-creatordate', '--format=%(refname)', 'refs/kept'])).flat();
  const stale = kept.slice(KEPT_COMMITS).map((name) => `delete ${name}\n`);
  if (stale.length > 0) await git(['update-ref', '--stdin'], { input: stale.join('') });
}

async function fetchEverything(git: Git, remote: Remote): Promise<void> {
  const isShallow = String(await git(['rev-parse', '--is-shallow-repository'])).trim() === 'true';
  const refspecs = ['+refs/heads/*:refs/all/heads/*', '+refs/tags/*:refs/all/tags/*'];
  await fetch(git, remote, ['--prune', ...(isShallow ? ['--unshallow'] : [])], refspecs);
}

async function fetch(git: Git, remote: Remote, flags: string[], refspecs: string[]): Promise<void> {
  const args = ['fetch', '--no-tags', '--no-recurse-submodules', ...flags, '--', remote.url, ...refspecs];
  await git(args, { ...remote, limitMs: FETCH_LIMIT_MS });
}

function rows(output: Buffer): string[][] {
  return (String(output).match(/.+/g) ?? []).map((line) => line.split('\t'));
}
