import type { RequestListener } from 'node:http';
import { createServer } from 'node:net';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { z } from 'zod';
import { connectCluster } from '../../controller/kubernetes/api.ts';
import { Http } from '../../controller/mesh/http.ts';
import { openWebSocket } from '../../controller/mesh/web-socket.ts';
import { gitAt } from '../../controller/sources/git/run.ts';
import { serve } from '../sources/http-server.ts';
import { scratch } from '../sources/scratch.ts';
import { listen } from './proxy-server.ts';

const timeoutMs = 300;
const LATE = 'the reply was not complete after 0.3 s';

afterEach(() => vi.unstubAllEnvs());

const dripBody: RequestListener = (_request, response) => {
  const timer = setInterval(() => response.write(' '), 20);
  response.on('close', () => clearInterval(timer));
};

async function dripHeaders() {
  const server = createServer((socket) => {
    socket.resume().write('HTTP/1.1 200 OK\r\nx-slow: ');
    const timer = setInterval(() => socket.write('x'), 20);
    socket.on('close', () => clearInterval(timer));
  });
  return `http://127.0.0.1:${await listen(server)}`;
}

const silent = async () => `http://127.0.0.1:${await listen(createServer())}`;

const STALLS: [string, () => Promise<string>][] = [
  ['says nothing', silent],
  ['drips its headers', dripHeaders],
  ['drips its body', () => serve(dripBody)],
];

function client() {
  const http = new Http();
  onTestFinished(() => http.close());
  return http;
}

describe.each(STALLS)('a server that %s', (_name, start) => {
  it('fails a request', async () => {
    const url = await start();
    await expect(client().send({ method: 'GET', url, timeoutMs })).rejects.toThrow(`no answer from ${url}: ${LATE}`);
  });

  it('fails a request to Kubernetes', async () => {
    const config = new KubeConfig();
    config.loadFromClusterAndUser({ name: 'test', server: await start(), skipTLSVerify: true }, { name: 'test' });
    const call = { method: 'GET', path: '/', signal: new AbortController().signal, timeoutMs } as const;
    await expect(connectCluster('ops', config).json(call, z.unknown())).rejects.toThrow(LATE);
  });

  it('stops git', async () => {
    const git = gitAt(scratch(), new AbortController().signal);
    await expect(git(['ls-remote', await start()], { limitMs: timeoutMs })).rejects.toThrow('more than 0.3 s');
  });
});

it('a TLS handshake that never ends fails a request', async () => {
  const url = (await silent()).replace('http', 'https');
  await expect(client().send({ method: 'GET', url, timeoutMs })).rejects.toThrow(LATE);
});

it('a proxy that never opens its tunnel fails a request and a WebSocket', async () => {
  vi.stubEnv('https_proxy', await dripHeaders());
  const url = 'https://service.test/';
  await expect(client().send({ method: 'GET', url, timeoutMs })).rejects.toThrow(LATE);
  const socket = openWebSocket(url, { handshakeTimeout: timeoutMs });
  expect(String(await new Promise((resolve) => socket.on('error', resolve)))).toContain(LATE);
});

it("a kubeconfig's credential program that does not answer fails a request", async () => {
  const config = new KubeConfig();
  const exec = { command: process.execPath, args: ['--eval', 'setTimeout(() => {}, 3000)'] };
  config.loadFromClusterAndUser({ name: 'test', server: await silent(), skipTLSVerify: true }, { name: 'test', exec });
  const call = { method: 'GET', path: '/', signal: new AbortController().signal, timeoutMs } as const;
  await expect(connectCluster('ops', config).json(call, z.unknown())).rejects.toThrow(LATE);
});

it('a long reply earns time as it comes', async () => {
  const bulk = Buffer.alloc(20 * 2 ** 20);
  const url = await serve((_request, response) => {
    response.write(bulk);
    setTimeout(() => response.end('.'), 2500);
  });
  expect((await client().send({ method: 'GET', url, timeoutMs: 2000 })).bytes).toHaveLength(bulk.length + 1);
});

it('requests that wait behind a silent server fail unsent, and later ones are sent', async () => {
  const server = { requests: 0, isBack: false };
  const url = await serve((_request, response) => {
    server.requests++;
    if (server.isBack) response.end('ok');
  });
  const http = client();
  const calls = Array.from({ length: 100 }, () => http.send({ method: 'GET', url, timeoutMs }));
  expect(new Set((await Promise.allSettled(calls)).map(({ status }) => status))).toEqual(new Set(['rejected']));
  expect(server.requests).toBeLessThanOrEqual(16);
  server.isBack = true;
  expect((await http.send({ method: 'GET', url })).text).toBe('ok');
});
