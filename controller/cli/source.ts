import type { Api } from '../kubernetes/api.ts';
import type { OnRead } from '../kubernetes/source.ts';
import type { ManifestSource } from '../sources/source.ts';
import { GIT_ONLY, type SourceOptions } from './options.ts';

export interface ClusterOptions {
  kubernetes?: boolean;
  namespace?: string;
}

/** The client library is large, so only a command that talks to a cluster loads it. */
export async function openCluster({ namespace }: ClusterOptions): Promise<Api> {
  return (await import('../kubernetes/api.ts')).connectCluster(namespace);
}

export async function openSource(options: SourceOptions & ClusterOptions, onRead?: OnRead): Promise<ManifestSource> {
  const { git: url, file } = options;
  if (url === undefined) {
    const stray = Object.entries(GIT_ONLY).find(([name]) => name in options);
    if (stray) throw new Error(`${stray[1][0].replace(/ .*/, '')} goes with --git`);
    if (options.kubernetes)
      return (await import('../kubernetes/source.ts')).kubernetesSource(await openCluster(options), onRead);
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
