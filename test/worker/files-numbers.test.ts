import { expect, it } from 'vitest';
import type { FileSpec } from '../../controller/connectors/files/spec.ts';
import { transformerList } from '../../controller/rows/transformers/index.ts';
import { BadValue } from '../../controller/rows/value.ts';
import { contentsOf, opened, text, workbook, writeSettled } from './files-harness.ts';
import { KEY, syncing } from './harness.ts';

const GERMAN = { decimalSeparator: ',', thousandsSeparator: '.' } as const;

it.each([
  'Code;Menge\nA;12.000\n',
  'Menge\n12.000\n',
  'Pos\tMenge\n1.1\t12.000\n',
  'Preis,Menge\n"8,99",12.000\n',
  workbook([text('Menge'), text('12.000')]),
])('doubts 12.000 in file %#', async (file) => {
  const { readNumber } = await opened(file);
  expect(() => readNumber?.('12.000')).toThrow(BadValue);
  expect(() => readNumber?.('12.000')).toThrow(
    '"12.000" could be 12 or 12000. Set source.decimalSeparator or source.thousandsSeparator to "."',
  );
  const others = ['8.99', '0.125', '1234.567', '007', '8,99', '1.2.3', 'x', ''];
  expect(others.map((one) => readNumber?.(one))).toEqual(others);
});

it.each(['Code,Amount\nA,12.000\n', 'Code;Amount\nA;12.000\nB;8.99\n'])('trusts the point in %j', async (file) => {
  const { readNumber } = await opened(file);
  expect(readNumber?.('12.000')).toBe('12.000');
  expect(() => readNumber?.('12,000')).toThrow('could be 12 or 12000');
});

it.each<[Partial<FileSpec>, Record<string, string>]>([
  [GERMAN, { '12.000': '12000', ' -1.234.567,50 ': '-1234567.50', '12,000': '12.000', '31.01.2024': '31.01.2024' }],
  [{ thousandsSeparator: '.' }, { '8,99': '8.99', '1,5E3': '1.5E3', '007': '007', '-': '-' }],
  [{ thousandsSeparator: ',' }, { '12,000': '12000', '1,23,456.5': '123456.5', '12.000': '12.000', '1,5': '1,5' }],
  [
    { decimalSeparator: ',', thousandsSeparator: ' ' },
    { '1\u202F234,5': '1234.5', '12 34': '12 34' },
  ],
  [{ thousandsSeparator: "'" }, { '1’234.50': '1234.50' }],
  [{ decimalSeparator: '.' }, { '12.000': '12.000' }],
])('reads numbers with %j', async (settings, numbers) => {
  const { readNumber } = await opened('k;v\n', settings);
  expect(Object.keys(numbers).map((one) => readNumber?.(one))).toEqual(Object.values(numbers));
});

it('reads no point in a file of decimal commas', async () => {
  const { readNumber } = await opened('k;v\n', { decimalSeparator: ',' });
  expect(() => readNumber?.('12.000')).toThrow('Set source.thousandsSeparator');
  expect(() => readNumber?.('8.99')).toThrow('has a point');
  await expect(opened('k;v\n', { decimalSeparator: ',', thousandsSeparator: ',' })).rejects.toThrow('must differ');
});

it('lets no expression or transformer take 12.000 for 12', async () => {
  const file = 'k;v\n1.000;12.000\n';
  const steps = (...names: string[]) => ({
    sourceTransformers: transformerList.parse(names.map((transformer) => ({ transformer, config: { inField: 'v' } }))),
  });
  const direct = [{ fields: [{ expression: 'toDecimal(row["v"]) * 2' }] }, steps('int.to_int64')];
  const indirect = [{ fields: [{ expression: 'toDecimal(v.trim())' }] }, steps('strings.cast', 'int.to_int64')];
  const fault = (words: string) => ['1.000', { fault: expect.stringContaining(words) as unknown }];
  for (const spec of [...direct, ...indirect])
    expect((await contentsOf(opened(file, {}, spec)))[1]).toEqual(fault('could be 12 or 12000'));
  for (const spec of direct) expect((await contentsOf(opened(file, GERMAN, spec)))[1]).toEqual(['1.000', '12000']);
  for (const spec of indirect)
    expect((await contentsOf(opened(file, GERMAN, spec)))[1]).toEqual(fault('would be taken for 12'));
});

it('computes with decimal commas, and leaves text as it is', async () => {
  const { files, sync, pairs } = await syncing();
  writeSettled(files.path, 'in.csv', 'k;v\n1,5;1.234,5\n');
  await sync({ source: { file: 'in.csv', ...GERMAN }, fields: [KEY, { target: 'v', expression: 'toDecimal(v) * 2' }] });
  expect(pairs()).toEqual([['1,5', '2469']]);
});
