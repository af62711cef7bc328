import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { connectCluster } from '../../controller/kubernetes/api.ts';
import { proxyFor } from '../../controller/support/proxy.ts';
import { gitServer, serve } from '../sources/http-server.ts';
import { isolateGit, open, repository } from '../sources/repository.ts';
import { installed } from '../sources/scratch.ts';
import { directory, meshops, ROOT, start, startController } from '../support/cli.ts';
import { doc } from '../support/manifests.ts';
import { eventually } from '../support/mesh.ts';
import { databases, mapping } from '../worker/harness.ts';
import { privateAuthority } from './certificates.ts';
import { behindProxy, proxyServer, gateway } from './proxy-server.ts';

isolateGit();

const LOGIN = 'me:hunter2@/';
const withLogin = (url: string, password = 'hunter2%40%2F') => url.replace('//', `//me:${password}@`);

/** Applies and runs a Mapping on a worker, with every process reaching the hub at `urlOf`. Gives the target's rows. */
async function syncAt(urlOf: (hub: string) => Promise<string>, env: Record<string, string>) {
  const { mesh, project, shop, pairs } = await databases();
  shop.insert('a', [[1, 'k', 'v']]);
  const url = await urlOf(mesh.url);
  const { path } = directory({ 'all.yaml': project.yaml([doc('Mesh', 'main', { url }), mapping()]) });
  const worker = start(['worker', '--url', url], { env });
  await eventually(async () => {
    const names = (await mesh.list('/Beacon')).map(({ Name }) => Name);
    expect(names, worker.output.stderr).toContain('meshops-worker');
  });
  expect(await meshops(['apply', '-f', path], { env })).toMatchObject({ code: 0 });
  expect(await meshops(['run', 'Mapping/m', '-f', path], { env })).toMatchObject({ code: 0 });
  return pairs();
}

function planAt(url: string, env: Record<string, string>) {
  const { path } = directory({ 'all.yaml': JSON.stringify(doc('Project', 'shop')) });
  return meshops(['plan', '-f', path, '--url', url], { env }).then(({ stdout, stderr }) => stdout + stderr);
}

describe('the choice of a proxy', () => {
  it.each([
    ['http://hub.example', { HTTP_PROXY: 'http://a:1', HTTPS_PROXY: 'http://b:2' }, 'a:1'],
    ['https://hub.example', { HTTP_PROXY: 'http://a:1', HTTPS_PROXY: 'http://b:2' }, 'b:2'],
    ['http://hub.example', { HTTPS_PROXY: 'http://b:2' }, undefined],
    ['https://hub.example', { HTTPS_PROXY: 'http://b:2', https_proxy: 'http://c:3' }, 'c:3'],
    ['https://hub.example', { HTTPS_PROXY: ' proxy.example:3128 ', https_proxy: '' }, 'proxy.example:3128'],
    ['http://localhost:1', { HTTP_PROXY: 'http://a:1' }, undefined],
    ['http://127.0.0.2', { HTTP_PROXY: 'http://a:1' }, undefined],
    ['http://[::1]', { HTTP_PROXY: 'http://a:1' }, undefined],
  ])('for %s with %j is %s', (url, env, host) => {
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    expect(proxyFor(new URL(url))?.url.host).toBe(host);
  });

  it.each([
    ['*', 'hub.example', true],
    ['other.example, HUB.example', 'hub.example', true],
    ['example', 'hub.example', true],
    ['.example', 'hub.example', true],
    ['*.example', 'hub.example', true],
    ['b.example', 'hub.example', false],
    ['hub.example:443', 'hub.example', true],
    ['hub.example:443', 'hub.example:8443', false],
    ['192.0.2.0/25', '192.0.2.7', true],
    ['192.0.2.0/25', '192.0.2.200', false],
    ['192.0.2.0/99,x/y', '192.0.2.7', false],
    ['2.7', '192.0.2.7', false],
    ['2001:db8::1', '[2001:db8::1]', true],
    ['[2001:db8::1]:443', '[2001:db8::1]', true],
    ['2001:db8::/32', '[2001:db8::1]', true],
  ])('NO_PROXY=%s covers %s: %s', (list, host, isCovered) => {
    vi.stubEnv('HTTPS_PROXY', 'http://proxy.example');
    vi.stubEnv('NO_PROXY', list);
    expect(proxyFor(new URL(`https://${host}`)) === undefined).toBe(isCovered);
  });

  it.each(['socks5://proxy.example', 'http://me:hunter2/x@proxy.example', 'http://me:12#hunter2@proxy.example'])(
    'refuses %s, and does not quote it',
    (address) => {
      vi.stubEnv('HTTPS_PROXY', address);
      expect(() => proxyFor(new URL('https://hub.example'))).toThrow(/^HTTPS_PROXY must be (?!.*hunter2)/);
    },
  );
});

describe('HTTP_PROXY', () => {
  it("carries requests to a hub, and the worker's WebSocket", async () => {
    const proxy = await proxyServer({ login: LOGIN });
    expect(await syncAt(async (hub) => behindProxy(await gateway(hub)), { HTTP_PROXY: withLogin(proxy.url) })).toEqual([
      ['k', 'v'],
    ]);
    expect(proxy.seen.filter((line) => line.startsWith('CONNECT'))).toHaveLength(1);
  });

  it('is named when it refuses, and its password is not', async () => {
    const proxy = await proxyServer({ login: LOGIN });
    const said = await planAt('http://service.test', { HTTP_PROXY: withLogin(proxy.url, 'hunter3') });
    expect(said).toMatch(/through the proxy localhost:\d+: .*407/);
    expect(said).not.toContain('hunter3');
  });

  it('is named beside an error that may be its own', async () => {
    const HTTP_PROXY = await serve((_request, response) => response.writeHead(503).end('Unknown host'));
    expect(await planAt('http://service.test', { HTTP_PROXY })).toMatch(
      /HTTP 503 through the proxy 127.*: Unknown host/,
    );
  });

  it('carries git, but not to loopback', async () => {
    const [proxy, repo] = [await proxyServer(), repository()];
    const id = repo.commit({ 'a.yaml': '' });
    const { url } = await gitServer(repo.url);
    vi.stubEnv('HTTP_PROXY', proxy.url);
    expect((await open({ url: behindProxy(url) }).read()).id).toBe(id);
    proxy.seen.length = 0;
    vi.stubEnv('http_proxy', proxy.url);
    expect((await open({ url }).read()).id).toBe(id);
    expect(proxy.seen).toEqual([]);
  });

  it("leaves dev's sandbox alone", async () => {
    const proxy = await proxyServer();
    const env = { HTTP_PROXY: proxy.url, HTTPS_PROXY: proxy.url };
    const { output } = start(['dev', '-f', 'manifests'], { cwd: ROOT, env });
    await eventually(() => expect(output.stdout).toContain('Watching'));
    expect(proxy.seen).toEqual([]);
  });
});

describe.runIf(installed('openssl'))('with a private certificate authority', () => {
  it('a hub is refused until NODE_EXTRA_CA_CERTS names it', async () => {
    const { caFile, tls } = privateAuthority();
    const url = await serve((_request, response) => response.end(), tls);
    expect(await planAt(url, {})).toContain('set NODE_EXTRA_CA_CERTS');
    expect(await syncAt((hub) => gateway(hub, tls), { NODE_EXTRA_CA_CERTS: caFile })).toEqual([['k', 'v']]);
  });

  it.each(['http', 'https'])(
    "an %s HTTPS_PROXY carries requests to a hub, and the worker's WebSocket",
    async (scheme) => {
      const { caFile, tls } = privateAuthority();
      const proxy = await proxyServer({ login: LOGIN, tls: scheme === 'https' ? tls : undefined });
      const env = { HTTPS_PROXY: withLogin(proxy.url), NODE_EXTRA_CA_CERTS: caFile };
      expect(await syncAt(async (hub) => behindProxy(await gateway(hub, tls)), env)).toEqual([['k', 'v']]);
    },
  );

  it('a certificate for another name is refused through a proxy too', async () => {
    const { caFile, tls } = privateAuthority('DNS:localhost');
    const url = behindProxy(await serve((_request, response) => response.end(), tls));
    const env = { HTTPS_PROXY: (await proxyServer()).url, NODE_EXTRA_CA_CERTS: caFile };
    expect(await planAt(url, env)).toContain('does not match');
  });

  it('HTTPS_PROXY carries git, notifications and commit statuses', async () => {
    const { caFile, tls } = privateAuthority();
    const [proxy, repo] = [await proxyServer(), repository()];
    const id = repo.commit({ 'all.yaml': 'kind: Batch' });
    const git = behindProxy((await gitServer(repo.url, { tls })).url);
    const paths: unknown[] = [];
    const receiver = behindProxy(await serve(({ url }, response) => response.end(String(paths.push(url))), tls));
    await startController(['--git', git, '--commit-status', 'github', '--commit-status-api', `${receiver}/repo`], {
      env: {
        HTTPS_PROXY: proxy.url,
        NODE_EXTRA_CA_CERTS: caFile,
        GIT_SSL_CAINFO: caFile,
        MESHOPS_NOTIFY_URL: `${receiver}/hook`,
        MESHOPS_STATUS_TOKEN: 'forge-token',
      },
    });
    await eventually(() => expect(paths.toSorted()).toEqual(['/hook', `/repo/statuses/${id}`]));
  });

  it("HTTPS_PROXY carries requests to a kubeconfig's cluster, and not those of a pod to its own", async () => {
    const { caFile, tls } = privateAuthority();
    vi.stubEnv('HTTPS_PROXY', (await proxyServer()).url);
    const server = behindProxy(await serve((_request, response) => response.end('"ok"'), tls));
    const [outside, pod] = [new KubeConfig(), new KubeConfig()];
    outside.loadFromClusterAndUser({ name: 'test', server, caFile, skipTLSVerify: false }, { name: 'test' });
    const call = { method: 'GET', path: '/', signal: new AbortController().signal } as const;
    expect(await connectCluster('ops', outside).json(call, z.string())).toBe('ok');

    vi.stubEnv('KUBERNETES_SERVICE_HOST', 'service.test');
    vi.stubEnv('KUBERNETES_SERVICE_PORT', '443');
    pod.loadFromCluster(directory().path);
    connectCluster('ops', pod);
    expect(pod.getCurrentCluster()).toMatchObject({ server: 'https://service.test:443', proxyUrl: undefined });
  });
});
