import { readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { readSheet } from 'read-excel-file/node';
import { expect, it } from 'vitest';
import writeWorkbook from 'write-excel-file/node';
import { directory } from '../support/cli.ts';
import { writeSettled } from './files-harness.ts';
import { KEY, PAIRS, syncing } from './harness.ts';

const ROWS = [
  ['007', 'a,"b";\nc'],
  ['empty', ''],
  ['formula', '=1+1'],
  ['minus', '-5'],
  ['null', null],
  ['quoted', "'=猫"],
];

it('writes CSV in which nulls, empty text and formulas stay what they are, and only when a row differs', async () => {
  const { shop, files, sync, run, pairs } = await syncing();
  shop.insert('a (k, v)', ROWS);
  const path = join(files.path, 'out/pairs.csv');
  await sync({ target: { file: 'out/pairs.csv' }, mode: 'mirror' });
  expect(readFileSync(path, 'utf8')).toBe(
    `k,v\n007,"a,""b"";\nc"\nempty,""\nformula,'=1+1\nminus,-5\nnull,\nquoted,''=猫\n`,
  );
  const { ino } = statSync(path);
  expect([await run(), statSync(path).ino]).toMatchObject([{ unchanged: 6 }, ino]);

  await sync({ target: { file: 'plain.csv', escapeFormulas: false } });
  await sync({ source: { file: 'plain.csv' } });
  expect(pairs()).toEqual(ROWS);
});

it('updates a file in place of its rows, and keeps its other columns and its delimiter', async () => {
  const { shop, files, sync } = await syncing();
  writeSettled(files.path, 'b.csv', 'note;k;v\nmine;a;old\nkept;b;1\ngone;c;1\n');
  shop.insert('a (k, v)', [
    ['n', '2'],
    ['b', '1'],
    ['a', 'new'],
  ]);
  expect(await sync({ target: { file: 'b.csv' }, mode: 'mirror' })).toMatchObject({
    inserted: 1,
    updated: 1,
    deleted: 1,
  });
  expect(readFileSync(join(files.path, 'b.csv'), 'utf8')).toBe('note;k;v\nmine;a;new\nkept;b;1\n;n;2\n');
  expect(readdirSync(files.path)).toEqual(['b.csv']);
});

it('reads CSV as people save it', async () => {
  const { lake, files, sync, pairs } = await syncing();
  const variants: [Buffer | string, object?][] = [
    ['\uFEFFk,v\r\né,31/1/2024\r\n  \r\n,\r\n'],
    ['k ; v;\n"é";31/01/2024;\n'],
    ['k, v\né, 31/01/2024'],
    ['k,v\né,31/01/2024\n\nTotal:,"1,234.50"\n', { totals: 'skip' }],
    ['k,v\né,31/01/2024\nTotal (1),3.50 EUR', { totals: 'skip' }],
    ['Report\n\nk\tv\né\t2024-01-31', { headerRow: 3 }],
    [Buffer.from('k,v\né,31/01/2024\n', 'latin1'), { encoding: 'windows-1252' }],
  ];
  for (const [content, options] of variants) {
    lake.exec('DELETE FROM b');
    writeSettled(files.path, 'in.csv', content);
    await sync({
      source: { file: 'in.csv', ...options },
      fields: [KEY, { source: 'v', type: 'date', format: 'DD/MM/YYYY' }],
    });
    expect(pairs()).toEqual([['é', '2024-01-31']]);
  }
});

it('keeps a row named Total where it is told to, where it is not the last, and in a target', async () => {
  const { files, sync } = await syncing();
  const copy = (totals?: string) => sync({ source: { file: 'in.csv', totals }, target: { file: 'out.csv' } });
  writeSettled(files.path, 'in.csv', 'k,v\nShell,2\nTotal,1\n');
  expect(await copy('keep')).toMatchObject({ status: 'Complete', inserted: 2 });
  writeSettled(files.path, 'in.csv', 'k,v\nTotal,1\nSUM-001,2\n');
  expect(await copy()).toMatchObject({ status: 'Complete', unchanged: 1, inserted: 1 });
  expect((await copy('skip')).reason).toContain('in.csv line 3 is the last, and does not begin with Total');
});

it('names the file, the line and the cause of what it cannot read, and writes nothing', async () => {
  const { files, sync, pairs } = await syncing();
  const faults: [Buffer | string, string][] = [
    ['k,v\n"a\nb",1\nc,2,3\n', 'in.csv line 4 has a value in column 3, which has no name'],
    ['k,v\na,1\nb', 'in.csv line 3 has only 1 field of 2'],
    ['k,v\na,"1\n', 'in.csv: line 2: field 2 opens a quote that is never closed'],
    ['k,v\n"a\nb",5" disk\n', 'in.csv: line 3: field 2 has a quote within it'],
    ['k,v,k\n', 'in.csv line 1: two columns are named "k"'],
    ['key,v\na,1\n', 'in.csv: there is no column "k"'],
    ['', 'in.csv is empty'],
    ['k,v\na,1\nTOTAL,1\n', 'in.csv line 3 looks like totals'],
    [`k,v\n${','.repeat(17 * 2 ** 20)}`, 'in.csv: the record that begins on line 2 is over 16 MiB'],
    [Buffer.from('k,v\né,1\n', 'latin1'), 'in.csv: it is not utf-8 text. Set encoding'],
  ];
  for (const [content, reason] of faults) {
    writeSettled(files.path, 'in.csv', content);
    expect((await sync({ source: { file: 'in.csv' } })).reason).toContain(reason);
  }
  writeSettled(files.path, 'in.xlsx', 'k,v');
  expect((await sync({ source: { file: 'in.xlsx' } })).reason).toContain('in.xlsx: it is not a workbook');
  expect(pairs()).toEqual([]);
});

it('writes and reads workbooks, with numbers and dates typed unless they would lose digits', async () => {
  const columns = 'k TEXT, v TEXT, n INTEGER, price DECIMAL, day DATE, at DATETIME, ok BOOLEAN';
  const { lake, files, sync, run } = await syncing({
    shop: `CREATE TABLE a (${columns}); INSERT INTO a VALUES ('007', '=1+1', 1234567890123456, 8.99, '2024-02-29', '2024-03-31 02:30:07', 1),
           (' 猫 ', NULL, -5, 0.1, '1815-12-23', '2024-03-31 02:30:00.000001', 0)`,
    lake: `CREATE TABLE b (id INTEGER PRIMARY KEY, ${columns})`,
  });
  const all = { fields: [KEY], copyOtherColumns: true };
  await sync({ ...all, target: { file: 'b.xlsx', sheet: 'Books' } });
  const [, , first] = await readSheet(join(files.path, 'b.xlsx'), 'Books');
  expect(first).toEqual(['007', '=1+1', '1234567890123456', 8.99, new Date('2024-02-29'), expect.any(Date), true]);
  expect(await run()).toMatchObject({ unchanged: 2 });
  await sync({ ...all, source: { file: 'b.xlsx' } });
  expect(lake.rows('SELECT * FROM b')).toEqual([
    [1, ' 猫 ', null, -5, 0.1, '1815-12-23', '2024-03-31 02:30:00.000001', 0],
    [2, '007', '=1+1', 1234567890123456, 8.99, '2024-02-29', '2024-03-31 02:30:07', 1],
  ]);
});

it('does not guess among sheets, and does not overwrite the others', async () => {
  const { shop, files, sync, pairs } = await syncing();
  const sheets = ['Old', 'New'].map((sheet) => ({
    sheet,
    data: [
      ['k', 'v'],
      ['a', sheet],
    ],
  }));
  await writeWorkbook(sheets).toFile(join(files.path, 'two.xlsx'));
  expect((await sync({ source: { file: 'two.xlsx' } })).reason).toBe('two.xlsx: set sheet to one of Old, New');
  await sync({ source: { file: 'two.xlsx', sheet: 'New' } });
  expect(pairs()).toEqual([['a', 'New']]);
  shop.insert('a (k)', [['b']]);
  expect((await sync({ target: { file: 'two.xlsx', sheet: 'New' } })).reason).toContain('would lose the others');
});

it('follows no link out of the files directory', async () => {
  const { files, sync } = await syncing(PAIRS);
  const outside = directory({ 'in.csv': 'k,v\na,1\n' });
  symlinkSync(outside.path, join(files.path, 'link'));
  expect((await sync({ source: { file: 'link/in.csv' } })).reason).toBe('link/in.csv leads out of --files-dir');
  expect((await sync({ target: { file: 'link/new/out.csv' } })).reason).toContain('leads out of --files-dir');
  expect(readdirSync(outside.path)).toEqual(['in.csv']);
});
