import { chmodSync, existsSync, readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, it, vi } from 'vitest';
import { directorySource } from '../../controller/sources/directory.ts';
import { gitSource } from '../../controller/sources/git.ts';
import { MAX_FILE_BYTES } from '../../controller/sources/limits.ts';
import { gitServer } from './http-server.ts';
import { isolateGit, open, repository, userConfig } from './repository.ts';
import { type Files, scratch, texts, write } from './scratch.ts';

isolateGit();

describe('a ref', () => {
  it('is the default branch, a branch, a tag or a commit', async () => {
    const { url, git, commit } = repository();
    const first = commit({ 'a.yaml': '1' });
    git('tag', 'light');
    git('tag', '--annotate', '--message=v1', 'v1');
    const middle = commit({ 'a.yaml': '2' });
    const last = commit({ 'a.yaml': '3' });
    git('branch', 'old/main', first);
    const idAt = async (ref?: string) => (await open({ url, ref }).read()).id;
    for (const ref of [undefined, 'main', 'refs/heads/main']) expect(await idAt(ref)).toBe(last);
    for (const ref of ['light', 'v1', 'old/main']) expect(await idAt(ref)).toBe(first);
    for (const ref of [middle, middle.toUpperCase(), middle.slice(0, 8)]) expect(await idAt(ref)).toBe(middle);
  });

  it('is an error when it is absent, or both a branch and a tag', async () => {
    const { url, git, commit } = repository();
    await expect(open({ url }).read()).rejects.toThrow('no default branch');
    const id = commit({});
    git('tag', 'main');
    await expect(open({ url, ref: 'mian' }).read()).rejects.toThrow('no branch or tag "mian"');
    await expect(open({ url, ref: 'abcdef12' }).read()).rejects.toThrow('names no commit');
    await expect(open({ url, ref: 'main' }).read()).rejects.toThrow('Use refs/heads/main or refs/tags/main');
    expect((await open({ url, ref: 'refs/tags/main' }).read()).id).toBe(id);
  });

  it('can be an old commit on a server that serves only tips', async () => {
    const { url, commit } = repository();
    const ref = commit({ 'a.yaml': '1' });
    commit({ 'a.yaml': '2' });
    const server = await gitServer(url, { old: true });
    expect(texts(await open({ url: server.url, ref }).read())).toEqual({ 'a.yaml': '1' });
  });

  it.each(['--upload-pack=true', 'a:b', 'main^', 'a b', '*', 'a\nb', ''])('cannot be %j', (ref) => {
    expect(() => gitSource({ url: '.', ref })).toThrow('cannot be the name');
  });
});

describe('a URL', () => {
  it('can be a relative path or a file URL', async () => {
    const { url, commit } = repository();
    const id = commit({});
    for (const form of [relative('.', url), pathToFileURL(url).href]) {
      expect((await open({ url: form }).read()).id).toBe(id);
    }
  });

  it.each(['git@example.com:org/repo.git', 'ssh://git@example.com:2222/repo.git'])('can be %s', (url) => {
    expect(gitSource({ url, ref: 'v1', path: 'mesh' }).name).toBe(`${url}#v1 (mesh)`);
  });

  it.each(['', '--upload-pack=true', 'ext::true', 'ext::true a/b', 'fd::0', 'ssh://-V/x', 'host:-x', 'ftp://host/x'])(
    'cannot be %j',
    (url) => expect(() => gitSource({ url })).toThrow('The git URL must be'),
  );
});

describe('the files of a commit', () => {
  function source(files: Files, path?: string) {
    const { url, commit } = repository();
    commit(files);
    return open({ url, path });
  }

  it('are those that a checkout gives, named from the root of the repository', async () => {
    const { url, commit } = repository();
    commit({
      'other.yaml': '',
      'mesh/.meshopsignore': 'skipped/',
      'mesh/skipped/a.yaml': '',
      'mesh/.shared/b.yaml': 'b',
      'mesh/b.yaml': { link: '.shared/b.yaml' },
      'mesh/deep/naïve "c".JSON': 'c',
      'mesh/empty.yml': '',
      'mesh/again': { link: 'deep' },
    });
    const expected = { 'mesh/b.yaml': 'b', 'mesh/deep/naïve "c".JSON': 'c', 'mesh/empty.yml': '' };
    expect(texts(await directorySource(join(url, 'mesh')).read(), url)).toEqual(expected);
    for (const path of ['mesh', './mesh/', '/mesh']) expect(texts(await open({ url, path }).read())).toEqual(expected);
    expect(texts(await open({ url, path: 'mesh/b.yaml' }).read())).toEqual({ 'mesh/b.yaml': 'b' });
  });

  it('keep their bytes', async () => {
    const bytes = Buffer.from('\uFEFFa: 1\r\n', 'utf16le');
    expect((await source({ 'a.yaml': bytes }).read()).files).toEqual([{ path: 'a.yaml', bytes }]);
  });

  it.each<[string, Files, string]>([
    ['the path is absent', { 'a.yaml': '' }, 'mesh does not exist'],
    ['a link leaves the path', { 'a.yaml': '', 'mesh/a.yaml': { link: '../a.yaml' } }, 'leads out'],
    ['a link leaves the repository', { 'mesh/a.yaml': { link: '../../../a.yaml' } }, 'leads out'],
    ['a link is absolute', { 'mesh/b.yaml': '', 'mesh/a.yaml': { link: '/mesh/b.yaml' } }, 'leads out'],
    ['the path is a link out', { mesh: { link: '..' } }, 'mesh does not exist'],
    ['one is in Git LFS', { 'mesh/a.json': 'version https://git-lfs.github.com/spec/v1\n' }, 'a.json is stored in'],
    ['one is too large', { 'mesh/a.json': Buffer.alloc(MAX_FILE_BYTES + 1) }, 'a.json passes the limit of 10 MiB'],
  ])('are refused when %s', async (_, files, message) => {
    await expect(source(files, 'mesh').read()).rejects.toThrow(message);
  });

  it('are refused when a submodule is under the path, or the path is in one', async () => {
    const { url, git, commit } = repository();
    git('update-index', '--add', '--cacheinfo', `160000,${commit({ 'mesh/a.yaml': '' })},vendor`);
    git('commit', '--message=submodule');
    await expect(open({ url }).read()).rejects.toThrow('vendor is in a git submodule');
    await expect(open({ url, path: 'vendor/x' }).read()).rejects.toThrow('vendor/x is in a git submodule');
    expect((await open({ url, path: 'mesh' }).read()).files).toHaveLength(1);
  });

  it('cannot lie above the repository', () => {
    expect(() => gitSource({ url: '.', path: 'a/../..' })).toThrow('leads out of the repository');
  });

  it("are read without the user's hooks and filters, and apart from the repository of a calling hook", async () => {
    const reading = source({ '.gitattributes': '* filter=mark', 'a.yaml': '1' });
    const hooks = scratch();
    const other = scratch();
    write(hooks, { 'reference-transaction': `#!/bin/sh\ntouch ${hooks}/ran\n` });
    chmodSync(join(hooks, 'reference-transaction'), 0o755);
    userConfig(`[core]\nhooksPath = ${hooks}\n[filter "mark"]\nsmudge = touch ${hooks}/ran\n`);
    for (const name of ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_OBJECT_DIRECTORY']) vi.stubEnv(name, other);
    expect(texts(await reading.read())).toEqual({ 'a.yaml': '1' });
    expect(existsSync(join(hooks, 'ran'))).toBe(false);
    expect(readdirSync(other)).toEqual([]);
  });
});
