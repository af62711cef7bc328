import { randomUUID } from 'node:crypto';
import { renameSync } from 'node:fs';
import { mkdir, open, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isSameVersion, versionOf, type Version } from './version.ts';

/** Has `write` make a draft, and puts that in the file's place in one step, if the file is still the `expected` one. */
export async function replaceFile(
  path: string,
  expected: Version,
  write: (draft: string) => Promise<void>,
): Promise<void> {
  const draft = join(dirname(path), `.meshops-${randomUUID()}`);
  try {
    await mkdir(dirname(path), { recursive: true });
    await write(draft);
    const written = await open(draft, 'r+');
    try {
      if (expected) await written.chmod(Number(expected.mode));
      await written.sync();
    } finally {
      await written.close();
    }
    // Nothing is awaited between the look and the rename, so that no other run of this worker can come between them.
    if (!isSameVersion(expected, versionOf(path)))
      throw new Error('it changed during the run, and was left as it is. Run it again');
    renameSync(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}
