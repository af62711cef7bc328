import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { JsonDocument } from '../../controller/connectors/files/json/document.ts';
import { toJson } from '../../controller/rows/value.ts';
import { expectDone, expectRefused } from './driver-harness.ts';
import { amongFiles } from './files-harness.ts';

const EXACT = `{"id":9223372036854775807,"price":0.10000000000000000001,"at":"2024-03-31T02:30:00.123456789+02:00","tags":[1.50,{"__proto__":-0}],"any":"5"}
{"id":-1,"price":12345678901234567890123,"at":null,"tags":{},"any":5}
`;

it('copies numbers, times and nested values to the digit, and writes nothing the second time', async () => {
  const { sync, text } = amongFiles({ 'in.jsonl': EXACT });
  expectDone(await sync('in.jsonl', 'a.json.gz'), { inserted: 2 });
  expectDone(await sync('a.json.gz', 'b.ndjson'), { inserted: 2 });
  expect(text('b.ndjson')).toBe(EXACT);
  expectDone(await sync('in.jsonl', 'b.ndjson'), { unchanged: 2 });
});

it('creates columns that hold the values, and one for a key that first appears late', async () => {
  const early = Array.from({ length: 5000 }, (_, id) => `{"id":${id},"padding":"${'x'.repeat(20)}"}\n`).join('');
  const last = '{"id":-1,"late":{"a":[1.0]},"big":18446744073709551615,"at":"2024-01-01T00:00:00.123456789Z"}';
  const { sync, lake } = amongFiles({ 'in.jsonl': early + last });
  expectDone(await sync('in.jsonl', { table: 't', create: true }), { inserted: 5001 });
  expect(lake.rows('SELECT late, big, at FROM t WHERE id < 1 ORDER BY id')).toEqual([
    ['{"a":[1.0]}', '18446744073709551615', '2024-01-01T00:00:00.123456789Z'],
    [null, null, null],
  ]);
});

it('keeps a string a string in a column of JSON', async () => {
  const { sync, lake } = amongFiles(
    { 'in.json': '[{"id":1,"v":"5"},{"id":2,"v":5}]' },
    'CREATE TABLE t (id INTEGER, v JSON)',
  );
  expectDone(await sync('in.json', { table: 't' }), { inserted: 2 });
  expect(lake.rows('SELECT json_type(v) FROM t ORDER BY id')).toEqual([['text'], ['integer']]);
});

it('writes each field as its type, and that of an expression as its values', async () => {
  const { sync, text } = amongFiles({ 'in.csv': 'id,zip,ok,at\n1,007,yes,2024-01-31 09:00\n' });
  const fields = [
    { source: 'id', key: true, type: 'integer' },
    { source: 'ok', type: 'boolean' },
    { source: 'at', type: 'datetime' },
    { target: 'list', expression: '[zip, zip]' },
    { target: 'length', expression: 'size(zip)' },
  ];
  expectDone(await sync('in.csv', { file: 'out.json', recordPath: 'a.b' }, { fields }), { inserted: 1 });
  expect(JSON.parse(text('out.json'))).toEqual({
    a: { b: [{ id: 1, zip: '007', ok: true, at: '2024-01-31T09:00:00', list: ['007', '007'], length: 3 }] },
  });
});

it('keeps what is around the records, the keys that it does not write, and their types', async () => {
  const around = (records: string) => `\uFEFF{ "n": 1e2,\r\n"data": [${records}], "z": [[]] }\r\n`;
  const { sync, text } = amongFiles({
    'in.csv': 'id,v\n1,1.50\n2,7\n4,8\n',
    'out.json': around('{ "id": 1, "v": 1.5 }, {"mine": [1.10], "v": 2, "id": 2}, {"id": 3}'),
  });
  const mirror = () => sync('in.csv', { file: 'out.json', recordPath: 'data' }, { mode: 'mirror' });
  expectDone(await mirror(), { inserted: 1, updated: 1, deleted: 1 });
  expect(text('out.json')).toBe(
    around('\r\n  { "id": 1, "v": 1.5 },\r\n  {"mine":[1.10],"v":7,"id":2},\r\n  {"id":4,"v":8}\r\n'),
  );
  expectDone(await mirror(), { unchanged: 3 });
});

it('updates a value that has changed only in type, and refuses a key in another spelling', async () => {
  const { sync, text, write } = amongFiles({ 'in.jsonl': '{"id":1,"v":"5"}\n', 'out.jsonl': '{"id":1,"v":5}\n' });
  expectDone(await sync('in.jsonl', 'out.jsonl'), { updated: 1 });
  expect(text('out.jsonl')).toBe(text('in.jsonl'));
  write('out.jsonl', '{"ID":1}\n');
  expectRefused(await sync('in.jsonl', 'out.jsonl'), 'out.jsonl has a column "ID", and no "id"');
});

it.each([
  ['a.jsonl', '\uFEFF{"id":"é"}\r\n\r\n  \r\n', {}],
  ['a.jsonl', '{\n  "id": "\\u00e9"\n}', {}],
  ['a.json', '{"id":"é","id":"é"}', { recordPath: '.' }],
  ['a.json', '{"a":[{"x.y":1}],"x.y":{"z":[{"id":"é"}]}}', { recordPath: 'x.y.z' }],
  ['a.json', Buffer.from('\uFEFF[{"id":"é"}]', 'utf16le'), { encoding: 'utf-16le' }],
  ['a.jsonl.gz', Buffer.concat([gzipSync('{"id"'), gzipSync(':"é"}')]), {}],
])('reads %s as programs save it: %#', async (name, content, settings) => {
  expect(await amongFiles({ [name]: content }).read(name, settings)).toEqual([['id'], ['é']]);
});

it.each([
  ['a.json', '', 'it is empty'],
  ['a.json', '[{"id":1},\n{"id":2}', 'line 2, column 9: expected a comma or ], but the text ends'],
  ['a.json', '[{"id":1},]', 'line 1, column 11: expected a record, which is an object in { }, and found "]"'],
  ['a.json', '[{"id":1}] [{"id":2}]', 'line 1, column 12: expected the end'],
  ['a.json', '{"page":{"items":[{"id":1}]}}', 'it holds an object, and not an array. Set recordPath to page.items'],
  ['a.json', '{"id":1}\n{"id":2}\n', 'it holds one object after another. Set recordPath to "."'],
  ['a.json', Buffer.from('\uFEFF[]', 'utf16le'), 'it is not utf-8 text. Set encoding'],
  ['a.jsonl', '{"id":1}\n{"id":2', 'line 2, column 8: expected a comma or }, but the text ends'],
  ['a.jsonl', '{"id":1}\n{"id":NaN}', 'line 2, column 7: expected a value, and found "NaN"'],
  ['a.jsonl', '{"id":"a\n{"id":2}', 'line 1, column 9: expected the closing quote'],
  ['a.jsonl', `{"id":${'['.repeat(500)}`, 'line 1, column 506: values are nested more than 500 deep'],
  ['a.jsonl', `{"id":${'1'.repeat(200_001)}}`, 'line 1, column 200008: a number has more than 200,000 digits'],
  ['a.jsonl', `\n{"id":"${'x'.repeat(2 ** 25)}"}`, 'line 2, column 33554442: a record or a value is over 32 MiB'],
  ['a.jsonl', '[{"id":1}]', 'it holds an array'],
  ['a.jsonl', '{"ids":1}', 'there is no column "id". Did you mean'],
  ['a.jsonl.gz', '', 'it is empty, and so is not whole gzip'],
  ['a.jsonl.gz', '{"id":1}', 'it is not whole gzip'],
  ['a.jsonl.gz', Buffer.concat([gzipSync('{"id":1}'), Buffer.alloc(9)]), 'it is not whole gzip'],
  ['a.jsonl.gz', gzipSync(Buffer.alloc(65 * 2 ** 20, ' ')), 'it unpacks to over 500 times its size'],
])('refuses a faulty %s, and writes nothing: %#', async (name, content, cause) => {
  expectRefused(await amongFiles({ [name]: content }).sync(name, 'out.csv'), `${name}: ${cause}`);
});

it('refuses records with ever new keys, and a path that is missing or given twice', async () => {
  const keys = Array.from({ length: 20_001 }, (_, n) => `{"k${n}":1}`).join('\n');
  const { read } = amongFiles({ 'a.jsonl': keys, 'a.json': '{"a":[],"a":[]}' });
  await expect(read('a.jsonl')).rejects.toThrow('a.jsonl has more than 20,000 columns');
  await expect(read('a.json', { recordPath: 'b' })).rejects.toThrow('nothing at the recordPath b. Try a');
  await expect(read('a.json', { recordPath: 'a' })).rejects.toThrow('a is given twice');
});

it('rejects a row with a key given twice, or with half of a character, if the Mapping uses it', async () => {
  const { sync } = amongFiles({ 'in.jsonl': '{"id":1}\n{"id":2,"v":{"a":1,"a":2}}\n{"id":3,"v":"\\ud83d"}' });
  expect((await sync('in.jsonl', 'out.csv')).problems).toMatchObject([
    { place: 'in.jsonl line 2', column: 'v', cause: 'the key "a" is given twice, with different values' },
    { place: 'in.jsonl line 3', column: 'v', cause: '"\\ud83d" holds half of a character' },
  ]);
  expectDone(await sync('in.jsonl', 'out.csv', { excludeColumns: ['v'] }), { inserted: 3 });
});

it('reads a file with no records as no rows', async () => {
  const { sync, text } = amongFiles({ 'in.jsonl': '' });
  expectDone(await sync('in.jsonl', 'out.json'), { read: 0 });
  expect(text('out.json')).toBe('[]\n');
  expectDone(await sync('out.json', 'out.csv'), { read: 0 });
});

it.each(['csv', 'tsv', 'jsonl', 'json'])('writes %s.gz, and reads no part of one that is cut short', async (type) => {
  const { sync, path, text, write, read } = amongFiles({ 'in.csv': 'id,v\n1,a\n2,b\n' });
  await sync('in.csv', `out.${type}`);
  await sync('in.csv', `out.${type}.gz`);
  const packed = readFileSync(join(path, `out.${type}.gz`));
  expect(gunzipSync(packed).toString()).toBe(text(`out.${type}`));
  for (let length = 0; length < packed.length; length++) {
    write(`cut.${type}.gz`, packed.subarray(0, length));
    await expect(read(`cut.${type}.gz`)).rejects.toThrow('not whole gzip');
  }
});

it('gives the records that JSON.parse does, wherever the text is split', async () => {
  const record = fc.dictionary(fc.string({ unit: 'binary', maxLength: 3 }), fc.jsonValue({ maxDepth: 3 }));
  const split = fc.integer({ min: 1, max: 9 });
  const property = fc.asyncProperty(fc.array(record), fc.jsonValue(), split, async (data, other, size) => {
    const whole = JSON.stringify({ other, data, last: other }, null, size % 3);
    const pieces = whole.match(new RegExp(`.{1,${size}}`, 'gsu')) ?? [];
    const found: unknown[] = [];
    for await (const page of new JsonDocument('data').pages(Readable.from(pieces)))
      for (const { row } of page) found.push(JSON.parse(toJson(Object.fromEntries(row))));
    expect(JSON.stringify(found)).toBe(JSON.stringify(data));
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

it.each([['out.jsonl'], ['out.csv'], ['out.parquet'], [{ table: 'made', create: true }], [{ table: 'own' }]])(
  'leaves no old value in %j when the last record loses a key',
  async (target) => {
    const { sync, write } = amongFiles(
      { 'in.jsonl': '{"id":1,"sale":"half"}\n{"id":2}\n' },
      'CREATE TABLE own (id INTEGER PRIMARY KEY, sale TEXT)',
    );
    expectDone(await sync('in.jsonl', target), { inserted: 2 });
    write('in.jsonl', '{"id":1}\n{"id":2}\n');
    expectRefused(await sync('in.jsonl', target), 'the source no longer gives sale');
    expectDone(await sync({ file: 'in.jsonl', optionalColumns: ['sale'] }, target), { updated: 1, unchanged: 1 });
  },
);

it('takes a file with no records for no change in the columns', async () => {
  const { sync, write } = amongFiles({ 'in.json': '[{"id":1,"v":"a"}]' });
  expectDone(await sync('in.json', { table: 'made', create: true }), { inserted: 1 });
  write('in.json', '[]');
  expectDone(await sync('in.json', { table: 'made', create: true }), { read: 0 });
});

it('marks bytes as bytes', async () => {
  const { sync, text } = amongFiles(
    {},
    "CREATE TABLE t (id INTEGER PRIMARY KEY, b BLOB); INSERT INTO t VALUES (1, x'00FF')",
  );
  expectDone(await sync({ table: 't' }, 'out.jsonl'), { inserted: 1 });
  expect(text('out.jsonl')).toBe('{"id":1,"b":"\\\\x00ff"}\n');
  expectDone(await sync({ table: 't' }, 'out.jsonl'), { unchanged: 1 });
});

it.each(['out.csv', 'out.parquet'])('does not make %s with no columns', async (target) => {
  const { sync, write, path } = amongFiles({ 'in.json': '[]' });
  const all = { fields: [], mode: 'mirror' };
  expectDone(await sync('in.json', target, all), { read: 0 });
  expect(existsSync(join(path, target))).toBe(false);
  write('in.json', '[{"id":1}]');
  expectDone(await sync('in.json', target, all), { inserted: 1 });
});

it('has create make room for the numbers of later files', async () => {
  const { open } = amongFiles({
    'a.json': '[{"id":1,"price":1,"huge":1,"text":"1"}]',
    'b.json': '[{"id":2,"price":0.5,"huge":18446744073709551616}]',
  });
  const { headings } = await open('*.json', {}, { target: { create: true } });
  expect(headings.map(({ declared }) => declared?.column.declared)).toEqual([
    'bigint',
    'numeric',
    'numeric',
    undefined,
  ]);
});
