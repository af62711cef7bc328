import { execFileSync } from 'node:child_process';
import { devNull } from 'node:os';
import { afterEach, beforeEach, vi } from 'vitest';
import { type GitOptions, gitSource } from '../../controller/sources/git.ts';
import { closing, type Files, scratch, write } from './scratch.ts';

/** Keeps the configuration of whoever runs the tests away from them. */
export function isolateGit(): void {
  beforeEach(() => {
    for (const name of Object.keys(process.env)) if (/^GIT_|_proxy$/i.test(name)) vi.stubEnv(name, undefined);
    vi.stubEnv('GIT_CONFIG_GLOBAL', devNull);
    vi.stubEnv('GIT_CONFIG_NOSYSTEM', '1');
  });
  afterEach(() => vi.unstubAllEnvs());
}

export function userConfig(text: string): void {
  vi.stubEnv('GIT_CONFIG_GLOBAL', `${scratch({ config: text })}/config`);
}

export function run(program: string, ...args: string[]): string {
  return execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe' }).trim();
}

export type Repository = ReturnType<typeof repository>;

export function repository() {
  const url = scratch();
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  const git = (...args: string[]) => run('git', '-C', url, ...identity, ...args);
  git('init', '--initial-branch=main');
  return {
    url,
    git,
    commit: (files: Files, ...flags: string[]): string => {
      write(url, files);
      git('add', '--all');
      git('commit', '--allow-empty', '--message=change', ...flags);
      return git('rev-parse', 'HEAD');
    },
    /** Drops what no ref leads to, as a server does in time. */
    forget: (): void => {
      git('reflog', 'expire', '--expire=now', '--all');
      git('gc', '--prune=now');
    },
  };
}

export function open(options: GitOptions) {
  return closing(gitSource(options));
}

export async function earlierIds(source: ReturnType<typeof gitSource>): Promise<string[]> {
  const ids = [];
  for await (const { id } of source.history.earlier()) ids.push(id);
  return ids;
}
