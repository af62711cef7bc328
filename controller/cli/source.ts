import type { Source } from '../sources/source.ts';
import { GIT_ONLY, type SourceOptions } from './options.ts';

export async function openSource(options: SourceOptions): Promise<Source> {
  const { git: url, file } = options;
  if (url === undefined) {
    const stray = Object.entries(GIT_ONLY).find(([name]) => name in options);
    if (stray) throw new Error(`${stray[1][0].replace(/ .*/, '')} goes with --git`);
    return (await import('../sources/directory.ts')).directorySource(file);
  }
  return (await import('../sources/git.ts')).gitSource({
    ...options,
    url,
    token: process.env.MESHOPS_GIT_TOKEN || undefined,
    username: options.gitUsername,
    sshKey: options.gitSshKey,
    knownHosts: options.gitKnownHosts,
    cacheDir: options.gitCache,
  });
}
