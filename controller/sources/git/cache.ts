import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { digest } from '../../support/digest.ts';
import { type Git, gitAt, GitFailure, GitStopped } from './run.ts';

export interface Cache {
  /** Runs work in the bare repository, and once more in a new one if git fails there. One call at a time. */
  use<T>(work: (git: Git) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

const ABANDONED_MS = 60 * 60_000;

export function gitCache(url: string, cacheDir: string | undefined, closing: AbortSignal): Cache {
  let temporary: string | undefined;

  async function home(): Promise<string> {
    if (cacheDir !== undefined) {
      await mkdir(cacheDir, { recursive: true, mode: 0o700 });
      return resolve(cacheDir);
    }
    // A cleaner of temporary files may have been by.
    if (temporary === undefined || !existsSync(temporary)) temporary = await mkdtemp(join(tmpdir(), 'meshops-git-'));
    return temporary;
  }

  /** The old repository stays until the new one has proved itself, so an outage does not empty the cache. */
  async function rebuild<T>(repository: string, work: (git: Git) => Promise<T>): Promise<T> {
    await Promise.allSettled([sweep(repository)]);
    const fresh = await mkdtemp(`${repository}.new-`);
    try {
      const git = gitAt(fresh, closing);
      await git(['init', '--bare', '--object-format=sha1']);
      const working = work(git);
      const isSound = await working.then(
        () => true,
        (error: unknown) => !(error instanceof GitFailure || error instanceof GitStopped),
      );
      if (isSound) await replace(repository, fresh);
      return await working;
    } finally {
      await remove(fresh);
    }
  }

  return {
    async use(work) {
      const repository = join(await home(), `${digest(url, 16)}.git`);
      try {
        if (existsSync(repository)) return await work(gitAt(repository, closing));
      } catch (error) {
        if (!(error instanceof GitFailure)) throw error;
      }
      return rebuild(repository, work);
    },
    async close() {
      if (temporary !== undefined) await remove(temporary);
    },
  };
}

/** Any step can lose to another process that shares the cache. The winner's repository is as good. */
async function replace(repository: string, fresh: string): Promise<void> {
  const old = `${repository}.old-${randomUUID()}`;
  await Promise.allSettled([rename(repository, old)]);
  await Promise.allSettled([rename(fresh, repository), remove(old)]);
}

/** Removes what a process left beside the repository when it was killed during a rebuild. */
async function sweep(repository: string): Promise<void> {
  const folder = dirname(repository);
  for (const name of await readdir(folder)) {
    const path = join(folder, name);
    if (path.startsWith(`${repository}.`) && Date.now() - (await stat(path)).mtimeMs > ABANDONED_MS) await remove(path);
  }
}

function remove(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true, maxRetries: 3 });
}
