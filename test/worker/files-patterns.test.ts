import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { directory } from '../support/cli.ts';
import { expectDone, expectRefused } from './driver-harness.ts';
import { amongFiles, contentsOf } from './files-harness.ts';

const TWO = { 'in/a.csv': 'id,v\n1,a\n', 'in/b.csv': 'id,v\n2,b\n' };

it('reads the files that match in the order of their names, and their columns by name', async () => {
  const { read } = amongFiles({
    'in/b.csv': 'Title\n\nV;ID\nb;2\n',
    'in/a.csv': 'id,v\n1,a\n',
    'in/2024/05/c.csv': 'v,id\nc,3\n',
    'in/.draft.csv': 'x',
    'in/~$a.csv': 'x',
    'in/a.csv.part': 'x',
  });
  expect(await read('in/*.csv')).toEqual([
    ['id', 'v'],
    ['1', 'a'],
    ['b', '2'],
  ]);
  const named = await read('in/**/?.csv', { fileNameColumn: 'from' });
  expect(named.map((row) => row.at(-1))).toEqual(['from', 'in/2024/05/c.csv', 'in/a.csv', 'in/b.csv']);
});

it('refuses a file that lacks a column in use, unless that is optional', async () => {
  const { sync, text } = amongFiles({ ...TWO, 'in/c.csv': 'ID\n3\n' });
  expectRefused(await sync('in/*.csv', 'out.csv'), 'in/c.csv has no column "v", which in/a.csv has');
  expectDone(await sync('in/*.csv', 'ids.csv', { excludeColumns: ['v'] }), { inserted: 3 });
  expectDone(await sync({ file: 'in/*.csv', optionalColumns: ['v', 'w'] }, 'out.csv'), { inserted: 3 });
  expect(text('out.csv')).toBe('id,v,w\n1,a,\n2,b,\n3,,\n');
});

it('joins the keys and the types of JSON files', async () => {
  const { sync, text } = amongFiles({
    'a.json': '[{"id":1,"v":1}]',
    'b.json': '[]',
    'c.json': '[{"id":2,"v":"1","w":0.5}]',
  });
  expectDone(await sync('*.json', 'out.jsonl'), { inserted: 2 });
  expect(text('out.jsonl')).toBe('{"id":1,"v":1,"w":null}\n{"id":2,"v":"1","w":0.5}\n');
});

it('takes no decimal point on the word of another file, and names the file of a bad row', async () => {
  const { sync } = amongFiles({ 'a.csv': 'id,v\n1,1.5\n', 'b.csv': 'id;v\n2;1.500\n' });
  const fields = [
    { source: 'id', key: true },
    { source: 'v', type: 'decimal' },
  ];
  expectRefused(await sync('*.csv', 'out.json', { fields }), /b\.csv line 2.*could be 1\.5 or 1500/);
});

it('deletes nothing when no file matches', async () => {
  const { sync, text } = amongFiles({ 'out.csv': 'id\n1\n' });
  expectRefused(await sync('in/*.csv', 'out.csv', { mode: 'mirror' }), 'no file in --files-dir matches in/*.csv');
  expect(text('out.csv')).toBe('id\n1\n');
});

it('deletes nothing for a file that a failed export has left empty', async () => {
  const { sync } = amongFiles({ 'a.jsonl': '{"id":1}\n', 'b.jsonl': '', 'out.csv': 'id\n1\n2\n' });
  expectRefused(
    await sync({ file: '*.jsonl', settleSeconds: 0.01 }, 'out.csv', { mode: 'mirror' }),
    'b.jsonl is empty',
  );
});

it('fails a reading if a file changes or goes, and that of a mirror if one arrives', async () => {
  const { open, write, path } = amongFiles(TWO);
  const mirror = await open('in/*.csv', {}, { mode: 'mirror' });
  const upsert = await open('in/*.csv');
  write('in/c.csv', 'id,v\n3,c\n');
  await expect(contentsOf(mirror)).rejects.toThrow('in/c.csv arrived during the run');
  expect(await contentsOf(upsert)).toHaveLength(3);

  const reading = async (change: () => void) => {
    for await (const page of (await open('in/*.csv')).pages()) if (page[0]?.row.get('id') === '2') change();
  };
  await expect(reading(() => write('in/a.csv', 'id,v\n1,new\n'))).rejects.toThrow('in/a.csv changed during the run');
  await expect(reading(() => rmSync(join(path, 'in/c.csv')))).rejects.toThrow('in/c.csv changed during the run');
});

it('has a mirror wait for a file that was just removed to be written again', async () => {
  const { open, write, path } = amongFiles(TWO);
  rmSync(join(path, 'in/b.csv'));
  const opening = open('in/*.csv', { settleSeconds: 1 }, { mode: 'mirror' });
  setTimeout(() => write('in/b.csv', TWO['in/b.csv']), 100);
  expect(await contentsOf(opening)).toHaveLength(3);
});

it('reads a file once whatever links lead to it, and follows none out of the directory', async () => {
  const { read, path } = amongFiles(TWO);
  symlinkSync('b.csv', join(path, 'in/latest.csv'));
  symlinkSync('..', join(path, 'in/up'));
  expect(await read('**/*.csv')).toHaveLength(3);

  const outside = directory({ 'x.csv': 'id,v\n9,x\n' }).path;
  symlinkSync(outside, join(path, 'in/away'));
  await expect(read('in/*/x.csv')).rejects.toThrow('in/away leads out of --files-dir');
  symlinkSync(join(outside, 'x.csv'), join(path, 'in/x.csv'));
  await expect(read('in/*.csv')).rejects.toThrow('in/x.csv leads out of --files-dir');
});

it.each(['in/*.csv', 'in/[ab].csv'])('reads a file whose own name is %s alone', async (name) => {
  expect(await amongFiles({ ...TWO, [name]: 'id\nown\n' }).read(name)).toEqual([['id'], ['own']]);
});

it("reads a folder of Spark's without its drafts, and says how", async () => {
  const { read } = amongFiles({ 'in/a.csv/0.csv': 'id\n1\n', 'in/a.csv/_temporary/0/0.csv': 'id\n1\n' });
  expect(await read('in/**/*.csv')).toEqual([['id'], ['1']]);
  await expect(read('in/*.csv')).rejects.toThrow('by a pattern, such as in/a.csv/*.csv');
});

it('refuses a JSON file that has a key only in another spelling, unless that is optional', async () => {
  const { sync, text } = amongFiles({ 'a.json': '[{"id":1,"zip":"1"}]', 'b.json': '[{"id":2,"ZIP":"2"}]' });
  const named = { fields: [{ source: 'id', key: true }, { source: 'zip' }], copyOtherColumns: false };
  expectRefused(await sync('*.json', 'out.csv', named), 'b.json has no key "zip", but has "ZIP"');
  expectDone(await sync({ file: '*.json', optionalColumns: ['zip'] }, 'out.csv', named), { inserted: 2 });
  expect(text('out.csv')).toBe('id,zip\n1,1\n2,\n');
});
