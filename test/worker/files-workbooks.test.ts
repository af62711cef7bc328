import { expect, it, onTestFinished, vi } from 'vitest';
import writeWorkbook from 'write-excel-file/node';
import { contentsOf, opened, text, workbook } from './files-harness.ts';

const number = (value: number) => `<c s="1"><v>${value}</v></c>`;
const iso = (value: string) => `<c s="1" t="d"><v>${value}</v></c>`;
const fault = (words: string) => ({ fault: expect.stringContaining(words) as unknown });
const FROM_1904 = '<workbookPr date1904="1"/>';
const LIBREOFFICE = '<fileVersion appName="Calc"/>';
const NO_RESULT = fault('is a formula with no saved result');

it.each<[cell: string, format: string | number, shown: unknown, settings?: string]>([
  [number(1.5625), '[h]:mm:ss', '37:30:00'],
  [number(1.5625), 46, '37:30:00', FROM_1904],
  [number(-0.0625), '[mm]:ss', '-01:30:00'],
  [number(1), 'hh:mm', '24:00:00'],
  [number(545 / 1440), 20, '09:05:00'],
  [number(545 / 1440), 'h:mm AM/PM', '09:05:00', FROM_1904],
  [number(45351.5), 'hh:mm', '2024-02-29 12:00:00'],
  [number(45351), 14, '2024-02-29'],
  [number(45351), 'mmmm', '2024-02-29'],
  [number(45351.999999999), '[$-407]d. mmmm yyyy;@', '2024-03-01'],
  [number(45382.1042491088), 22, '2024-03-31 02:30:07.123'],
  [number(43889), 14, '2024-02-29', '<workbookPr date1904="true"/>'],
  [number(0), 14, '1904-01-01', FROM_1904],
  [number(1), 14, '1900-01-01'],
  [number(59), 14, '1900-02-28'],
  [number(60), 14, fault('1900-02-29 is not in the calendar')],
  [number(61), 14, '1900-03-01'],
  [number(2), 14, '1900-01-01', LIBREOFFICE],
  [number(-30688), 14, '1815-12-23', LIBREOFFICE],
  [number(3e6), 14, fault('is formatted as a date, and is not one')],
  [iso('2024-03-10T02:30:07'), 22, '2024-03-10 02:30:07'],
  [iso('2024-03-10T00:00:00.000Z'), 14, '2024-03-10', FROM_1904],
  [iso('1900-01-01'), 14, '1900-01-01'],
  [iso('09:04:59.99999999'), 21, '09:05:00'],
  [iso('1899-12-30T09:05:00'), 21, '09:05:00'],
  [iso('PT37H30M'), 46, '37:30:00'],
  [iso('soon'), 14, fault('is stored as a date, and is not one')],
  [number(2134), '00000', '02134'],
  [number(1234567890), '000\\-00\\-0000', '1234-56-7890'],
  [number(5), '0 "days"', '5'],
  [number(-5.5), '#,##0.00\\ [$€-407];[Red]\\-0.00_s', '-5.5'],
  [number(12345.678), '0.00E+00', '12345.678'],
  [number(0.1 + 0.2), 'General', '0.3'],
  ['<c t="b"><v>0</v></c>', 0, 'false'],
  ['<c t="e"><v>#N/A</v></c>', 0, fault('holds the spreadsheet error #N/A')],
  ['<c t="e"><f>1/0</f><v>#DIV/0!</v></c>', 0, fault('holds the spreadsheet error #DIV/0!')],
  [text('#N/A'), 0, '#N/A'],
  ['<c><f>1+1</f><v>2</v></c>', 0, '2'],
  ['<c><f>1+1</f></c>', 0, NO_RESULT],
  ['<c><f t="shared" si="0"/><v/></c>', 0, NO_RESULT],
  ['<c><f>1+1</f><v>0</v></c>', 0, NO_RESULT, '<calcPr fullCalcOnLoad="1"/>'],
  ['<c><f>1-1</f><v>0</v></c>', 0, '0'],
  ['<c t="str"><f>""</f><v></v></c>', 0, null],
])('reads %s in the format %s as %j', async (cell, format, shown, settings) => {
  vi.stubEnv('TZ', 'America/New_York');
  onTestFinished(() => void vi.unstubAllEnvs());
  const file = workbook([text('k') + text('v'), text('a') + cell], { formats: [format], settings });
  expect((await contentsOf(opened(file)))[1]).toEqual(['a', shown]);
});

it('joins the runs of a text, without its phonetic notes', async () => {
  const strings = '<si><r><t>東 </t></r><r><t>&amp;_x000B__x005F_x0041_</t></r><rPh><t>とう</t></rPh></si>';
  const file = workbook([text('k'), '<c t="s"><v>0</v></c>'], { strings });
  expect(await contentsOf(opened(file))).toEqual([['k'], ['東 &\v_x0041_']]);
});

it('takes a spreadsheet error for text only where it is told to, in CSV too', async () => {
  for (const file of [workbook([text('k'), '<c t="e"><v>#REF!</v></c>']), 'k\n#REF!\n']) {
    expect(await contentsOf(opened(file))).toEqual([['k'], [fault('holds the spreadsheet error #REF!')]]);
    expect(await contentsOf(opened(file, { errorCells: 'text' }))).toEqual([['k'], ['#REF!']]);
  }
});

it('asks what a cell that is merged over several rows means', async () => {
  const file = workbook([text('region') + text('city'), text('North') + text('Oslo'), `<c/>${text('Umeå')}`], {
    below: '<mergeCells><mergeCell ref="A2:A4"/></mergeCells>',
  });
  const last = async (mergedCells?: 'repeat' | 'once') => (await contentsOf(opened(file, { mergedCells }))).slice(2);
  expect(await last()).toEqual([[fault('is merged with A2. Set source.mergedCells'), 'Umeå']]);
  expect(await last('repeat')).toEqual([['North', 'Umeå']]);
  expect(await last('once')).toEqual([[null, 'Umeå']]);
});

it('finds the one sheet that has the fields', async () => {
  const file = await writeWorkbook([
    { sheet: 'Read me', data: [['Prices are in euros']] },
    { sheet: 'Prices', data: [['k'], ['a']] },
  ]).toBuffer();
  expect(await contentsOf(opened(file, {}, { fields: [{ source: 'k' }] }))).toEqual([['k'], ['a']]);
  await expect(opened(file)).rejects.toThrow('in.xlsx: set sheet to one of Read me, Prices');
});

it('refuses a workbook that is cut short or damaged', async () => {
  await expect(opened(workbook([text('k')]).slice(0, 500))).rejects.toThrow('in.xlsx: the workbook is damaged or cut');
  await expect(opened(workbook(['<c><v>1</c>']))).rejects.toThrow('in.xlsx: the workbook is damaged');
  await expect(opened(workbook(['<c t="s"><v>7</v></c>']))).rejects.toThrow('the text of a cell is missing');
});
