import { describe, expect, it } from 'vitest';
import { parseSelector, selects } from '../../controller/kinds/selector.ts';
import { annotated, doc, load, of, yamlOf, type Doc, type Spec } from '../support/manifests.ts';

const BASE = [doc('Project', 'shop'), doc('Connection', 'db', { beacon: 'b' })];
const ENDS = { source: { connection: 'db', table: 'Book' }, target: { connection: 'db', table: 'Copy' } };
const GUIDTemplate = `book-${of('IDBook')}`;
const Projection = { Title: of('Title') };
const Aggregates = [{ Source: '*', Function: 'Count', As: 'N' }];
const JOIN = { RelatedEntity: 'Author', JoinOn: { SourceField: 'A', RelatedField: 'A' } };
const CONFIGS: Record<string, Spec> = {
  Extraction: { GUIDTemplate, Projection },
  Unnest: { GUIDTemplate, ArrayPath: 'List', ElementProjection: { A: of('A', 'Element') } },
  PassthroughClone: { GUIDTemplate },
  Aggregation: { GUIDTemplate, GroupBy: ['IDBook'], Aggregates },
  SQLAggregate: { GUIDTemplate, GroupBy: ['IDBook'], Aggregates },
  Histogram: { GUIDTemplate, BucketColumn: 'Day', Aggregates },
  Intersection: { GUIDTemplate, ...JOIN, Projection },
  SQLJoin: { GUIDTemplate, ...JOIN, OrderBy: 'IDBook', Projection: { IDBook: of('IDBook') } },
};

const operation = (name: string, spec: Spec = {}, type = 'Extraction', config: Spec = {}) =>
  doc('Operation', name, { type, ...ENDS, config: { ...CONFIGS[type], ...config }, ...spec });
const check = (...docs: Doc[]) => load({ 'a.yaml': yamlOf([...BASE, ...docs]) });
const causes = (...docs: Doc[]) => check(...docs).problems.map(({ message }) => message);

it('refuses a canary that names nothing to run', () => {
  const rollout = [{ name: 'first', canaries: ['one', 'Operation/onee', 'Connection/db'] }];
  const docs = [doc('Project', 'shop', { rollout }), ...BASE.slice(1), operation('one')];
  expect(load({ 'a.yaml': yamlOf(docs) }).problems.map(({ message }) => message)).toEqual([
    'spec.rollout[0].canaries[1]: there is no Operation/onee to run. Did you mean "Operation/one"?',
    'spec.rollout[0].canaries[2]: there is no Connection/db to run.',
  ]);
});

it('reports every mistake at once, each with its place and a suggestion', () => {
  const text = `apiVersion: meshops.dev/v1
kind: Operation
metadata: { name: one }
spec:
  type: Extraction
  source: { connection: dbb, table: Book }
  target: { connection: db, table: Copy }
  shedule: "0 2 * * *"
  schedule: "61 * * * *"
  resetMode: replace
  config:
    GUIDTemplate: "book-{~D:Record.IDBook~}"
    Projection:
      Title: {~D:Record.Title~}
---
apiVersion: meshops.dev/v1
kind: Batch
metadata: { name: two }
spec:
  steps: [onee]
  description: \${missing}
`;
  const { project, messages } = load({ 'base.yaml': yamlOf(BASE), 'ops.yaml': text });
  expect(project).toBeUndefined();
  expect(messages).toEqual([
    'ops.yaml:6:13: spec.source.connection: there is no Connection/dbb. Did you mean "db"?',
    'ops.yaml:8:3: spec.shedule: unknown field. Did you mean "schedule"?',
    expect.stringMatching(/^ops\.yaml:9:3: spec.schedule: "61 \* \* \* \*" is not a usable cron expression/),
    'ops.yaml:10:3: spec.resetMode: must be one of Append, Replace, not "replace". Did you mean "Replace"?',
    'ops.yaml:14:7: spec.config.Projection.Title: must be text, not a map. Put the template in quotes',
    'ops.yaml:20:11: spec.steps[0]: there is no Operation/onee. Did you mean "one"?',
    'ops.yaml:21:3: spec.description: variable "missing" is not defined. For a literal ${, write $${',
  ]);
});

describe('settings that the Data Mapper would ignore or misread', () => {
  it.each(Object.keys(CONFIGS))('a plain %s has none', (type) => {
    expect(causes(operation('one', {}, type))).toEqual([]);
  });

  it.each<[string, Spec, RegExp]>([
    ['Extraction', { GUIDTemplate: undefined }, /GUIDTemplate: is required/],
    ['Extraction', { GUIDTemplate: 'fixed' }, /every row would get the same GUID/],
    ['Extraction', { Entity: 'Other' }, /must be the target's table, Copy/],
    ['Extraction', { Projection: { A: 5 } }, /turns 5 into empty text/],
    ['Extraction', { Projection: { A: null } }, /must be text, not null/],
    ['Extraction', { Projection: { A: '{~D:Title~}' } }, /Write Record.Title/],
    ['Extraction', { Projection: { A: '{~D:Pict.settings.Password~}' } }, /not a column of the row/],
    ['Extraction', { Projection: { A: '{~D:Record.a.b(Pict)~}' } }, /not a column of the row/],
    ['Extraction', { Projection: { A: '{~LV:Record.A~}' } }, /not a tag that meshops allows/],
    ['Extraction', { Projection: { A: '{~D:Record.A}' } }, /not of the form/],
    ['Extraction', { Projection: { A: '{~DJ:Record.A~}' } }, /gives the whole row/],
    ['Extraction', { Solvers: ['A = UPPER(Record.A)'] }, /"UPPER" is not a solver function/],
    ['Extraction', { Solvers: ['A = Record.Zip'] }, /leading zeros/],
    ['Extraction', { Solvers: ['A = IF(Record.A, "!=", 1, 2, 3)'] }, /reads "!=" as "=="/],
    ['Extraction', { Solvers: ['Record.A + 1'] }, /Column = expression/],
    ['Extraction', { FilterExpression: 'FBV~A~GTE~1' }, /not "GTE"/],
    ['Extraction', { FilterExpression: 'FBX~A~EQ~1' }, /not one of the filter instructions/],
    ['Extraction', { FilterExpression: 'FBV~A~IN~a,b' }, /IN means "is null"/],
    ['Extraction', { FilterExpression: 'FBV~A~EQ~a~b' }, /cannot hold ~/],
    ['Extraction', { FilterExpression: 'FBV~A~LK~%25a%25' }, /looks URL-encoded/],
    ['Extraction', { FilterExpression: 'FBV~A"; --~EQ~1' }, /not a column name/],
    ['Extraction', { FilterExpression: 'FOP~0~(~0~FBV~A~EQ~1' }, /bracket/],
    ['Extraction', { Solvers: ['A = Record.B == "x"'] }, /any two words/],
    ['Unnest', { ParentCarry: { A: of('A', 'Element') } }, /Write Record.Element.A/],
    ['PassthroughClone', { Filter: { A: 1 } }, /ignores Filter/],
    ['PassthroughClone', { ChunkSize: 10 }, /does not pass ChunkSize on/],
    ['Aggregation', { Aggregates: [{ Source: 'A', Function: 'Median', As: 'M' }] }, /must be one of Count/],
    ['Aggregation', { Aggregates: [{ Source: '*', Function: 'Sum', As: 'M' }] }, /only with Count/],
    ['Aggregation', { Aggregates: [{ Source: 'A', Function: 'Sum', As: 'IDBook' }] }, /two results are called/],
    ['Aggregation', { GUIDTemplate: 'day-{~DateYMD:Record.A~}' }, /reads only/],
    ['SQLAggregate', { GUIDTemplate: `row-${of('Title')}` }, /"Title" would be empty/],
    ['SQLAggregate', { FilterExpression: 'FBD~A~EQ~2020-01-01' }, /not one of the filter instructions/],
    [
      'SQLAggregate',
      { FilterExpression: 'FBV~A~EQ~1', Filter: [{ Column: 'A', Operator: 'IS NULL' }] },
      /cannot go with/,
    ],
    ['Histogram', { BucketKind: 'DateWeek' }, /must be one of DateYear/],
    ['Histogram', { BucketSize: 5 }, /ignored with any other/],
    ['Intersection', { Projection: { A: `${of('A')} ${of('B')}` } }, /out as it stands/],
    ['Intersection', { JoinMode: 'Unmatched', GUIDTemplate: `gone-${of('A', 'Related')}` }, /no Related side/],
    ['Intersection', { RelatedConnectionHash: 'other' }, /there is no Connection\/other/],
    ['SQLJoin', { FilterExpression: 'FBV~A~EQ~1' }, /ignores FilterExpression/],
    ['SQLJoin', { Projection: { IDBook: 'text' } }, /alone/],
  ])('%s with %j is refused', (type, config, message) => {
    expect(causes(operation('one', {}, type, config))).toEqual([expect.stringMatching(message)]);
  });

  it("a Mapping's Solvers are refused", () => {
    const mappingConfiguration = { GUIDTemplate, Mappings: Projection, Solvers: ['A = 1 + 1'] };
    expect(causes(doc('Mapping', 'one', { ...ENDS, mappingConfiguration }))).toEqual([
      expect.stringMatching(/ignores a mapping's Solvers/),
    ]);
  });
});

describe('faults between resources', () => {
  it.each<[string, Doc[], RegExp]>([
    ['a duplicate name', [operation('one'), operation('one')], /Operation\/one is already declared at a.yaml:\d+:3/],
    [
      'a cycle',
      [operation('a', { dependsOn: ['b'] }), operation('b', { dependsOn: ['a'] })],
      /cycle: Operation\/a → Operation\/b → Operation\/a/,
    ],
    ['a dependency on itself', [operation('a', { dependsOn: ['a'] })], /cycle: Operation\/a → Operation\/a/],
    ['a step that cannot run', [doc('Batch', 'b', { steps: ['Connection/db'] })], /cannot be run/],
    [
      'a Replace with another writer',
      [operation('a', { resetMode: 'Replace' }), operation('b')],
      /db.Copy is also used by Operation\/b.*only writer/,
    ],
    ['a shared hash', [operation('a'), operation('b', { hash: 'a' })], /hash "a" is also used/],
    [
      'one connection name on two beacons',
      [doc('Connection', 'other', { beacon: 'c', name: 'DB' })],
      /unique on the whole mesh/,
    ],
  ])('%s blocks resources, and does not reject the revision', (_name, docs, message) => {
    const { project, messages } = check(...docs);
    expect(messages[0]).toMatch(message);
    expect(project).toBeDefined();
  });

  it('follows a chain that is longer than the call stack is deep', () => {
    const batches = Array.from(
      { length: 12_000 },
      (_, n) =>
        `{"apiVersion":"meshops.dev/v1","kind":"Batch","metadata":{"name":"b${n}"},"spec":{"steps":["one"],"dependsOn":["Batch/b${(n + 1) % 12_000}"]}}`,
    );
    const { messages } = load({ 'a.yaml': yamlOf([...BASE, operation('one')]), 'b.yaml': batches.join('\n---\n') });
    expect(messages).toEqual([expect.stringMatching(/cycle: Batch\/b0 → Batch\/b1 .* … → Batch\/b0$/)]);
  });
});

describe('other fields', () => {
  const schema = (table: Spec) =>
    doc('Schema', 's', { connection: 'db', tables: [{ name: 'T', columns: [], ...table }] });

  it.each<[Doc, RegExp]>([
    [doc('Project', 'second'), /a source has one Project/],
    [doc('Connection', 'Upper', { beacon: 'b' }), /lower-case/],
    [annotated(operation('one'), { adpot: 'true' }), /Did you mean "meshops.dev\/adopt"/],
    [operation('one', { type: 'Agregation' }), /Did you mean "Aggregation"/],
    [operation('one', { schedule: '0 0 30 2 *' }), /not a usable cron/],
    [operation('one', { title: 2024 }), /must be text, not a number. Put it in quotes/],
    [operation('one', { title: 'a\0b' }), /holds a NUL/],
    [operation('one', { meshSelector: { matchLabels: { env: 'nowhere' } }, titel: 'x' }), /Did you mean "title"/],
    [
      doc('Mesh', 'm', { url: 'https://me:hunter2@hub.example' }),
      /^spec.url: cannot hold credentials, a query or a fragment$/,
    ],
    [
      doc('Mesh', 'm', { url: 'http://hub', auth: { username: 'u', password: 'hunter2' } }),
      /^spec.auth.password: must be \{ secret: NAME \} or \{ age: CIPHERTEXT \}$/,
    ],
    [
      doc('Mesh', 'm', { url: 'http://hub', auth: { username: 'u', password: { secret: '../../etc/passwd' } } }),
      /spec.auth.password/,
    ],
    [
      doc('Connection', 'c', { beacon: 'b', type: 'MySQL', config: { password: { secrett: 'X' } } }),
      /spec.config.password: must be/,
    ],
    [doc('Connection', 'c', { beacon: 'b', type: 'Postgres', config: {} }), /Did you mean "PostgreSQL"/],
    [schema({ columns: [{ name: 'deleted', type: 'boolean' }] }), /"deleted" is there already/],
    [schema({ columns: [{ name: 'A', type: 'integer', size: 4 }] }), /only with type string/],
    [schema({ indexes: [{ columns: ['GUIDt'] }] }), /Did you mean "GUIDT"/],
  ])('refuses %j', (resource, message) => {
    expect(causes(resource)).toEqual([expect.stringMatching(message)]);
  });

  it('needs a Project, and a Mesh or --url but not both', () => {
    expect(load({}).messages).toEqual([expect.stringContaining('there is no Project')]);
    expect(load({ 'a.yaml': yamlOf(BASE) }, {}).messages).toEqual([expect.stringContaining('--url')]);
    const withMesh = { 'a.yaml': yamlOf([...BASE, doc('Mesh', 'm', { url: 'http://hub' })]) };
    expect(load(withMesh, { url: 'http://other' }).messages).toEqual([
      '--url is only for a project that declares no Mesh',
    ]);
  });

  it('refuses two Meshes with one URL, however it is written', () => {
    const meshes = [doc('Mesh', 'a', { url: 'http://hub' }), doc('Mesh', 'b', { url: 'http://HUB:80/' })];
    expect(causes(...meshes)).toEqual(['spec.url: is also the URL of Mesh/a']);
  });
});

describe('variables and meshes', () => {
  const overlays = [
    { meshSelector: { matchLabels: { env: 'prod' } }, vars: { a: 'overlay', b: 'overlay', c: 'overlay' } },
  ];
  const fleet = [
    doc('Project', 'shop', {
      vars: { a: 'project', b: 'project', c: 'project', d: 'in ${mesh.name}', port: 1, list: ['T'] },
      overlays,
    }),
    doc('Mesh', 'eu', { url: 'http://eu', vars: { a: 'mesh', b: 'mesh' } }, { labels: { env: 'prod' } }),
    doc('Mesh', 'lab', { url: 'http://lab' }, { labels: { env: 'dev' } }),
  ];
  const configs = (config: Spec, vars?: Record<string, string>) => {
    const text = yamlOf([...fleet, doc('Connection', 'db', { beacon: 'b', type: 'MySQL', config })]);
    const { project, messages } = load({ 'a.yaml': text }, { vars });
    return project?.meshes.map(({ resources }) => (resources.get('Connection/db')?.spec as Spec).config) ?? messages;
  };

  it('come from --var, then the Mesh, then overlays, then the Project', () => {
    expect(configs({ all: '${a}, ${b}, ${c}, ${d}, ${mesh.labels.env}' }, { a: 'flag' })).toEqual([
      { all: 'flag, mesh, overlay, in eu, prod' },
      { all: 'flag, project, project, in lab, dev' },
    ]);
  });

  it('keep their type when alone, and are never read again', () => {
    const config = {
      port: '${port}',
      list: '${list}',
      a: '${a}',
      literal: '$${a} {~D:Record.A~} $5',
      key: { secret: 'KEY_${mesh.name}' },
    };
    expect(configs(config, { port: '5432', a: '${b}: [x' })[0]).toEqual({
      ...{ port: 5432, list: ['T'], a: '${b}: [x' },
      ...{ literal: '${a} {~D:Record.A~} $5', key: { secret: 'KEY_eu' } },
    });
  });

  it.each([
    ['${prot}', /Did you mean "port"/],
    ['${HOME}', /"HOME" is not defined/],
    ['x${list}', /has to stand alone/],
    ['${a', /not closed/],
  ])('refuse %s', (text, message) => {
    expect(configs({ text })).toEqual([expect.stringMatching(message)]);
  });

  it('refuse a --var that nothing declares or uses', () => {
    expect(configs({}, { prot: '1' })).toEqual(['--var prot: no manifest declares or uses this variable']);
  });

  it('let two resources share a name when no mesh selects both', () => {
    const only = (env: string) => doc('Connection', 'db', { beacon: env, meshSelector: { matchLabels: { env } } });
    const { project, messages } = load({ 'a.yaml': yamlOf([...fleet, only('prod'), only('dev')]) });
    expect(messages).toEqual([]);
    expect(project?.meshes.map(({ resources }) => resources.get('Connection/db')?.spec)).toMatchObject([
      { beacon: 'prod' },
      { beacon: 'dev' },
    ]);
  });

  it.each([
    ['env=prod', true],
    ['env==dev', false],
    ['env!=dev,region in (us, eu)', true],
    ['region notin (eu)', false],
    ['env,!canary', true],
    ['tier!=edge', true],
    ['constructor', false],
  ])('are chosen by the selector %s', (text, chosen) => {
    expect(selects(parseSelector(text), { env: 'prod', region: 'eu' })).toBe(chosen);
  });
});
