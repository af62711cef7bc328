import { appendFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, vi } from 'vitest';
import { directorySource } from '../../controller/sources/directory.ts';
import { messageOf } from '../../controller/support/redact.ts';
import { closing, type Files, scratch, texts, write } from './scratch.ts';

const remove = (...path: string[]) => rmSync(join(...path), { recursive: true, force: true });

function contents(version: number, prefix = ''): Record<string, string> {
  const text = String(version);
  return { [`${prefix}a.yaml`]: text, [`${prefix}sub/b.yaml`]: text };
}

/** Publishes a version as the real tool does: write it beside the old one, swap the link, delete the old one. */
function layout(link: string, folderOf: (version: number) => string, extras: Files = {}, inside = '') {
  return (root: string, version: number): void => {
    const files = { ...contents(version), '.meshopsignore': 'skipped.yaml', 'skipped.yaml': '' };
    write(join(root, folderOf(version), inside), files);
    write(root, { [link]: { link: folderOf(version) }, ...(version === 1 ? extras : {}) });
    remove(root, folderOf(version - 1));
  };
}

const keys = ['a.yaml', 'sub', 'skipped.yaml', '.meshopsignore'].map(
  (key) => [key, { link: `..data/${key}` }] as const,
);
const configMap = layout('..data', (n) => `..2024_01_0${n}`, Object.fromEntries(keys));
const worktree = (n: number) => `.worktrees/${String(n).repeat(40)}`;
const gitSync = layout('current', worktree, { '.git/HEAD': '' });

/** Follows a source as the controller does: it reads only when it is woken. */
async function follower(path: string, folder = path) {
  const source = closing(directorySource(path));
  const state = { wakes: 0, seen: undefined as unknown };
  await source.watch?.(() => {
    state.wakes++;
    void source
      .read()
      .then((revision) => texts(revision, folder), messageOf)
      .then((seen) => (state.seen = seen));
  });
  async function sees(expected: unknown): Promise<void> {
    await vi.waitFor(() => expect(state.seen).toEqual(expected), 15_000);
    // Or a late wake-up for this change would hide that the next one is missed.
    await sleep(150);
  }
  return { source, state, sees };
}

describe.each([
  { name: 'a ConfigMap', publish: configMap, path: '.', at: '.' },
  { name: "git-sync's link", publish: gitSync, path: 'current', at: 'current' },
  { name: "git-sync's root", publish: gitSync, path: '.', at: 'current' },
  { name: "an older git-sync's root", publish: layout('current', (n) => `rev-${n}`), path: '.', at: 'current' },
  {
    name: "a folder below git-sync's link",
    publish: layout('current', worktree, {}, 'mesh'),
    path: 'current/mesh',
    at: 'current/mesh',
  },
])('$name', ({ publish, path, at }) => {
  it('gives each file once, and one revision when it is swapped during a read', async () => {
    const root = scratch();
    publish(root, 1);
    const source = directorySource(join(root, path));
    expect(texts(await source.read(), join(root, at))).toEqual(contents(1));
    // A read yields between its steps, so each round swaps at a later point of it.
    for (let version = 2; version < 10; version++) {
      const reading = source.read();
      for (let step = 2; step < version; step++) await Promise.resolve();
      publish(root, version);
      expect([contents(version - 1), contents(version)]).toContainEqual(texts(await reading, join(root, at)));
    }
  });

  it('is watched through swap after swap', async () => {
    const root = scratch();
    publish(root, 1);
    const { sees } = await follower(join(root, path), join(root, at));
    for (const version of [2, 3, 4]) {
      publish(root, version);
      await sees(contents(version));
    }
  });
});

describe('in the middle of an update', () => {
  it('a ConfigMap gives its new keys, though their links lag behind', async () => {
    const root = scratch({ '..2/new.yaml': '2', '..data': { link: '..2' }, 'old.yaml': { link: '..data/old.yaml' } });
    expect(texts(await directorySource(root).read(), root)).toEqual({ 'new.yaml': '2' });
  });

  it("git-sync's root gives the linked worktree alone", async () => {
    const links = { current: { link: 'rev-1' }, 'tmp-link': { link: 'rev-2' } };
    const root = scratch({ ...contents(1, 'rev-1/'), ...contents(2, 'rev-2/'), ...links });
    expect(texts(await directorySource(root).read(), root)).toEqual(contents(1, 'current/'));
  });

  it('a plain directory is read again', async () => {
    const root = scratch({ '.meshopsignore': '', ...contents(1) });
    const reading = directorySource(root).read();
    write(root, { ...contents(22), 'c.yaml': '22' });
    expect(texts(await reading, root)).toEqual({ ...contents(22), 'c.yaml': '22' });
  });
});

it('a directory that only resembles git-sync keeps all its files', async () => {
  const root = scratch({ 'a.yaml': '', 'rev-1/b.yaml': '', latest: { link: 'rev-1' } });
  expect(texts(await directorySource(root).read(), root)).toEqual({ 'a.yaml': '', 'rev-1/b.yaml': '' });
});

describe('watching', () => {
  it('notices edits, atomic saves, new folders, ignore rules and removals', async () => {
    const root = scratch({ 'a.yaml': '1' });
    const { sees } = await follower(root);
    write(root, { 'a.yaml': '2' });
    await sees({ 'a.yaml': '2' });
    renameSync(join(write(root, { '.a.tmp': '3' }), '.a.tmp'), join(root, 'a.yaml'));
    await sees({ 'a.yaml': '3' });
    for (const text of ['1', '2']) {
      write(root, { 'x/y/b.yaml': text });
      await sees({ 'a.yaml': '3', 'x/y/b.yaml': text });
    }
    write(root, { '.meshopsignore': 'x/' });
    await sees({ 'a.yaml': '3' });
    remove(root, 'a.yaml');
    await sees({});
    write(root, { '.meshopsignore': '' });
    await sees({ 'x/y/b.yaml': '2' });
    write(root, { 'x/y/b.yaml': '3' });
    await sees({ 'x/y/b.yaml': '3' });
  });

  it('notices the last of many quick edits', async () => {
    const root = scratch({ 'a.yaml': '' });
    const { sees } = await follower(root);
    for (let n = 10; n <= 20; n++) await sleep(n * 2, write(root, { 'a.yaml': String(n) }));
    await sees({ 'a.yaml': '20' });
  });

  it('follows one file through atomic saves', async () => {
    const root = scratch({ 'a.yaml': '1' });
    const { sees } = await follower(join(root, 'a.yaml'), root);
    for (const text of ['2', '3']) {
      renameSync(join(write(root, { next: text }), 'next'), join(root, 'a.yaml'));
      await sees({ 'a.yaml': text });
    }
  });

  it('follows a link to a hidden file', async () => {
    const root = scratch({ '.shared/a.yaml': '1', 'a.yaml': { link: '.shared/a.yaml' } });
    const { sees } = await follower(root);
    write(root, { '.shared/a.yaml': '2' });
    await sees({ 'a.yaml': '2' });
  });

  it.each(['current', '..data'])('notices a swap of %s that leaves the old folder in place', async (link) => {
    const root = scratch({ ...contents(1, '.1/'), ...contents(2, '.2/'), [link]: { link: '.1' } });
    const { sees } = await follower(link === 'current' ? join(root, link) : root);
    for (const version of [2, 1, 2]) {
      write(root, { [link]: { link: `.${version}` } });
      await sees(contents(version));
    }
  });

  it('follows a directory that comes late, goes, and is replaced', async () => {
    const root = scratch();
    const path = join(root, 'deep/src');
    const { sees } = await follower(path);
    write(path, contents(1));
    await sees(contents(1));
    remove(path);
    await sees(expect.stringContaining('does not exist'));
    write(path, contents(2));
    await sees(contents(2));
    renameSync(path, join(root, 'old'));
    renameSync(write(join(root, 'new'), contents(3)), path);
    await sees(contents(3));
    remove(path);
    write(path, contents(4));
    await sees(contents(4));
    write(path, { 'sub/b.yaml': '5' });
    await sees({ ...contents(4), 'sub/b.yaml': '5' });
  });

  it('sleeps through what is no manifest, and after close', async () => {
    const quiet = { 'run.log': '', '.git/a.json': '', 'node_modules/a.json': '', 'out/a.json': '' };
    const root = scratch({ '.meshopsignore': 'out/', ...quiet });
    const { source, state } = await follower(root);
    for (const name of [...Object.keys(quiet), 'new.log']) appendFileSync(join(root, name), 'more');
    await sleep(200);
    await source.close();
    write(root, { 'a.yaml': '' });
    await sleep(200);
    expect(state.wakes).toBe(0);
  });
});
