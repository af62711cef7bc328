import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { TLSSocket } from 'node:tls';
import { describe, expect, it, vi } from 'vitest';
import { privateAuthority } from '../network/certificates.ts';
import { behindProxy, listen, proxyServer } from '../network/proxy-server.ts';
import { serve } from '../sources/http-server.ts';
import { installed, scratch } from '../sources/scratch.ts';
import { start } from '../support/cli.ts';

/** An API server that keeps the credentials of each request, and answers none. */
async function apiServer() {
  const { caFile, tls } = privateAuthority();
  const seen: { authorization?: string; certificate?: unknown }[] = [];
  const keep = ({ headers, socket }: IncomingMessage) => {
    const certificate = socket instanceof TLSSocket && socket.authorized && socket.getPeerCertificate().subject.CN;
    seen.push({ authorization: headers.authorization, certificate });
  };
  const url = await serve(keep, { ...tls, ca: readFileSync(caFile), requestCert: true, rejectUnauthorized: false });

  /** Starts the built program with this kubeconfig, and gives the credentials that arrive. */
  function credentialsFrom(user: object, cluster: object = {}) {
    const config = JSON.stringify({
      clusters: [{ name: 'test', cluster: { server: url, 'certificate-authority': caFile, ...cluster } }],
      users: [{ name: 'test', user }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
      'current-context': 'test',
    });
    const env = { KUBECONFIG: join(scratch({ config }), 'config') };
    start(['controller', '--kubernetes', '--listen', '127.0.0.1:0'], { env });
    return vi.waitUntil(() => seen[0], 30_000);
  }
  return { url, tls, credentialsFrom };
}

/** A SOCKS 5 proxy to which every name means loopback. */
async function socksProxy() {
  async function relay(socket: Socket) {
    await once(socket, 'data');
    socket.write(Buffer.from([5, 0]));
    const [request] = (await once(socket, 'data')) as [Buffer];
    socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    const onward = connect(request.readUInt16BE(request.length - 2), '127.0.0.1').on('error', () => socket.destroy());
    socket.pipe(onward).pipe(socket);
  }
  return { url: `socks5h://127.0.0.1:${await listen(createServer((socket) => void relay(socket).catch(String)))}` };
}

const file = (text: string) => join(scratch({ file: text }), 'file');
const base64url = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64url');
const JWT = `${base64url({ alg: 'none' })}.${base64url({ exp: 2 ** 32 })}.signature`;

// The build copies only a part of the Kubernetes library, so these tests run what it has built.
describe.runIf(installed('openssl'))('--kubernetes signs in', { timeout: 40_000 }, () => {
  const provider = (name: string, config: object) => ({ 'auth-provider': { name, config } });
  const command = () => ({
    'cmd-path': 'cat',
    'cmd-args': file(JSON.stringify({ access: { token: JWT, expiry: '2999-01-01T00:00:00Z' } })),
    'token-key': '{.access.token}',
    'expiry-key': '{.access.expiry}',
  });

  it.each<[string, () => object]>([
    ['a token', () => ({ token: JWT })],
    ['a token file, as in a pod', () => provider('tokenFile', { tokenFile: file(JWT) })],
    ['a program', () => ({ exec: { command: 'cat', args: [file(JSON.stringify({ status: { token: JWT } }))] } })],
    ['the gcp provider', () => provider('gcp', command())],
    ['the azure provider', () => provider('azure', command())],
    ['the oidc provider', () => provider('oidc', { 'id-token': JWT })],
  ])('with %s', async (_, user) => {
    const { credentialsFrom } = await apiServer();
    expect(await credentialsFrom(user())).toEqual({ authorization: `Bearer ${JWT}`, certificate: false });
  });

  it('with a client certificate', async () => {
    const { tls, credentialsFrom } = await apiServer();
    const user = { 'client-certificate': file(String(tls.cert)), 'client-key-data': tls.key.toString('base64') };
    expect(await credentialsFrom(user)).toEqual({ certificate: 'server' });
  });

  it.each([
    ['an HTTP', () => proxyServer()],
    ['a SOCKS', socksProxy],
  ])('through %s proxy', async (_, startProxy) => {
    const { url, credentialsFrom } = await apiServer();
    const cluster = { server: behindProxy(url), 'proxy-url': (await startProxy()).url };
    expect(await credentialsFrom({ token: JWT }, cluster)).toMatchObject({ authorization: `Bearer ${JWT}` });
  });
});
