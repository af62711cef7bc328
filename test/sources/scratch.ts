import { mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { spawnSync } from 'node:child_process';
import { onTestFinished } from 'vitest';
import type { ManifestSource, Revision } from '../../controller/sources/source.ts';

export type Files = Record<string, string | Uint8Array | { link: string }>;

/** A folder that is removed after the test. */
export function scratch(files: Files = {}): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'meshops-test-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return write(folder, files);
}

/** Links are renamed into place, as Kubernetes and git-sync do it. */
export function write(folder: string, files: Files): string {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    if (typeof content === 'object' && 'link' in content) {
      symlinkSync(content.link, join(dirname(path), '..next'));
      renameSync(join(dirname(path), '..next'), path);
    } else writeFileSync(path, content);
  }
  return folder;
}

export function closing<T extends ManifestSource>(source: T): T {
  onTestFinished(() => source.close());
  return source;
}

/** Text by path, which is given from `folder` if there is one. */
export function texts({ files }: Revision, folder?: string): Record<string, string> {
  return Object.fromEntries(
    files.map(({ path, bytes }) => [folder ? relative(folder, path) : path, Buffer.from(bytes).toString()]),
  );
}

export function installed(program: string): boolean {
  return spawnSync('sh', ['-c', 'command -v "$0"', program]).status === 0;
}
