import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { describe, expect, it, vi } from 'vitest';
import { gitSource } from '../../controller/sources/git.ts';
import { gitServer, serve } from './http-server.ts';
import { isolateGit, open, repository, run, userConfig } from './repository.ts';
import { installed, scratch } from './scratch.ts';

isolateGit();

const TOKEN = 'dummy_0123456789abcdefghij';
const withLogin = (url: string, login: string) => url.replace('//', `//${login}@`);

async function served(login: string, tls?: { key: Buffer; cert: Buffer }) {
  const { url, commit } = repository();
  return { id: commit({ 'a.yaml': '1' }), url: (await gitServer(url, { login, tls })).url };
}

function everythingIn(folder: string): string {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name));
  return paths.map((path) => (statSync(path).isFile() ? readFileSync(path, 'latin1') : path)).join('\n');
}

describe('a token', () => {
  it.each([
    { login: `x-access-token:${TOKEN}`, token: `${TOKEN}\n` },
    { login: `deploy:${TOKEN}`, token: TOKEN, username: 'deploy' },
    { login: `deploy:${TOKEN}`, token: TOKEN, typed: 'deploy' },
    { login: `deploy:${TOKEN}/@`, typed: `deploy:${TOKEN}%2F%40` },
    { login: `${TOKEN}:`, typed: TOKEN },
  ])('logs in, and is in no argument, file or name: %j', async ({ login, typed, ...options }) => {
    const { id, url } = await served(login);
    const files = scratch();
    userConfig(`[trace2]\nnormalTarget = ${files}/commands\n[credential]\nhelper = store --file ${files}/stored\n`);
    const source = open({ url: typed ? withLogin(url, typed) : url, cacheDir: join(files, 'cache'), ...options });
    expect((await source.read()).id).toBe(id);
    expect(source.name).toBe(url);
    expect(everythingIn(files)).toContain('remote-http');
    for (const secret of [TOKEN, btoa(login)]) expect(everythingIn(files)).not.toContain(secret);
  });

  it.skipIf(!installed('openssl'))('goes over HTTPS, to a server whose certificate is trusted', async () => {
    const folder = scratch();
    const [key, cert] = [join(folder, 'key'), join(folder, 'cert')];
    const subject = ['-subj', '/CN=127.0.0.1', '-addext', 'subjectAltName=IP:127.0.0.1'];
    run('openssl', 'req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', cert, ...subject);
    const { id, url } = await served(`x-access-token:${TOKEN}`, { key: readFileSync(key), cert: readFileSync(cert) });
    await expect(open({ url, token: TOKEN }).read()).rejects.toThrow(/certificate/i);
    vi.stubEnv('GIT_SSL_CAINFO', cert);
    expect((await open({ url, token: TOKEN }).read()).id).toBe(id);
  });

  it.each(['wrong-token', undefined])('is asked for by an error, and never by a prompt: %s', async (token) => {
    const { url } = await served(`x-access-token:${TOKEN}`);
    const folder = scratch();
    userConfig(`[trace2]\nnormalTarget = ${folder}/commands\n[core]\naskPass = echo\n`);
    await expect(open({ url, token }).read()).rejects.toThrow('Check MESHOPS_GIT_TOKEN');
    expect(everythingIn(folder)).not.toMatch(/child_start.* echo /);
  });

  it('is in no error, even from a server that echoes it', async () => {
    const origin = await serve(({ headers: { authorization = '' } }, response) => {
      response.writeHead(500, { 'content-type': 'text/plain' }).end(`${authorization} ${atob(authorization.slice(6))}`);
    });
    const error: unknown = await open({ url: withLogin(`${origin}/repo.git`, `deploy:${TOKEN}`) })
      .read()
      .catch((thrown: unknown) => thrown);
    expect(inspect(error, { depth: null })).toContain('Basic *** deploy:***');
    expect(inspect(error, { depth: null })).not.toContain(TOKEN);
  });

  it.each([
    'https://deploy:hunter/2@example.com/repo.git',
    'https://deploy:1#hunter@example.com/repo.git',
    'https://hunter/2@example.com/repo.git',
    'https://example.com/repo.git?token=hunter',
    'https:/deploy:hunter@example.com/repo.git',
    'ssh://git:hunter@example.com/repo.git',
    'deploy:hunter@example.com:repo.git',
  ])('is not quoted from the malformed %s', (url) => {
    expect(() => gitSource({ url })).toThrow(/^(?!.*hunter).*git URL/);
  });

  it('goes to no other origin, by a redirect, a rewrite or a proxy', async () => {
    const seen: unknown[] = [];
    const other = await serve(({ headers }, response) => {
      seen.push(headers.authorization);
      response.writeHead(404).end();
    });
    const origin = await serve(({ url = '' }, response) => response.writeHead(302, { location: other + url }).end());
    const options = { url: `${origin}/repo.git`, token: TOKEN };
    vi.stubEnv('http_proxy', other);
    await expect(open(options).read()).rejects.toThrow('the server redirects');
    expect(seen).toEqual([]);
    userConfig(`[url "${other}"]\ninsteadOf = ${origin}\n`);
    await expect(open(options).read()).rejects.toThrow('not found');
    expect(seen).toEqual([undefined]);
  });

  it.each(['example.com', '127.0.0.1.example.com'])('is refused for plain http to %s', (host) => {
    expect(() => gitSource({ url: `http://${host}/repo.git`, token: TOKEN })).toThrow('unencrypted');
    expect(() => gitSource({ url: `http://deploy:${TOKEN}@${host}/repo.git` })).toThrow('unencrypted');
  });
});

it("without a token, the user's credential helper logs in", async () => {
  const { id, url } = await served('deploy:stored-password');
  const stored = ['another:password', 'deploy:stored-password'].map((login) => withLogin(new URL(url).origin, login));
  userConfig(`[credential]\nhelper = store --file ${scratch({ stored: `${stored.join('\n')}\n` })}/stored\n`);
  expect((await open({ url: withLogin(url, 'deploy'), token: '' }).read()).id).toBe(id);
});
