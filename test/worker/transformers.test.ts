import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { compileExpression } from '../../controller/rows/expression.ts';
import { pipeline, transformerList, TRANSFORMERS } from '../../controller/rows/transformers/index.ts';
import { Decimal, isStruct, parseExactJson, toJson, type Row } from '../../controller/rows/value.ts';
import { KEY, PAIRS, syncing } from './harness.ts';

function rowOf(yaml: string): Row {
  const value = parseExactJson(JSON.stringify(parse(`{${yaml}}`)));
  return new Map(isStruct(value) ? Object.entries(value) : []);
}

function transform(transformer: string, config: string, rows: string) {
  const step = pipeline(transformerList.parse([{ transformer, config: parse(`{${config}}`) as unknown }]), 'list');
  return rows.split(' | ').flatMap((row) => step(rowOf(row)));
}

const shown = (rows: readonly Row[]) => rows.map((row) => toJson(Object.fromEntries(row)));

/** The transformer, its config, the rows that go in and those that come out. The digests are Python's. */
// prettier-ignore
const CASES = [
  ['strings.staticfield', 'field: b, value: x', 'a: 1', 'a: 1, b: x'],
  ['strings.set_default', 'inField: a, defaultValue: x', 'a: null | a: ""', 'a: x | a: ""'],
  ['strings.strip', 'inField: a, stripChars: "-]😀"', 'a: "😀-a-b]" | a: "--" | a: null', 'a: a-b | a: "" | a: null'],
  ['strings.lowercase', 'inField: a, outField: b', 'a: ÄB', 'a: ÄB, b: äb'],
  ['strings.uppercase', 'inOutMap: {a: a, b: c}', 'a: é, b: null', 'a: É, b: null, c: null'],
  ['strings.match_contains', 'inField: a, match: "b+c"', 'a: abbc | a: ac', 'a: true | a: false'],
  ['strings.join', 'inFields: [a, b], outField: a, separator: "-"', 'a: x, b: 1 | a: x, b: null', 'a: x-1, b: 1 | a: null, b: null'],
  ['strings.join_listfield', 'inField: a, outField: a', `a: [x, 1] | a: '["y"]' | a: null`, 'a: "x,1" | a: y | a: null'],
  ['strings.split', 'inField: a, outFields: [a, b], separator: "."', 'a: x.y.z | a: x', 'a: x, b: y.z | a: x, b: null'],
  ['strings.split_into_listfield', 'inField: a, separator: "."', 'a: x.y', 'a: [x, y]'],
  ['strings.quote', 'inField: a, outField: a', 'a: x', `a: "'x'"`],
  ['strings.replace', 'inField: a, search: "(o)", replace: "[$1$$]"', 'a: foo', 'a: "f[o$]o"'],
  ['strings.replace_all', 'inField: a, search: "o|😀", replace: "$9"', 'a: fo😀x', 'a: f$9$9x'],
  ['strings.substring', 'inField: a, start: -3, length: 2', 'a: ab😀cd', 'a: 😀c'],
  ['strings.add_prefix', 'inField: a, prefix: x', 'a: 1 | a: null', 'a: x1 | a: null'],
  ['strings.cast', 'inField: a', 'a: 1.5 | a: true', 'a: "1.5" | a: "true"'],
  ['strings.format', 'inField: a, format_string: "{{{value:06.2f}}} {value:*^7} {value:,.0f}"', 'a: -2.5 | a: 1234', 'a: "{-02.50} *-2.5** -2" | a: "{1234.00} *1234** 1,234"'],
  ['strings.hash', 'inFields: [a, b], outField: a, hashWhen: any-value-is-populated', 'a: abc, b: null | a: "", b: null', 'a: a9993e364706816aba3e25717850c26c9cd0d89d, b: null | a: null, b: null'],
  ['strings.to_object_id', 'inField: a', 'a: 507F1F77BCF86CD799439011', 'a: {$oid: 507f1f77bcf86cd799439011}'],
  ['frames.filter', 'filter: {a: 1, b: null}', 'a: 1, b: null | a: "1", b: null | a: 1, b: "" | a: 2, b: null', 'a: 1, b: null | a: "1", b: null'],
  ['frames.filter', 'filter: {a: null}, reverse: true', 'a: null | a: 0', 'a: 0'],
  ['frames.conditional', 'conditionField: a, ifTrue: on, ifFalse: 0', 'a: true | a: false | a: null', 'a: on | a: 0 | a: 0'],
  ['frames.rename_columns', 'columns: {a: b, b: a}', 'a: 1, b: 2', 'b: 1, a: 2'],
  ['frames.rename_columns', 'columns: [{from: a, to: c}]', 'a: 1', 'c: 1'],
  ['frames.copy_columns', 'columns: [{from: a, to: b}]', 'a: 1', 'a: 1, b: 1'],
  ['frames.drop_columns', 'columns: [a]', 'a: 1, b: 2', 'b: 2'],
  ['frames.project_columns', 'columns: [c, a]', 'a: 1, b: 2, c: 3', 'c: 3, a: 1'],
  ['frames.distinct', 'columns: [a]', 'a: 2, b: 1 | a: 1, b: 2 | a: 2, b: 3', 'a: 2, b: 1 | a: 1, b: 2'],
  ['frames.extract_nested_rows', 'iterField: a, fieldMap: {x: n.m}, colMap: {y: b}', `a: '[{"n":{"m":1}},{}]', b: 7`, 'x: 1, y: 7 | x: null, y: 7'],
  ['frames.coalesce', 'fields: [a, b], outField: a', 'a: null, b: 2 | a: 0, b: 2', 'a: 2, b: 2 | a: 0, b: 2'],
  ['frames.coalesce_if', 'conditionField: a, conditionValue: x, trueField: b, falseField: a, outField: a', 'a: x, b: 1 | a: y, b: 1', 'a: 1, b: 1 | a: y, b: 1'],
  ['structs.staticfield', 'field: a, value: {n: [1]}, only_add_if_missing: true', 'b: 1 | a: 2', 'b: 1, a: {n: [1]} | a: 2'],
  ['structs.jsonpath', 'inField: a, outField: a, jsonPath: $.l.*.n', `a: '{"l":[{"n":1},{}]}' | a: {} | a: null`, 'a: [1, null] | a: "" | a: ""'],
  ['structs.jsonpath', 'inField: a, outField: a, jsonPath: "$[1].constructor", defaultValue: 0', 'a: [0, {}] | a: [0, {constructor: x}]', 'a: 0 | a: x'],
  ['structs.to_extended_json', 'inField: a', 'a: [1, 1.5, 3000000000]', `a: '[1,{"$numberDouble":"1.5"},{"$numberLong":"3000000000"}]'`],
  ['structs.from_extended_json', 'inField: a', `a: '{"at": {"$date": "2024-01-31T13:00:00+01:00"}}'`, 'a: {at: "2024-01-31T12:00:00.000Z"}'],
  ['structs.compose_struct', 'map: {x: a}, outField: a', 'a: 1', 'a: {x: 1}'],
  ['structs.compose_list_of_structs', 'map: {x: a, y: b}, outField: a', 'a: [1, 2], b: [3]', 'a: [{x: 1, y: 3}, {x: 2, y: null}], b: [3]'],
  ['structs.list_columns_to_key_value_rows', 'keyField: k, listField: v', 'a: [1, 2], b: [3], c: 4 | a: [5]', 'k: a, v: 1 | k: a, v: 2 | k: b, v: 3'],
  ['int.divide', 'inField: a, outField: a, factor: 1024', 'a: 2600 | a: "1024" | a: null', 'a: 3 | a: 1 | a: null'],
  ['int.fillna', 'inField: a', 'a: null | a: 5', 'a: 0 | a: 5'],
  ['int.to_int64', 'inField: a', 'a: "042"', 'a: 42'],
  ['regex.replace', 'inField: a, query: "(?P<d>\\\\d)", replace: "<${d}>", maxN: 2', 'a: "123"', 'a: <1><2>3'],
  ['regex.match_single', 'inField: a, query: "@(.+)"', 'a: x@y.z | a: none', 'a: y.z | a: null'],
  ['misc.sam_from_dn', 'inField: a', `a: 'CN=Doe\\, Jos\\C3\\A9,OU=x'`, 'a: "Doe, José"'],
  ['misc.lookup', 'inField: a, outField: a, mapping: {se: Sweden}', 'a: Se | a: dk', 'a: Sweden | a: DK'],
  ['misc.guid_from_fields', 'inFields: [a, b], outField: a', 'a: x, b: 1', 'a: c23027f1-6e3f-5cb0-909d-811f2c944362, b: 1'],
] as const;

it.each(CASES)('%s with %s', (transformer, config, rows, result) => {
  expect(shown(transform(transformer, config, rows))).toEqual(shown(result.split(' | ').map(rowOf)));
});

it('has a case for each of the 44 transformers', () => {
  expect(new Set(CASES.map(([name]) => name))).toEqual(new Set(Object.keys(TRANSFORMERS)));
  expect(Object.keys(TRANSFORMERS)).toHaveLength(44);
});

it.each([
  ['strings.to_object_id', 'inField: a', 'a: 507f', 'is not an ObjectId'],
  ['int.divide', 'inField: a, factor: 1', 'a: 3000000000', 'too large for Int32'],
  ['structs.jsonpath', 'inField: a, jsonPath: $.x', 'a: "{oops"', 'is not JSON'],
  [
    'strings.cast',
    'inField: nmae',
    'name: x',
    'list[0], strings.cast: there is no column "nmae". Did you mean "name"?',
  ],
])('%s refuses what it cannot do', (transformer, config, rows, message) => {
  expect(() => transform(transformer, config, rows)).toThrow(message);
});

it('answers for a pattern that would make a backtracking engine hang', () => {
  const text = `${'a'.repeat(200)}!`;
  expect(shown(transform('strings.match_contains', 'inField: a, match: "^(a+)+$"', `a: ${text}`))).toEqual([
    '{"a":false}',
  ]);
  expect(compileExpression('[a].exists(x, x.matches("^(a+)+$")) || a.matches("^(a+)+$")')(new Map([['a', text]]))).toBe(
    false,
  );
});

it.each([
  ['price * 3', '0.3'],
  ['round(price / 3, 2)', '0.03'],
  ['n * 1.1', '3.3'],
  ['big + 1', '9007199254740994'],
  ['price > 0 && price == 0.1 && -price < 0.0', 'true'],
  ['string(price) + "!"', '"0.1!"'],
  ['toDecimal(text) + price', '1.6'],
  ['price == null ? null : round(price, 1)', '0.1'],
  ['n > 5 ? 1.5 : (n > 2 ? null : "few")', 'null'],
  ['json(doc).tags.map(t, t + "s")', '["as"]'],
])('works out %s exactly', (source, result) => {
  const row = rowOf(`n: 3, text: "1.5", doc: '{"tags":["a"]}'`)
    .set('price', new Decimal('0.10'))
    .set('big', 9007199254740993n);
  expect(toJson(compileExpression(source)(row))).toBe(result);
});

it('names the column whose number is text, or null', () => {
  expect(() => compileExpression('qty * 2')(rowOf('qty: null'))).toThrow('qty is null: begin with qty == null ?');
  expect(() => compileExpression('qty * 1.5')(rowOf('qty: "2"'))).toThrow('qty is text: toDecimal() makes a number');
});

describe('in a run', () => {
  const use = (transformer: string, config: unknown) => ({ transformer, config });

  it('flattens a JSON column, and copies the columns that come out', async () => {
    const { lake, sync } = await syncing({
      shop: `CREATE TABLE a (id INTEGER PRIMARY KEY, address JSON); INSERT INTO a (address) VALUES ('{"city":"Malmö","street":"Ågatan","zip":"01234"}')`,
      lake: 'CREATE TABLE b (id INTEGER PRIMARY KEY, city TEXT, street TEXT, zip TEXT)',
    });
    const columns = ['city', 'street', 'zip'];
    const sourceTransformers = [
      ...columns.map((outField) =>
        use('structs.jsonpath', { inField: 'address', jsonPath: `$.${outField}`, outField }),
      ),
      use('frames.project_columns', { columns }),
    ];
    await sync({ sourceTransformers, mode: 'mirror', fields: [] });
    expect(lake.rows('SELECT city, street, zip FROM b')).toEqual([['Malmö', 'Ågatan', '01234']]);
  });

  it('writes ObjectIds as Extended JSON, and knows them again', async () => {
    const [kept, gone] = ['a'.repeat(24), 'b'.repeat(24)];
    const { lake, sync, writesOfRerun } = await syncing({
      shop: `CREATE TABLE a (_id TEXT); INSERT INTO a VALUES ('${kept}')`,
      lake: `CREATE TABLE b (id INTEGER PRIMARY KEY, _id JSON); INSERT INTO b (_id) VALUES ('{"$oid": "${gone}"}')`,
    });
    const list = [use('strings.to_object_id', { inField: '_id' })];
    const spec = { mode: 'mirror', maxDeletePercent: 100, insertionTransformers: list, deletionTransformers: list };
    expect(await sync({ ...spec, fields: [{ source: '_id', key: true }] })).toMatchObject({ inserted: 1, deleted: 1 });
    expect(lake.rows('SELECT _id FROM b')).toEqual([[`{"$oid":"${kept}"}`]]);
    expect(await writesOfRerun()).toEqual([]);
  });

  it('compares behind destination transformers, and writes updates through insertion transformers', async () => {
    const { lake, sync, writesOfRerun } = await syncing({
      shop: `${PAIRS.shop} INSERT INTO a (k, v) VALUES ('a', 'same'), ('b', 'new'), ('c', 'added')`,
      lake: `CREATE TABLE b (id INTEGER PRIMARY KEY, k TEXT, doc JSON, locked INTEGER);
             INSERT INTO b (k, doc, locked) VALUES ('a', '{"v": "same"}', 0), ('b', '{"v":"old"}', 0), ('x', '{}', 0), ('y', '{}', 1)`,
    });
    await sync({
      mode: 'mirror',
      destinationTransformers: [use('structs.jsonpath', { inField: 'doc', jsonPath: '$.v', outField: 'v' })],
      insertionTransformers: [
        use('structs.compose_struct', { map: { v: 'v' }, outField: 'doc' }),
        use('frames.drop_columns', { columns: ['v'] }),
      ],
      deletionTransformers: [use('frames.filter', { filter: { locked: false } })],
    });
    expect(lake.rows('SELECT k, doc FROM b ORDER BY k')).toEqual([
      ['a', '{"v": "same"}'],
      ['b', '{"v":"new"}'],
      ['c', '{"v":"added"}'],
      ['y', '{}'],
    ]);
    expect(await writesOfRerun()).toEqual([]);
  });

  it('refuses to insert a row under a key that the next run would not find', async () => {
    const { shop, sync, pairs } = await syncing();
    shop.insert('a (k)', [['a']]);
    const { reason } = await sync({
      fields: [KEY],
      insertionTransformers: [use('strings.uppercase', { inField: 'k' })],
    });
    expect([reason, pairs()]).toEqual([expect.stringContaining('would be read back as k="A"'), []]);
  });
});
