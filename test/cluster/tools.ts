import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';

export interface ClusterAccess {
  port: number;
  caFile: string;
  token: string;
}

/** Runs a program, and gives what it printed. It does not block, since the sandbox lives in this process. */
export async function run(program: string, args: readonly string[], env: Record<string, string> = {}, input = '') {
  const running = promisify(execFile)(program, args, {
    cwd: join(import.meta.dirname, '../..'),
    env: { ...process.env, ...env },
    timeout: 300_000,
  });
  running.child.stdin?.on('error', () => undefined).end(input);
  return (await running).stdout;
}

export function kubeconfigText({ port, caFile, token }: ClusterAccess, namespace: string) {
  return JSON.stringify({
    clusters: [{ name: 'test', cluster: { server: `https://127.0.0.1:${port}`, 'certificate-authority': caFile } }],
    users: [{ name: 'test', user: { token } }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test', namespace } }],
    'current-context': 'test',
  });
}
