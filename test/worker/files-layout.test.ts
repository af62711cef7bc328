import { describe, expect, it } from 'vitest';
import { contentsOf, opened, text, workbook } from './files-harness.ts';

const TABLE = 'Code,Price\na,1\nb,5\n';
const ROWS = [
  ['Code', 'Price'],
  ['a', '1'],
  ['b', '5'],
];

describe('the header', () => {
  it.each([
    `Prices\n${TABLE}`,
    `\uFEFFPrices,\r\n,\r\n${TABLE}`,
    `Prices of 12" records\n${TABLE}`,
    `"Best" prices\n\n${TABLE}`,
    `"Prices\n${TABLE}`,
    `"Prices,\nby code"\nIn euros\n${TABLE}`,
    `Prices\n${TABLE.replaceAll(',', ';')}`,
    `sep=:\n${TABLE.replaceAll(',', ':')}`,
  ])('is found in %j', async (file) => {
    expect(await contentsOf(opened(file))).toEqual(ROWS);
    expect(await contentsOf(opened(file, {}, { fields: [{ source: 'code' }] }))).toEqual(ROWS);
  });

  it('is found below a title in a workbook', async () => {
    const rows = [['Prices'], [], ...ROWS].map((row) => row.map(text).join(''));
    expect(await contentsOf(opened(workbook(rows)))).toEqual(ROWS);
  });

  it.each([`Prices, 2024\n${TABLE}`, `Exported,today,by,Ann\n\n${TABLE}`, `Code\n${TABLE}`])(
    'is found by the fields in %j',
    async (file) => {
      expect(await contentsOf(opened(file, {}, { fields: [{ source: 'Code' }, { source: 'Price' }] }))).toEqual(ROWS);
    },
  );

  it('is where headerRow says, whatever is above it, and lines keep their numbers', async () => {
    const above = '12" "records\n'.repeat(9000);
    expect(await contentsOf(opened(above + TABLE, { headerRow: 9001 }))).toEqual(ROWS);
    await expect(contentsOf(opened(`${above}${TABLE}c\n`, { headerRow: 9001 }))).rejects.toThrow('line 9004 has only');
    await expect(contentsOf(opened(`"A" b\n${TABLE}c,"1"2\n`))).rejects.toThrow('line 5: field 2 has a quote');
  });

  it.each([
    ['Name\nSmith, John\nDoe, Jane\n', 'line 2 has a value in column 2, which has no name'],
    [',a,b\nx,y,z\nu,v,w\n', 'line 2 has a value in column 1, which has no name'],
    ['Path\na|b|c\nd|e|f\n', 'the header could be line 1 or 2. Set headerRow'],
    [`Exported,today\n\n${TABLE}`, 'the header could be line 1 or 3. Set headerRow'],
  ])('is not guessed in %j', async (file, reason) => {
    await expect(contentsOf(opened(file))).rejects.toThrow(reason);
  });

  it('is not a row that happens to hold the name of a field', async () => {
    const { headings } = await opened('k,v\na,b\nName,c\n', {}, { fields: [{ source: 'Name' }] });
    expect(headings).toEqual([{ name: 'k' }, { name: 'v' }]);
  });
});

describe('totals', () => {
  it.each([
    [`${TABLE}Gesamtergebnis,6\n`, 4],
    [`${TABLE}合計,\n`, 4],
    [`${TABLE}Total sales,$6.00\n`, 4],
    [`${TABLE},6\n`, 4],
    ['Code,Price\na,1\nA total,1\nb,5\nB total,5\nGrand total,6\n', 3],
    [`${TABLE}Total,6\n\nSource: the shop\nAll prices in euros\n`, 4],
    [`${TABLE}\nSource: the shop,\n`, 5],
  ])('are refused or skipped in %j', async (file, line) => {
    await expect(contentsOf(opened(file))).rejects.toThrow(`in.csv line ${line} looks like`);
    expect(await contentsOf(opened(file, { totals: 'skip' }, { batchSize: 1 }))).toEqual(ROWS);
  });

  it('are told by their sums under any label', async () => {
    const file = 'k;n;m\na;1.000;1,5\nb;20;2,25\nc;3;1\nEverything;1.023;4,75\n';
    await expect(contentsOf(opened(file, { thousandsSeparator: '.' }))).rejects.toThrow('line 5 looks like totals');
  });

  it.each([
    'k,n,m\na,1,10\nb,2,20\nc,3,30\n',
    'id,title\n1,Up\n2,Jaws\n3,Total Recall\n',
    'k,n\nShell,2\nTotal,7\nBP,1\n',
    'k,n\na,1\n\nSouth coast,\nb,2\n',
  ])('are not seen in %j', async (file) => {
    expect(await contentsOf(opened(file))).toHaveLength(4);
  });
});
