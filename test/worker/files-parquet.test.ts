import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { parquetMetadata, parquetReadObjects } from 'hyparquet';
import { parquetWriteBuffer, type SchemaElement } from 'hyparquet-writer';
import { expect, it } from 'vitest';
import { timestampIn, timestampText } from '../../controller/connectors/files/parquet/moments.ts';
import { expectDone, expectRefused } from './driver-harness.ts';
import { amongFiles } from './files-harness.ts';

type Type = Omit<SchemaElement, 'name'>;
type Column = [elements: SchemaElement[], values: unknown[]];

const leaf = (name: string, type: Type): SchemaElement => ({ name, repetition_type: 'OPTIONAL', ...type });
const timestamp = (unit: 'MILLIS' | 'NANOS', isAdjustedToUTC: boolean): Type => ({
  type: 'INT64',
  logical_type: { type: 'TIMESTAMP', unit, isAdjustedToUTC },
});
const decimal = (type: Type['type'], precision: number, scale: number): Type => ({
  type,
  converted_type: 'DECIMAL',
  precision,
  scale,
});
const TEXT: Type = { type: 'BYTE_ARRAY', converted_type: 'UTF8' };
const ids = (count: number): Column => [
  [leaf('id', { type: 'INT32' })],
  Array.from({ length: count }, (_, n) => n + 1),
];

function parquet(columns: Column[], options: Partial<Parameters<typeof parquetWriteBuffer>[0]> = {}) {
  const schema = [{ name: 'root', num_children: columns.length }, ...columns.flatMap(([elements]) => elements)];
  const columnData = columns.map(([[top], data]) => ({ name: String(top?.name), data }));
  return new Uint8Array(parquetWriteBuffer({ schema, columnData, ...options }));
}

const bytesOf = (folder: string, name: string) => new Uint8Array(readFileSync(join(folder, name))).buffer;
const schemaOf = (folder: string, name: string) => parquetMetadata(bytesOf(folder, name)).schema.slice(1);

const LIST = [
  leaf('v', { converted_type: 'LIST', num_children: 1 }),
  leaf('list', { repetition_type: 'REPEATED', num_children: 1 }),
  leaf('element', { num_children: 2 }),
  leaf('n', { type: 'INT64' }),
  leaf('at', timestamp('MILLIS', true)),
];
const MAP = [
  leaf('v', { converted_type: 'MAP', num_children: 1 }),
  leaf('key_value', { repetition_type: 'REPEATED', num_children: 2 }),
  leaf('key', { ...TEXT, repetition_type: 'REQUIRED' }),
  leaf('value', decimal('INT32', 4, 2)),
];

it.each<[string, Type | SchemaElement[], unknown, string]>([
  ['INT64', { type: 'INT64' }, -(2n ** 63n), '-9223372036854775808'],
  ['UINT_32', { type: 'INT32', converted_type: 'UINT_32' }, 2 ** 32 - 1, '4294967295'],
  ['UINT_64', { type: 'INT64', converted_type: 'UINT_64' }, 2n ** 64n - 1n, '18446744073709551615'],
  ['a short DECIMAL', decimal('INT32', 9, 4), -5n, '-0.0005'],
  ['a long DECIMAL', decimal('BYTE_ARRAY', 38, 2), 1n - 10n ** 38n, `-${'9'.repeat(36)}.99`],
  ['FLOAT', { type: 'FLOAT' }, 0.1, '0.1'],
  ['NaN', { type: 'DOUBLE' }, NaN, 'NaN'],
  ['DATE', { type: 'INT32', converted_type: 'DATE' }, -719_163, '0001-12-31 BC'],
  ['TIME', { type: 'INT32', converted_type: 'TIME_MILLIS' }, 86_399_990, '23:59:59.99'],
  ['a local TIMESTAMP', timestamp('MILLIS', false), -1n, '1969-12-31 23:59:59.999'],
  ['a TIMESTAMP in UTC', timestamp('NANOS', true), 1_700_000_000_123_456_789n, '2023-11-14 22:13:20.123456789Z'],
  ['bytes', { type: 'BYTE_ARRAY' }, Uint8Array.of(0, 255), '\\x00ff'],
  [
    'UUID',
    { type: 'FIXED_LEN_BYTE_ARRAY', type_length: 16, logical_type: { type: 'UUID' } },
    'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11',
    'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11',
  ],
  [
    'LIST',
    LIST,
    [{ n: 2n ** 62n + 1n, at: 1n }, null],
    '[{"n":4611686018427387905,"at":"1970-01-01 00:00:00.001Z"},null]',
  ],
  ['an empty LIST', LIST, [], '[]'],
  ['MAP', MAP, new Map([['__proto__', 110n]]), '{"__proto__":1.10}'],
])('reads %s exactly, and writes it to a new file and to one with such a column', async (_name, type, value, text) => {
  const elements = Array.isArray(type) ? type : [leaf('v', type)];
  const { read, sync, path } = amongFiles({
    'in.parquet': parquet([ids(2), [elements, [value, null]]]),
    'old.parquet': parquet([ids(1), [elements, [null]]]),
  });
  const rows = [
    ['id', 'v'],
    ['1', text],
    ['2', null],
  ];
  expect(await read('in.parquet')).toEqual(rows);
  expectDone(await sync('in.parquet', 'new.parquet'), { inserted: 2 });
  await sync('in.parquet', 'between.jsonl');
  expectDone(await sync('between.jsonl', 'old.parquet'), { inserted: 1, updated: 1 });
  for (const name of ['new.parquet', 'old.parquet']) {
    expect(await read(name)).toEqual(rows);
    expect(schemaOf(path, name)).toEqual(schemaOf(path, 'in.parquet'));
    expectDone(await sync('between.jsonl', name), { unchanged: 2 });
  }
});

it('gives a new column the first type that holds all of its values', async () => {
  const { sync, path, read } = amongFiles({
    'in.jsonl': `{"id":1,"big":1,"exact":1.5,"tiny":1,"long":1,"ns":"2024-01-01T00:00:00Z","mixed":"2024-01-01T00:00:00Z","any":"a"}
      {"id":2,"big":18446744073709551616,"exact":2,"tiny":1e-300,"long":0.${'3'.repeat(40)},"ns":"2024-01-01T01:00:00.000000001+01:00","mixed":"2024-01-01T00:00:00","any":[1]}`,
  });
  const fields = [{ source: 'id', key: true }, ...['ns', 'mixed'].map((source) => ({ source, type: 'datetime' }))];
  expectDone(await sync('in.jsonl', 'out.parquet', { fields }), { inserted: 2 });
  expect(
    Object.fromEntries(schemaOf(path, 'out.parquet').map((one) => [one.name, one.logical_type ?? one.type])),
  ).toEqual({
    id: 'INT64',
    ns: { type: 'TIMESTAMP', unit: 'NANOS', isAdjustedToUTC: true },
    mixed: { type: 'STRING' },
    big: { type: 'DECIMAL', precision: 38, scale: 0 },
    exact: { type: 'DECIMAL', precision: 38, scale: 10 },
    tiny: 'DOUBLE',
    long: { type: 'STRING' },
    any: { type: 'JSON' },
  });
  expect((await read('out.parquet'))[2]?.slice(1, 4)).toEqual([
    '2024-01-01 00:00:00.000000001Z',
    '2024-01-01 00:00:00',
    '18446744073709551616',
  ]);
  expectDone(await sync('in.jsonl', 'out.parquet', { fields }), { unchanged: 2 });
});

it('keeps the other columns, their types and the notes of a file, across pages and row groups', async () => {
  const lists = Array.from({ length: 300 }, (_, n) =>
    Array.from({ length: n % 4 }, () => ({ n: BigInt(n), at: null })),
  );
  const small = leaf('small', { type: 'INT32', converted_type: 'UINT_8' });
  const kvMetadata = [{ key: 'owner', value: 'sales' }];
  const { sync, path } = amongFiles({
    'in.csv': `id,small,note\n${Array.from({ length: 300 }, (_, n) => `${n + 2},${n ? 0 : 255},${n ? '' : 'new'}\n`).join('')}`,
    'out.parquet': parquet([ids(300), [LIST, lists], [[small], lists.map(() => 0)]], {
      rowGroupSize: 128,
      pageSize: 64,
      codec: 'GZIP',
      compressors: { GZIP: (bytes) => gzipSync(bytes) },
      kvMetadata,
    }),
  });
  const before = schemaOf(path, 'out.parquet');
  expectDone(await sync('in.csv', 'out.parquet', { mode: 'mirror' }), { inserted: 1, updated: 1, deleted: 1 });
  const file = bytesOf(path, 'out.parquet');
  expect(await parquetReadObjects({ file })).toEqual(
    [...lists.slice(1), null].map((v, n) => ({ id: n + 2, v, small: n ? 0 : 255, note: n ? null : 'new' })),
  );
  expect(schemaOf(path, 'out.parquet').slice(0, -1)).toEqual(before);
  expect(parquetMetadata(file).key_value_metadata).toEqual(kvMetadata);
});

it.each<[Type | SchemaElement[], string, string]>([
  [{ type: 'INT32', converted_type: 'UINT_8' }, '256', 'out of the range'],
  [decimal('INT32', 4, 2), '1.005', 'more than 2 decimal places'],
  [{ type: 'FLOAT' }, '0.123456789012', 'more digits than a floating-point column keeps'],
  [timestamp('MILLIS', true), '"2024-01-01T00:00:00.0001Z"', 'more precise than the column'],
  [timestamp('NANOS', true), '"2300-01-01"', 'out of the range'],
  [{ ...TEXT, repetition_type: 'REQUIRED' }, 'null', 'where the file takes none'],
  [LIST, '[{"n":1,"other":2}]', 'has "other", for which the file has no place'],
])('rejects a value that its column would change: %#', async (type, json, cause) => {
  const { sync } = amongFiles({
    'in.jsonl': `{"id":1,"v":${json}}`,
    'out.parquet': parquet([ids(0), [Array.isArray(type) ? type : [leaf('v', type)], []]]),
  });
  expectRefused(await sync('in.jsonl', 'out.parquet'), new RegExp(`column v: .*${cause}`));
});

it('writes nothing again for a struct that lacks members, and refuses text for a column of numbers', async () => {
  const { sync } = amongFiles({
    'in.jsonl': '{"id":1,"v":[{"at":"2024-01-01T01:00+01:00"}]}',
    'out.parquet': parquet([ids(0), [LIST, []]]),
  });
  expectDone(await sync('in.jsonl', 'out.parquet'), { inserted: 1 });
  expectDone(await sync('in.jsonl', 'out.parquet'), { unchanged: 1 });
  const fields = [{ source: 'id', key: true, type: 'string' }];
  expectRefused(await sync('in.jsonl', 'out.parquet', { fields }), 'column id holds integer values');
});

it('refuses a file that is cut short, text that is not UTF-8, and a type that it cannot read', async () => {
  const whole = parquet([ids(1), [[leaf('v', TEXT)], [Uint8Array.of(255)]]]);
  const interval = leaf('v', { type: 'FIXED_LEN_BYTE_ARRAY', type_length: 12, converted_type: 'INTERVAL' });
  const { read, sync } = amongFiles({
    'cut.parquet': whole.subarray(0, -1),
    'text.parquet': whole,
    'interval.parquet': parquet([ids(1), [[interval], [new Uint8Array(12)]]]),
  });
  await expect(read('cut.parquet')).rejects.toThrow('cut.parquet: it does not end as a Parquet file does');
  await expect(read('text.parquet')).rejects.toThrow(/text.parquet: row 1, column v: .*utf-8/);
  await expect(read('interval.parquet')).rejects.toThrow('column v is of the type INTERVAL');
  expectDone(await sync('interval.parquet', 'out.csv', { excludeColumns: ['v'] }), { inserted: 1 });
});

it('gives every timestamp a text that leads back to it, and is the one that Date gives', () => {
  const anyTime = fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n });
  const backAgain = fc.property(anyTime, fc.constantFrom(3, 6, 9), (units, digits) => {
    expect(timestampIn(timestampText(units, digits, 'Z'), digits)).toBe(units);
  });
  const asDate = fc.property(
    fc.date({ min: new Date('0001-01-01'), max: new Date('9999-12-31'), noInvalidDate: true }),
    (date) => {
      const text = timestampText(BigInt(date.getTime()), 3, 'Z');
      expect(new Date(text.replace(' ', 'T'))).toEqual(date);
    },
  );
  fc.assert(backAgain, { seed: 1, numRuns: 500 });
  fc.assert(asDate, { seed: 1, numRuns: 500 });
});

it("reads and copies DuckDB's infinities, and the last nanosecond as pandas means it", async () => {
  const greatest = 2n ** 63n - 1n;
  const { read, sync } = amongFiles({
    'in.parquet': parquet([
      ids(2),
      [[leaf('day', { type: 'INT32', converted_type: 'DATE' })], [2 ** 31 - 1, 1 - 2 ** 31]],
      [[leaf('ms', timestamp('MILLIS', true))], [greatest, -greatest]],
      [[leaf('ns', timestamp('NANOS', false))], [greatest, null]],
    ]),
  });
  expectDone(await sync('in.parquet', 'out.parquet'), { inserted: 2 });
  expect((await read('out.parquet')).slice(1)).toEqual([
    ['1', 'infinity', 'infinity', '2262-04-11 23:47:16.854775807'],
    ['2', '-infinity', '-infinity', null],
  ]);
});

it("drops Arrow's schema only once a list may no longer have the length that it fixes", async () => {
  const pair = [1n, 2n].map((n) => ({ n, at: null }));
  const kvMetadata = [{ key: 'ARROW:schema', value: 'x' }];
  const { sync, path, write } = amongFiles({
    'in.jsonl': '{"id":2,"v":[{"n":3},{"n":4}]}',
    'out.parquet': parquet([ids(1), [LIST, [pair]]], { kvMetadata }),
  });
  const notes = () => parquetMetadata(bytesOf(path, 'out.parquet')).key_value_metadata ?? [];
  expectDone(await sync('in.jsonl', 'out.parquet'), { inserted: 1 });
  expect(notes()).toEqual(kvMetadata);
  write('in.jsonl', '{"id":3,"v":null}');
  expectDone(await sync('in.jsonl', 'out.parquet'), { inserted: 1 });
  expect(notes()).toEqual([]);
});
