import { execFileSync } from 'node:child_process';
import { chmodSync, renameSync, truncateSync } from 'node:fs';
import { join, relative } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { directorySource } from '../../controller/sources/directory.ts';
import { fileBudget, MAX_FILE_BYTES, MAX_FILES } from '../../controller/sources/limits.ts';
import { type Files, installed, scratch, texts, write } from './scratch.ts';

const read = (path: string) => directorySource(path).read();

async function names(files: Files, path = '.'): Promise<string[]> {
  const folder = scratch(files);
  return Object.keys(texts(await read(join(folder, path)), folder));
}

describe('the files of a directory', () => {
  it('are the YAML and JSON files at any depth, sorted, less hidden ones and node_modules', async () => {
    const skipped = { 'notes.md': '', '.a.yaml': '', '.github/ci.yml': '', 'x/node_modules/p/package.json': '' };
    const found = await names({ 'z.yaml': '', 'a/b/c.YML': '', 'a.Json': '', 'd.yaml/e.yaml': '', ...skipped });
    expect(found).toEqual(['a.Json', 'a/b/c.YML', 'd.yaml/e.yaml', 'z.yaml']);
  });

  it('leave out what .meshopsignore matches', async () => {
    const rules = '\uFEFFcharts/\r\n# comment\r\n*.json\r\n!keep.json\r\n/top.yaml\r\n';
    const files = { 'charts/a.yaml': '', 'a.json': '', 'keep.json': '', 'top.yaml': '', 'x/top.yaml': '' };
    expect(await names({ '.meshopsignore': rules, ...files })).toEqual(['keep.json', 'x/top.yaml']);
  });

  it('can be one file, named from the working directory', async () => {
    const file = join(scratch({ 'a.yaml': 'one', 'b.yaml': 'two' }), 'a.yaml');
    expect(texts(await read(file))).toEqual({ [relative('.', file)]: 'one' });
  });

  it('have an id that depends on names and contents, and not on the place', async () => {
    const idOf = async (files: Files) => (await read(scratch(files))).id;
    const id = await idOf({ 'a.yaml': '1', 'b.yaml': '2' });
    expect(await idOf({ 'a.yaml': '1', 'b.yaml': '2', 'notes.md': '' })).toBe(id);
    expect(await idOf({ 'a.yaml': '12', 'b.yaml': '' })).not.toBe(id);
    expect(await idOf({ 'a.yaml': '1', 'c.yaml': '2' })).not.toBe(id);
  });

  it('are read afresh after an edit that keeps the size', async () => {
    const folder = scratch({ 'a.yaml': '1' });
    const source = directorySource(folder);
    await source.read();
    write(folder, { 'a.yaml': '2' });
    expect(texts(await source.read(), folder)).toEqual({ 'a.yaml': '2' });
  });
});

describe('what cannot be read', () => {
  it('is an error while the directory is away, and not an empty revision', async () => {
    const folder = scratch({ 'src/a.yaml': '' });
    const source = directorySource(join(folder, 'src'));
    const before = await source.read();
    renameSync(join(folder, 'src'), join(folder, 'away'));
    await expect(source.read()).rejects.toThrow(/src does not exist/);
    renameSync(join(folder, 'away'), join(folder, 'src'));
    expect(await source.read()).toEqual(before);
  });

  it.skipIf(process.getuid?.() === 0).each(['sub', 'sub/a.yaml'])('is an error when %s is forbidden', async (name) => {
    const folder = scratch({ 'sub/a.yaml': '' });
    chmodSync(join(folder, name), 0);
    onTestFinished(() => chmodSync(join(folder, name), 0o700));
    await expect(read(folder)).rejects.toThrow(/permission denied.*sub/);
  });

  it.skipIf(!installed('mkfifo')).each(['pipe.yaml', '.meshopsignore'])('does not hang on a FIFO %s', async (name) => {
    const folder = scratch();
    execFileSync('mkfifo', [join(folder, 'unrelated')]);
    expect((await read(folder)).files).toEqual([]);
    execFileSync('mkfifo', [join(folder, name)]);
    await expect(read(folder)).rejects.toThrow(`${name} is not a regular file`);
    await expect(read(join(folder, name))).rejects.toThrow(`${name} is not a regular file`);
  });
});

describe('links', () => {
  it('are followed inside the source, and give each file once, under its own name', async () => {
    const links = { 'a.yaml': { link: 'real/b.yaml' }, alias: { link: 'real' }, 'real/up': { link: '..' } };
    const hidden = { '.shared/c.yaml': '', shared: { link: '.shared' } };
    expect(await names({ 'real/b.yaml': '', ...links, ...hidden })).toEqual(['real/b.yaml', 'shared/c.yaml']);
  });

  it.each<[string, Files]>([
    ['a file', { 'src/out.yaml': { link: '../outside/a.yaml' } }],
    ['a folder', { 'src/out': { link: '../outside' } }],
    ['a folder whose name starts alike', { 'src2/a.yaml': '', 'src/out': { link: '../src2' } }],
    ['another link', { 'src/.hop': { link: '../outside' }, 'src/out.yaml': { link: '.hop/a.yaml' } }],
    ['a mount', { 'src/..data': { link: '../outside' } }],
    ['a worktree', { 'rev-1/a.yaml': '', 'src/current': { link: '../rev-1' } }],
    ['the ignore file', { 'src/.meshopsignore': { link: '../outside/a.yaml' } }],
  ])('cannot lead out by way of %s', async (_, files) => {
    await expect(names({ 'outside/a.yaml': '', ...files }, 'src')).rejects.toThrow('leads out of the source');
  });

  it('may lead out when ignored, or to a file that is no manifest', async () => {
    const links = { 'src/LICENSE': { link: '../LICENSE' }, 'src/result': { link: '..' } };
    expect(await names({ LICENSE: '', 'src/.meshopsignore': 'result', ...links }, 'src')).toEqual([]);
  });

  it('are an error when broken or circular', async () => {
    await expect(names({ 'a.yaml': { link: 'gone.yaml' } })).rejects.toThrow(/a\.yaml .*link to nothing/);
    await expect(names({ a: { link: 'b' }, b: { link: 'a' } })).rejects.toThrow('circle');
  });
});

describe('limits', () => {
  function sized(sizes: number[]): string {
    const folder = scratch(Object.fromEntries(sizes.map((_, n) => [`${n + 10}.yaml`, ''])));
    sizes.forEach((size, n) => truncateSync(join(folder, `${n + 10}.yaml`), size));
    return folder;
  }

  it('refuse a large file', async () => {
    await expect(read(sized([MAX_FILE_BYTES, MAX_FILE_BYTES + 1]))).rejects.toThrow(/11\.yaml .* 10 MiB/);
  });

  it('refuse a large total', async () => {
    await expect(read(sized(Array<number>(21).fill(MAX_FILE_BYTES)))).rejects.toThrow(/30\.yaml .* 200 MiB/);
  });

  it('refuse too many files', () => {
    const admit = fileBudget();
    for (let n = 0; n < MAX_FILES; n++) admit('a.yaml', 1);
    expect(() => admit('last.yaml', 1)).toThrow(/last\.yaml .* 50,000 files/);
  });
});
