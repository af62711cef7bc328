import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { dirname, join, relative, sep } from 'node:path';

/** The real path of a file, which need not exist yet, inside the files directory. No link can lead out of it. */
export async function confined(filesDir: string | undefined, file: string): Promise<string> {
  if (filesDir === undefined) throw new Error(`${file}: files can be used only with --files-dir`);
  const root = await realpath(filesDir);
  const wanted = join(root, file);
  let existing = wanted;
  while (!existsSync(existing)) existing = dirname(existing);
  const real = join(await realpath(existing), relative(existing, wanted));
  if (relative(root, real).split(sep)[0] === '..') throw new Error(`${file} leads out of --files-dir`);
  return real;
}
