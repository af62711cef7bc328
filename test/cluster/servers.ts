import { spawn, type ChildProcess } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, request } from 'undici';
import type { TestProject } from 'vitest/node';
import { kubeconfigText, run, type ClusterAccess } from './tools.ts';

declare module 'vitest' {
  interface ProvidedContext {
    cluster: ClusterAccess;
  }
}

const START_LIMIT_MS = 600_000;
const TRIES = 3;

/** Starts etcd and kube-apiserver on loopback, with the CRDs, once for all the cluster tests. */
export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  for (let attempt = 1; ; attempt++) {
    const directory = mkdtempSync(join(tmpdir(), 'meshops-cluster-'));
    const children: ChildProcess[] = [];
    const kill = () => children.forEach((child) => child.kill('SIGKILL'));
    const stop = async () => {
      const ended = children.filter(isRunning).map((child) => once(child, 'exit'));
      kill();
      await Promise.all(ended);
      rmSync(directory, { recursive: true, force: true });
    };
    process.once('exit', kill);
    try {
      project.provide('cluster', await start(directory, children));
      return stop;
    } catch (error) {
      await stop();
      // Another program can take a port between its being found free and its being used.
      if (attempt === TRIES) throw error;
    }
  }
}

async function start(directory: string, children: ChildProcess[]): Promise<ClusterAccess> {
  const [client, peer, port = 0] = await freePorts(3);
  const [etcd, peers] = [`http://127.0.0.1:${String(client)}`, `http://127.0.0.1:${String(peer)}`];
  const [log, key, tokens] = [join(directory, 'log'), join(directory, 'accounts.key'), join(directory, 'tokens.csv')];
  const access = { port, caFile: join(directory, 'apiserver.crt'), token: randomUUID() };
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  writeFileSync(key, privateKey.export({ type: 'sec1', format: 'pem' }));
  writeFileSync(tokens, `${access.token},admin,admin,system:masters\n`);

  const output = openSync(log, 'a');
  async function launch(program: string, flags: Record<string, string | number>): Promise<void> {
    const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
    const env = { ...process.env, ETCD_UNSUPPORTED_ARCH: process.arch };
    const child = spawn(program, args, { env, stdio: ['ignore', output, output] });
    await once(child, 'spawn').catch((cause: unknown) => {
      throw new Error(`${program} must be on the PATH. See docs/kubernetes.md`, { cause });
    });
    children.push(child);
  }
  await launch('etcd', {
    'data-dir': join(directory, 'etcd'),
    'listen-client-urls': etcd,
    'advertise-client-urls': etcd,
    'listen-peer-urls': peers,
    'initial-advertise-peer-urls': peers,
    'initial-cluster': `default=${peers}`,
  });
  await launch('kube-apiserver', {
    'etcd-servers': etcd,
    'cert-dir': directory,
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    'endpoint-reconciler-type': 'none',
    'secure-port': port,
    'service-cluster-ip-range': '10.0.0.0/24',
    'token-auth-file': tokens,
    'authorization-mode': 'RBAC',
    'service-account-issuer': `https://127.0.0.1:${port}`,
    'service-account-key-file': key,
    'service-account-signing-key-file': key,
  });

  const deadline = Date.now() + START_LIMIT_MS;
  while (!(await isReady(access).catch(() => false))) {
    if (Date.now() > deadline || !children.every(isRunning))
      throw new Error(`the API server did not start:\n${readFileSync(log, 'utf8').slice(-4000)}`);
    await sleep(500);
  }
  await installCrds(directory, access);
  return access;
}

/** The chart brings them, once. A starved server can run out of its own time on the largest, and then it is asked again. */
async function installCrds(directory: string, access: ClusterAccess): Promise<void> {
  const env = { KUBECONFIG: join(directory, 'kubeconfig'), HOME: directory };
  writeFileSync(env.KUBECONFIG, kubeconfigText(access, 'default'), { mode: 0o600 });
  for (let attempt = 1; ; attempt++) {
    try {
      await run('helm', ['upgrade', '--install', 'first', 'charts/meshops'], env);
      return;
    } catch (error) {
      if (attempt === TRIES) throw error;
    }
  }
}

async function isReady({ port, caFile, token }: ClusterAccess): Promise<boolean> {
  const { statusCode, body } = await request(`https://127.0.0.1:${port}/readyz`, {
    dispatcher: new Agent({ connect: { ca: readFileSync(caFile) } }),
    headers: { authorization: `Bearer ${token}` },
    signal: AbortSignal.timeout(30_000),
    reset: true,
  });
  await body.dump();
  return statusCode === 200;
}

async function freePorts(amount: number): Promise<number[]> {
  const servers = Array.from({ length: amount }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

function isRunning(child: ChildProcess): boolean {
  return child.exitCode === null && child.signalCode === null;
}
