import { expect, test } from 'vitest';
import { MAPPER, useMesh, type Row } from './mesh.ts';

const mesh = useMesh();

async function transform(name: string, inputs: Row, OperationConfiguration: Row) {
  const settings = { ...inputs, OperationConfiguration };
  const { Result, ElapsedMs, ...counts } = await mesh.outputs(MAPPER, `DataMapperTransform:${name}Records`, settings);
  return { rows: JSON.parse(String(Result)) as unknown, ...counts };
}

test('a transform fails when its input did not arrive', async () => {
  const reply = await mesh.dispatch(MAPPER, 'DataMapperTransform:ExtractRecords', { OperationConfiguration: {} });
  expect(reply).toMatchObject({ status: 500 });
});

test('Extract filters as text, and turns every value into text', async () => {
  const Records = JSON.stringify([{ k: 1, n: 0, gone: null, o: { a: [5, 6] }, 'a b': false }, { k: 2 }]);
  const Projection = {
    n: '{~D:Record.n~}',
    gone: '{~D:Record.gone~}',
    fallback: '{~D:Record.gone:none~}',
    deep: '{~D:Record.o.a[1]~}/{~D:Record.a b~}',
    object: '{~D:Record.o~}',
    literal: 'k',
    constant: 5,
  };
  const row = { n: '0', gone: '', fallback: 'none', deep: '6/false', object: '[object Object]', literal: 'k' };
  expect(await transform('Extract', { Records }, { Filter: { k: '1' }, Projection })).toEqual({
    rows: [{ GUIDRecord: '', ...row, constant: '' }],
    RecordCount: 1,
    FilteredOutCount: 1,
    Errors: [],
  });
});

test('Unnest gives a row per element, and skips parents without an array', async () => {
  const Records = [
    { id: 1, parts: '[{"f":"a"},{"f":"b"}]' },
    { id: 2, parts: null },
  ];
  const config = {
    Entity: 'Part',
    GUIDTemplate: 'p-{~D:Record.id~}-{~D:Record.ElementIndex~}',
    ArrayPath: 'parts',
    Filter: { f: 'b' },
    ElementProjection: { Form: '{~D:Element.f~}' },
    ParentCarry: { Parent: '{~D:Record.id~}' },
  };
  expect(await transform('Unnest', { Records }, config)).toEqual({
    rows: [{ GUIDPart: 'p-1-1', Parent: '1', Form: 'b' }],
    RecordCount: 1,
    ElementCount: 1,
    FilteredOutCount: 1,
    SkippedNoArray: 1,
    Errors: [],
  });
});

test('Aggregate skips nulls, rounds means and strips GUIDs', async () => {
  const Records = [...['1', 1, 2, null].map((n) => ({ g: 'A-1', n })), { g: null, n: 'text' }];
  const names = ['Count', 'Sum', 'Mean', 'Min', 'Max', 'CountDistinct', 'CollectDistinct', 'Median'];
  const Aggregates = [...names.map((As) => ({ Source: 'n', Function: As, As })), { Source: '*', Function: 'Count' }];
  const { rows } = await transform(
    'Aggregate',
    { Records },
    { GroupBy: ['g'], Aggregates, GUIDTemplate: 'g-{~D:Record.g~}' },
  );
  expect(rows).toMatchObject([
    { g: 'A-1', GUIDAggregate: 'g-A1', Count: 3, Sum: 4, Mean: 1.33, Min: 1, Max: 2, Median: null, 'count_*': 4 },
    { g: null, GUIDAggregate: 'g-', Sum: null, Max: null, CountDistinct: 1, CollectDistinct: 'text' },
  ]);
});

test('Aggregate with only GroupBy is a DISTINCT that tells 1 from "1"', async () => {
  const Records = [1, '1', 1].map((key) => ({ key, other: 'x' }));
  expect(await transform('Aggregate', { Records }, { GroupBy: ['key'] })).toEqual({
    rows: [{ key: 1 }, { key: '1' }],
    RecordCount: 2,
    GroupCount: 2,
  });
});

test.each([
  ['DateMonth', ['2024-02-01', '2023-12-31', null, '2024-02-29'], ['2023-12', 1], ['2024-02', 2]],
  ['NumericRange', [20, 105, 'text', '29'], ['100-109', 1], ['20-29', 2]],
])('Histogram by %s drops rows without a bucket, and sorts as text', async (BucketKind, values, ...buckets) => {
  const Aggregates = [{ Source: '*', Function: 'Count', As: 'n' }];
  const config = { BucketColumn: 'v', BucketKind, Aggregates, GUIDTemplate: '{~D:Record.Bucket~}' };
  const { rows } = await transform('Histogram', { Records: values.map((v) => ({ v })) }, config);
  expect(rows).toEqual(buckets.map(([Bucket, n]) => ({ Bucket, n, GUIDHistogram: String(Bucket).replace('-', '_') })));
});

const sides = {
  SourceRecords: [{ id: 1, note: null }, { id: 2, note: 'x' }, { id: null }],
  RelatedRecords: [{ of: '1', rank: 1 }, { of: 1, rank: 10 }, { of: 1, rank: 9 }, { of: ' ' }],
};
const join = { JoinOn: { SourceField: 'id', RelatedField: 'of' } };

test('Intersect keeps types and nulls, and writes composite templates literally', async () => {
  const Projection = { note: '{~D:Source.note~}', rank: 'rank', both: '{~D:Record.id~}!' };
  const OrderBy = [{ Field: 'rank', Direction: 'desc' }];
  const config = { ...join, Projection, OrderBy, Limit: 2, GUIDTemplate: 'i-{~D:Related.rank~}' };
  expect(await transform('Intersect', sides, config)).toEqual({
    rows: [10, 9].map((rank) => ({ note: null, rank, both: Projection.both, GUIDIntersection: `i-${rank}` })),
    RecordCount: 2,
    MatchedSourceCount: 1,
    UnmatchedSourceCount: 2,
    EmittedUnmatchedCount: 0,
    UnkeyedSourceCount: 1,
    UnkeyedRelatedCount: 1,
    JoinMode: 'Inner',
  });
});

test.each([
  [
    'LeftOuter',
    [
      { id: 1, rank: 1, _Matched: true },
      { id: 2, _Matched: false },
    ],
  ],
  ['Unmatched', [{ id: 2 }]],
])('Intersect as %s still drops rows without a key', async (JoinMode, expected) => {
  const config = { ...join, JoinMode, Limit: 1, Projection: { id: 'id', rank: '{~D:Related.rank~}' } };
  expect((await transform('Intersect', sides, config)).rows).toEqual(expected);
});
