import { expect, it } from 'vitest';
import { doc, load, yamlOf, type Doc, type Spec } from '../support/manifests.ts';
import { ENDS, KEY, mapping } from './harness.ts';

const base = [
  doc('Project', 'p', { binds: { year: 2000 } }),
  ...['shop', 'lake'].map((name) => doc('Connection', name, { beacon: name })),
];
const problems = (...docs: Doc[]) => load({ 'all.yaml': yamlOf([...base, ...docs]) }).messages.join('\n');
const query = (text: string) => ({ source: { connection: 'shop', query: text } });
const filtered = { ...ENDS.source, where: [{ column: 'k', value: 1 }] };

it.each<[Spec, string]>([
  [
    { ...query('SELECT 1 AS v'), target: { file: 'out.csv' }, fields: [{ source: 'v' }] },
    'needs a field with key: true',
  ],
  [{ fields: [KEY, { source: 'v', value: 1 }] }, 'needs exactly one of source, value, expression and lookup'],
  [{ fields: [KEY, { source: 'v', target: 'k' }] }, 'another field has the target "k"'],
  [{ fields: [{ ...KEY, alowNull: false }] }, 'Did you mean "allowNull"?'],
  [{ fields: [KEY, { target: 'v', expression: '1 +' }] }, 'fields[1].expression'],
  [
    { fields: [KEY, { target: 'v', lookup: { connection: 'lak', table: 't', match: { a: 'b' }, column: 'c' } }] },
    'there is no Connection/lak',
  ],
  [{ sourceTransformers: [{ transformer: 'strings.upercase' }] }, 'Did you mean "strings.uppercase"?'],
  [{ sourceTransformers: [{ transformer: 'strings.cast', config: { infield: 'a' } }] }, 'Did you mean "inField"?'],
  [
    { sourceTransformers: [{ transformer: 'regex.match_single', config: { inField: 'a', query: '(a)\\1' } }] },
    'no backreferences',
  ],
  [{ source: { file: '../secrets.csv' } }, "must be a path inside the worker's --files-dir"],
  [{ target: { file: '/etc/out.csv' } }, "must be a path inside the worker's --files-dir"],
  [{ source: { ...ENDS.source, were: [] } }, 'Did you mean "where"?'],
  [{ source: { ...ENDS.source, where: [{ column: 'k', value: null }] } }, 'write op: is null'],
  [{ source: { connection: 'shop', query: `SELECT ':max' AS k`, binds: { max: 1 } } }, 'the query has no :max'],
  [query('SELECT 1; DROP TABLE a'), 'must be one SELECT statement'],
  [{ ...query('SELECT :year, :term'), schedule: '0 * * * *' }, ':term has no value, and a scheduled run cannot ask'],
  [{ mode: 'mirror', source: filtered }, 'Say which rows are its own with target.where'],
  [{ mode: 'mirror', ...query('SELECT * FROM a WHERE k > 1') }, 'Say which rows are its own with target.where'],
  [{ worker: 'meshops-wroker' }, 'Did you mean "meshops-worker"?'],
])('reports %j with its position', (spec, message) => {
  const found = problems(mapping(spec));
  expect(found).toContain(message);
  expect(found).toMatch(/^all\.yaml:\d+/);
});

it('accepts a keyless mirror, a filtered one that claims all rows, and a bind that can be asked for', () => {
  expect(problems(mapping({ mode: 'mirror', fields: [] }))).toBe('');
  expect(problems(mapping({ mode: 'mirror', source: filtered, target: { ...ENDS.target, where: [] } }))).toBe('');
  expect(problems(mapping(query('SELECT :term')))).toBe('');
});

it('reports a missing bind of a step in a scheduled Batch', () => {
  const batch = doc('Batch', 'b', { steps: ['Mapping/m'], schedule: '0 * * * *' });
  expect(problems(mapping(query('SELECT :term')), batch)).toContain('Mapping/m has no value for :term');
});

it.each([
  [['=', 'eu'], ['=', 'us'], true],
  [['in', ['eu', 'uk']], ['not in', ['uk', 'eu']], true],
  [['<', 2000], ['>=', 2000], true],
  [['<', '2024-01-01'], ['>', '2024-06-01'], true],
  [['is null'], ['=', 'eu'], true],
  [['<=', 2000], ['>=', 2000], false],
  [['=', 'eu'], ['=', 'EU'], false],
  [['=', 1], ['in', ['1.0', 2]], false],
  [['=', 'eu'], ['!=', 'us'], false],
  [['=', 'eu'], [], false],
])('lets a mirror of %j share its target with a writer of %j: %s', (ours, theirs, allowed) => {
  const [own, other] = [ours, theirs].map(([op, value]) => ({
    ...ENDS.target,
    where: op ? [{ column: 'r', op, value }] : [],
  }));
  const found = problems(mapping({ mode: 'mirror', target: own }), mapping({ target: other }, 'other'));
  expect(found).toMatch(allowed ? /^$/ : /Mapping\/other also writes to lake\.b/);
});
