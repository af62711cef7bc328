import { expect, it } from 'vitest';
import { directory, meshops } from '../support/cli.ts';
import { doc, yamlOf, type Spec } from '../support/manifests.ts';
import { sqliteFile } from './driver-harness.ts';
import { ENDS, KEY, mapping, PAIRS, syncing } from './harness.ts';

const UPPERCASE = [{ transformer: 'strings.uppercase', config: { inField: 'v', outField: 'shouted' } }];
const query = (text: string) => ({ source: { connection: 'shop', query: text } });

it.each<[string, string, Spec, string]>([
  ['a query', 'Mapping', { ...ENDS, ...query('SELECT nothing FROM a') }, 'query: SELECT nothing'],
  [
    'a query that fails at a row',
    'Mapping',
    { ...ENDS, ...query(`SELECT k, json(v) AS v FROM a`), fields: [KEY, { source: 'v' }] },
    'query: SELECT k, json',
  ],
  ['a value', 'Mapping', { ...ENDS, fields: [KEY, { source: 'v', type: 'integer' }] }, '- source: v'],
  ['a column', 'Mapping', { ...ENDS, fields: [KEY, { source: 'vv', target: 'v' }] }, '- source: vv'],
  ['a target', 'Mapping', { ...ENDS, target: { connection: 'lake', table: 'none' } }, 'target:'],
  [
    "a Replication's table",
    'Replication',
    {
      source: { connection: 'shop' },
      target: { connection: 'lake', create: true },
      tables: [{ table: 'a', fields: [{ source: 'k' }, { source: 'v', type: 'integer' }] }],
    },
    '- source: v',
  ],
])('a run that fails for %s names its line', async (_name, kind, spec, line) => {
  const sides = {
    shop: sqliteFile(`${PAIRS.shop} INSERT INTO a (k, v) VALUES ('a', 'x')`),
    lake: sqliteFile(PAIRS.lake),
  };
  const connections = Object.entries(sides).map(([name, { type, config }]) =>
    doc('Connection', name, { workers: ['w'], type, config }),
  );
  const text = yamlOf([doc('Project', 'p'), ...connections, doc(kind, 'm', spec)]);
  const { stdout } = await meshops(['run', 'm', '--local'], { cwd: directory({ 'all.yaml': text }).path });
  const number = Number(/Failed: .* \(at all.yaml:(\d+)\)/.exec(stdout)?.[1]);
  expect(text.split('\n')[number - 1], stdout).toContain(line);
});

const creating = (source: string, more: Spec) =>
  mapping({
    target: { connection: 'lake', table: 'made', create: true },
    fields: [
      { ...KEY, type: 'string' },
      { source, type: 'string' },
    ],
    ...more,
  });

it.each<[string, string, string, Spec]>([
  ['behind transformers', 'Title', 'Titel', { sourceTransformers: UPPERCASE }],
  ['that a transformer makes', 'shouted', 'shoutde', { sourceTransformers: UPPERCASE }],
  ['of a query', 'Title', 'Titel', query('SELECT k, Title, count(*) AS n FROM a GROUP BY k')],
])('a misspelt column %s is blocked, and the target is left as it is', async (_name, right, wrong, more) => {
  const { project, lake } = await syncing({ shop: `${PAIRS.shop} ALTER TABLE a ADD Title TEXT` });
  await project.apply([creating(right, more)]);
  const { faults } = await project.tryApply([creating(wrong, more)]);
  expect(faults['Mapping/m']).toMatch(new RegExp(`^blocked: all.yaml:\\d+.*"${wrong}". Did you mean "${right}"\\?`));
  expect(lake.rows(`SELECT name FROM pragma_table_info('made')`).flat()).not.toContain(wrong);
});

it('leaves it to a run to add a column whose source only a run can see', async () => {
  const { project, lake, files, run } = await syncing();
  const columns = () => lake.rows(`SELECT name FROM pragma_table_info('made')`).flat();
  const file = { source: { file: 'in.csv' } };
  files.write('in.csv', 'k,Title,Genre\na,Dune,SF\n');
  await project.apply([creating('Title', file)]);
  await project.apply([creating('Titel', file)]);
  expect((await run()).reason).toContain('Did you mean "Title"?');
  expect(columns()).not.toContain('Titel');

  await project.apply([creating('Genre', file)]);
  expect(await run()).toMatchObject({ status: 'Complete', inserted: 1 });
  expect(lake.rows('SELECT Genre FROM made')).toEqual([['SF']]);
});
