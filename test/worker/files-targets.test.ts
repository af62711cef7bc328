import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readSheet } from 'read-excel-file/node';
import { expect, it } from 'vitest';
import { contentsOf, opened, text, workbook, writeSettled } from './files-harness.ts';
import { KEY, syncing } from './harness.ts';

const AT_ONCE = { settleSeconds: 0 };

it('keeps the title, the byte order mark, the line ends and the cells that are not its own', async () => {
  const { shop, files, sync, run } = await syncing();
  const path = writeSettled(files.path, 'b.csv', '\uFEFF12" list\r\n\r\nK;;V;note\r\na;;old;=A1\r\nb;;#N/A;+49 30\r\n');
  shop.exec(`INSERT INTO a (k, v) VALUES ('a', 'new'), ('b', '#N/A'), ('c', '=1')`);
  await sync({ target: { file: 'b.csv', ...AT_ONCE }, mode: 'mirror' });
  expect(readFileSync(path, 'utf8')).toBe(
    `\uFEFF12" list\r\n\r\nK;;V;note\r\na;;new;=A1\r\nb;;#N/A;+49 30\r\nc;;'=1;\r\n`,
  );
  expect(await run()).toMatchObject({ unchanged: 3 });
});

it.each(['b.csv', 'b.xlsx'])('puts the header of a new %s where it will look for it', async (file) => {
  const { shop, sync, run } = await syncing();
  shop.exec(`INSERT INTO a (k, v) VALUES ('a', 'x'), ('b', 'y'), ('c', 'z')`);
  await sync({ target: { file, headerRow: 3, ...AT_ONCE } });
  expect(await run()).toMatchObject({ status: 'Complete', unchanged: 3 });
});

it('does not mix decimal points into a file of decimal commas', async () => {
  const { shop, files, sync, run } = await syncing();
  const path = writeSettled(files.path, 'b.csv', 'k;v\na;8,99\nb;12.000\n');
  shop.exec(`INSERT INTO a (k, v) VALUES ('a', '8.99'), ('b', '12'), ('1.5', '-0.5')`);
  const fields = [KEY, { source: 'v', type: 'decimal' }];
  expect((await sync({ target: { file: 'b.csv' }, fields })).reason).toContain(
    'b.csv line 2, column v: "8,99" is not as meshops writes numbers. Set target.decimalSeparator',
  );
  await sync({ target: { file: 'b.csv', decimalSeparator: ',', ...AT_ONCE }, fields });
  expect(readFileSync(path, 'utf8')).toBe('k;v\na;8,99\nb;12\n1.5;-0,5\n');
  expect(await run()).toMatchObject({ unchanged: 3 });
});

it("keeps the types of a workbook's other cells, and their dates in a workbook from 1904", async () => {
  const { shop, files, sync } = await syncing();
  const others = '<c><v>8.99</v></c><c s="1"><v>43889</v></c><c s="2"><v>1.5625</v></c><c s="3"><v>2134</v></c>';
  const rows = [
    text('Stock'),
    ['k', 'v', 'n', 'day', 'took', 'zip'].map(text).join(''),
    text('a') + text('old') + others,
  ];
  const file = workbook(rows, { formats: [14, 46, '00000'], settings: '<workbookPr date1904="1"/>' });
  const path = writeSettled(files.path, 'b.xlsx', file);
  shop.exec(`INSERT INTO a (k, v) VALUES ('a', 'new')`);
  await sync({ target: { file: 'b.xlsx' } });
  const [title, , row] = await readSheet(path);
  expect([title?.[0], row?.slice(0, 4)]).toEqual(['Stock', ['a', 'new', 8.99, new Date('2024-02-29')]]);
  expect((await contentsOf(opened(readFileSync(path))))[1]?.slice(4)).toEqual(['37:30:00', '02134']);
});

it('writes every character of a text to a workbook', async () => {
  const { shop, files, sync, run } = await syncing();
  const odd = ' a\u0001\u000B\u0085\u0092\uFFFD\uFFFE\u{1FFFE}😀_x0041_\t<&>\n';
  shop.insert('a (k, v)', [['a', odd]]);
  await sync({ target: { file: 'b.xlsx', ...AT_ONCE } });
  expect((await contentsOf(opened(readFileSync(join(files.path, 'b.xlsx')))))[1]).toEqual(['a', odd]);
  expect(await run()).toMatchObject({ unchanged: 1 });
});

it('does not write a workbook that would lose more than its looks', async () => {
  const { shop, files, sync } = await syncing();
  shop.exec(`INSERT INTO a (k, v) VALUES ('a', 'new')`);
  const header = text('k') + text('v') + text('n');
  const faults: [Uint8Array, string][] = [
    [workbook([header, `${text('a')}<c/><c r="C2"><f>1+1</f><v>2</v></c>`]), 'its formulas, such as that in C2'],
    [workbook([header], { below: '<hyperlink ref="A1"/>' }), 'would lose its links'],
    [workbook([]), 'b.xlsx is empty'],
  ];
  for (const [file, reason] of faults) {
    const path = writeSettled(files.path, 'b.xlsx', file);
    expect((await sync({ target: { file: 'b.xlsx' } })).reason).toContain(reason);
    expect(readFileSync(path).equals(file)).toBe(true);
  }
});

it('writes a workbook in which LibreOffice has saved true as a formula', async () => {
  const { shop, files, sync } = await syncing();
  const rows = [text('k') + text('v') + text('ok'), `${text('a')}<c/><c t="b"><f>TRUE()</f><v>1</v></c>`];
  const path = writeSettled(files.path, 'b.xlsx', workbook(rows));
  shop.exec(`INSERT INTO a (k, v) VALUES ('a', 'new')`);
  await sync({ target: { file: 'b.xlsx' } });
  expect((await readSheet(path))[1]).toEqual(['a', 'new', true]);
});
