import { request } from 'undici';
import { expect, it } from 'vitest';
import { directory, meshops, startController } from '../support/cli.ts';
import { eventually } from '../support/mesh.ts';
import { appliedShop, site, TOKEN } from './site.ts';

const GUARDED = [
  '/',
  '/page/main.js',
  '/status',
  '/api/fleet',
  '/api/meshes/main',
  '/api/meshes/main/runs',
  '/api/meshes/main/lineage',
];
const OPEN = ['/healthz', '/readyz', '/metrics'];
const basic = (password: string) => ({
  authorization: `Basic ${Buffer.from(`anyone:${password}`).toString('base64')}`,
});

/** The different statuses that some paths answer with. */
async function statuses(url: string, paths: readonly string[], headers: Record<string, string> = {}, method = 'GET') {
  const replies = await Promise.all(paths.map((path) => request(url + path, { headers, method })));
  await Promise.all(replies.map(({ body }) => body.dump()));
  return [...new Set(replies.map(({ statusCode }) => statusCode))];
}

async function running(settings: Parameters<typeof site>[1]) {
  const { url, controller } = await site((await appliedShop()).shop.yaml([]), settings);
  await controller.passes(1);
  return url;
}

it('on loopback it is open, but only under a loopback name, and only for reading', async () => {
  const url = await running({});
  expect(await statuses(url, GUARDED)).toEqual([200]);
  expect(await statuses(url, GUARDED, { host: 'localhost:8000' })).toEqual([200]);
  expect(await statuses(url, GUARDED, { host: '127.0.0.1.example' })).toEqual([404]);
  expect(await statuses(url, OPEN, { host: 'meshops.example' })).toEqual([200]);
  expect(await statuses(url, GUARDED, {}, 'POST')).toEqual([404]);
  expect(await statuses(url, ['/page/..%2Fcli%2Fmain.js', '/page/tsconfig.json', '/page/absent.js'])).toEqual([404]);
  expect((await fetch(url)).headers.get('content-security-policy')).toMatch(/^default-src 'none';(?!.*unsafe)/);
});

it('beyond loopback it is off while no token is set', async () => {
  const url = await running({ host: '0.0.0.0' });
  expect(await statuses(url, GUARDED)).toEqual([404]);
  expect(await statuses(url, GUARDED, basic(''))).toEqual([404]);
  expect(await statuses(url, OPEN)).toEqual([200]);
});

it.each(['0.0.0.0', '127.0.0.1'])('on %s a token that is set is needed, and is not taken from a URL', async (host) => {
  const url = await running({ host, pageToken: TOKEN });
  for (const headers of [{}, basic(''), basic(TOKEN.slice(0, -1)), basic(`${TOKEN}x`), { authorization: 'Bearer' }])
    expect(await statuses(url, GUARDED, headers)).toEqual([401]);
  expect(await statuses(url, [`/api/fleet?token=${encodeURIComponent(TOKEN)}`])).toEqual([401]);
  expect(await statuses(url, GUARDED, basic(TOKEN))).toEqual([200]);
  expect(await statuses(url, OPEN)).toEqual([200]);
});

it('the controller takes the token from its environment, logs it nowhere, and refuses a short one', async () => {
  const { path } = directory({ 'all.yaml': (await appliedShop()).shop.yaml([]) });
  const token = '0123456789abcdef';
  const args = ['-f', path, '--log-level', 'debug'];
  const short = meshops(['controller', '--listen', '127.0.0.1:0', ...args], { env: { MESHOPS_PAGE_TOKEN: 'hunter2' } });
  const { url, stop } = await startController(args, { env: { MESHOPS_PAGE_TOKEN: token } });
  expect(await statuses(url, GUARDED)).toEqual([401]);
  await eventually(async () =>
    expect(await statuses(url, GUARDED, { authorization: `Bearer ${token}` })).toEqual([200]),
  );
  expect(JSON.stringify(await stop())).not.toContain(token);
  expect(await short).toMatchObject({ code: 1, stderr: expect.stringContaining('at least 16 characters') as unknown });
});
