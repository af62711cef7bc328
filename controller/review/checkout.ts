import { realpath, stat } from 'node:fs/promises';
import { basename, dirname, posix } from 'node:path';
import { simpleGit } from 'simple-git';
import { MAX_EARLIER_COMMITS } from '../sources/git.ts';
import { readCommit } from '../sources/git/commit.ts';
import { gitAt } from '../sources/git/run.ts';
import type { Revision } from '../sources/source.ts';
import { messageOf } from '../support/redact.ts';

/**
 * The manifests at `path` as they were in a commit of the repository around it, and then in its first parents. It reads
 * git's objects, and leaves the work tree alone.
 */
export async function* revisionsInCheckout(path: string, ref: string): AsyncIterable<Revision> {
  const real = await realpath(path);
  const [folder, name] = (await stat(real)).isDirectory() ? [real, '.'] : [dirname(real), basename(real)];
  const found = await simpleGit(folder)
    .raw(['rev-parse', '--absolute-git-dir', '--show-prefix'])
    .catch((error: unknown) => {
      throw new Error(`--base needs ${path} to be in a git checkout: ${messageOf(error).trim()}`);
    });
  const [repository = '', prefix = ''] = found.split('\n');
  const inside = posix.join('.', prefix, name, '.');
  const git = gitAt(repository, new AbortController().signal);

  const commit = await git(['rev-parse', '--verify', '--end-of-options', `${ref}^{commit}`]).catch(() => {
    throw new Error(`--base ${ref}: the repository has no such commit. In a shallow clone, fetch it first`);
  });
  const line = await git(['rev-list', '--first-parent', `-${MAX_EARLIER_COMMITS + 1}`, String(commit).trim()]);
  for (const id of String(line).trim().split('\n')) {
    const exists = inside === '.' || (await git(['ls-tree', id, '--', inside])).length > 0;
    yield exists ? await readCommit(git, id, inside) : { id, files: [] };
  }
}
