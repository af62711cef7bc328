import { once } from 'node:events';
import { existsSync, readdirSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { describe, expect, it, vi } from 'vitest';
import { MAX_EARLIER_COMMITS } from '../../controller/sources/git.ts';
import { gitAt } from '../../controller/sources/git/run.ts';
import { gitServer, serve } from './http-server.ts';
import { earlierIds, isolateGit, open, repository, run } from './repository.ts';
import { scratch, texts, write } from './scratch.ts';

isolateGit();

const onlyChild = (folder: string) => join(folder, readdirSync(folder).join());

describe('following a repository', () => {
  it('survives a force-push, a rewind and a moved tag', async () => {
    const { url, git, commit } = repository();
    const first = commit({ 'a.yaml': '1' });
    git('tag', '--annotate', '--message=v1', 'live');
    const second = commit({ 'a.yaml': '2' });
    const [branch, tag] = [open({ url, ref: 'main' }), open({ url, ref: 'live' })];
    const ids = async () => [(await branch.read()).id, (await tag.read()).id];
    expect(await ids()).toEqual([second, first]);
    const amended = commit({ 'a.yaml': '3' }, '--amend');
    git('tag', '--force', '--annotate', '--message=v2', 'live');
    expect(await ids()).toEqual([amended, amended]);
    git('reset', '--hard', first);
    expect(await ids()).toEqual([first, amended]);
  });

  it('fetches one commit, and nothing while the ref stands still', async () => {
    const { url, commit } = repository();
    for (const text of ['1', '2', '3']) commit({ 'a.yaml': text });
    const cacheDir = scratch();
    const source = open({ url, cacheDir });
    const revision = await source.read();
    expect(run('git', `--git-dir=${onlyChild(cacheDir)}`, 'rev-list', '--count', '--all')).toBe('1');
    rmSync(onlyChild(cacheDir), { recursive: true });
    expect(await source.read()).toBe(revision);
    expect(readdirSync(cacheDir)).toEqual([]);
  });

  it.each([/./, /upload-pack$/])('rejects while %s fails, keeps its cache, and then goes on', async (failing) => {
    const { url, commit } = repository();
    const first = commit({ 'a.yaml': '1' });
    const server = await gitServer(url, { old: true });
    const options = { url: server.url, cacheDir: scratch() };
    const source = open(options);
    await source.read();
    const second = commit({ 'a.yaml': '2' });
    server.failing = failing;
    await expect(source.read()).rejects.toThrow(/Cannot read http.*503/);
    expect(texts(await open(options).history.recall(first))).toEqual({ 'a.yaml': '1' });
    server.failing = undefined;
    expect((await source.read()).id).toBe(second);
  });

  it('rejects while a local repository is away', async () => {
    const { url, commit } = repository();
    commit({});
    const source = open({ url });
    await source.read();
    renameSync(join(url, '.git'), join(url, 'away'));
    await expect(source.read()).rejects.toThrow('does not appear to be a git repository');
  });
});

describe('the cache', () => {
  function overwrite(path: string, content: string | Buffer): void {
    rmSync(path, { recursive: true });
    writeFileSync(path, content);
  }

  const damage: Record<string, (cache: string, blob: string) => unknown> = {
    'a broken config': (cache) => write(cache, { config: '[[[' }),
    'a stale lock': (cache) => write(cache, { 'shallow.lock': '' }),
    'a file in its place': (cache) => overwrite(cache, ''),
    'a lost blob': (_, blob) => rmSync(blob),
    'an altered blob': (_, blob) => overwrite(blob, deflateSync('blob 1\u00009')),
    'garbage in every file': (cache) => {
      for (const name of readdirSync(cache, { recursive: true, encoding: 'utf8' })) {
        if (statSync(join(cache, name)).isFile()) overwrite(join(cache, name), 'garbage');
      }
    },
  };

  it.each(Object.entries(damage))('heals from %s', async (_, harm) => {
    const { url, git, commit } = repository();
    commit({ 'a.yaml': '1' });
    const options = { url, cacheDir: scratch() };
    const running = open(options);
    await running.read();
    const cache = onlyChild(options.cacheDir);
    const blob = join(cache, 'objects', git('rev-parse', 'HEAD:a.yaml').replace(/^../, '$&/'));
    harm(cache, blob);
    expect(texts(await open(options).read())).toEqual({ 'a.yaml': '1' });
    harm(cache, blob);
    commit({ 'b.yaml': '2' });
    expect(texts(await running.read())).toEqual({ 'a.yaml': '1', 'b.yaml': '2' });
    expect(onlyChild(options.cacheDir)).toBe(cache);
  });

  it('drops what a killed process left behind', async () => {
    const { url, commit } = repository();
    commit({});
    const options = { url, cacheDir: scratch() };
    await open(options).read();
    const cache = onlyChild(options.cacheDir);
    renameSync(cache, `${cache}.new-killed`);
    utimesSync(`${cache}.new-killed`, 0, 0);
    await open(options).read();
    expect(onlyChild(options.cacheDir)).toBe(cache);
  });

  it('can be shared by sources that read at once', async () => {
    const { url, commit } = repository();
    const cacheDir = scratch();
    const sources = [1, 2, 3, 4].map(() => open({ url, cacheDir }));
    for (const text of ['1', '2', '3']) {
      const id = commit({ 'a.yaml': text });
      for (const revision of await Promise.all(sources.map((source) => source.read()))) expect(revision.id).toBe(id);
    }
  });

  it('is private by default, comes back when it is cleaned away, and goes on close', async () => {
    const { url, commit } = repository();
    commit({});
    const temporary = scratch();
    vi.stubEnv('TMPDIR', temporary);
    const source = open({ url });
    await source.read();
    rmSync(onlyChild(temporary), { recursive: true });
    commit({});
    await source.read();
    expect(statSync(onlyChild(temporary)).mode & 0o777).toBe(0o700);
    await source.close();
    expect(readdirSync(temporary)).toEqual([]);
    await expect(source.read()).rejects.toThrow('closed');
  });
});

describe('history', () => {
  it('lists first parents, newest first, less those that cannot be read', async () => {
    const { url, git, commit } = repository();
    commit({ 'no-path-yet.yaml': '' });
    const first = commit({ 'mesh/a.yaml': '1' });
    git('switch', '--create', 'side');
    commit({ 'mesh/b.yaml': '' });
    git('switch', 'main');
    const second = commit({ 'mesh/a.yaml': '2' });
    git('merge', '--no-edit', 'side');
    const source = open({ url, path: 'mesh' });
    await source.read();
    commit({});
    expect(await earlierIds(source)).toEqual([second, first]);
  });

  it('is bounded, and needs no read first', async () => {
    const { url, commit } = repository();
    const ids = Array.from({ length: MAX_EARLIER_COMMITS + 3 }, () => commit({}));
    expect(await earlierIds(open({ url }))).toEqual(ids.reverse().slice(1, MAX_EARLIER_COMMITS + 1));
  });

  it('recalls an orphaned commit for as long as the server or the cache has it', async () => {
    const { url, commit, forget } = repository();
    const orphan = commit({ 'a.yaml': '1' });
    const options = { url, cacheDir: scratch() };
    await open(options).read();
    commit({ 'a.yaml': '2' }, '--amend');
    await open(options).read();
    expect(texts(await open({ url }).history.recall(orphan))).toEqual({ 'a.yaml': '1' });
    forget();
    await expect(open({ url }).history.recall(orphan)).rejects.toThrow(orphan);
    await expect(open(options).history.recall('1'.repeat(40))).rejects.toThrow('Cannot read');
    expect(texts(await open(options).history.recall(orphan))).toEqual({ 'a.yaml': '1' });
  });

  it('recalls nothing but full commit ids', async () => {
    await expect(open({ url: scratch() }).history.recall('--all')).rejects.toThrow('is not a commit id');
  });
});

describe('a server that never answers', () => {
  it('is left on close', async () => {
    let socket: Socket | undefined;
    const source = open({ url: await serve((request) => (socket = request.socket)) });
    const rejected = expect(source.read()).rejects.toThrow('the source is closed');
    const hungUp = once(await vi.waitUntil(() => socket, 30_000), 'close');
    await source.close();
    await rejected;
    if (existsSync(`/proc/self/task/${process.pid}/children`)) await hungUp;
  }, 40_000);

  it('is left at the time limit', async () => {
    const url = await serve(() => undefined);
    const git = gitAt(devNull, new AbortController().signal);
    await expect(git(['ls-remote', url], { limitMs: 200 })).rejects.toThrow('took more than 0.2 s');
  });
});
