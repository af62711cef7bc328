import { execFileSync } from 'node:child_process';
import { expect, onTestFinished } from 'vitest';
import { outcomeOf } from '../../controller/graphs/outcome.ts';
import { addressOf, meshOf } from '../../controller/kinds/mesh.ts';
import { connect } from '../../controller/mesh/client.ts';
import { runGraph } from '../../controller/mesh/runs.ts';
import { applyPlan, planMesh, type PassOptions, type ManagedMesh } from '../../controller/reconcile/pass.ts';
import { needsAttention } from '../../controller/reconcile/states.ts';
import { viewOf } from '../../controller/reconcile/plan-view.ts';
import { secretsFrom } from '../../controller/secrets/store.ts';
import { Rows, unique, type Row } from '../contract/mesh.ts';
import { doc, load, of, table, yamlOf, type Doc, type Spec } from './manifests.ts';
import type { TestMesh } from './mesh.ts';

export { table };

const BEACONS = { shop: 'source-beacon', lake: 'lake-databeacon' };
type Side = keyof typeof BEACONS;

const BOOK = { Title: 'string', Genre: 'string', Year: 'integer' };

/** A new database: on the PostgreSQL server that `MESH_POSTGRES` names, and otherwise a SQLite file. */
export function database(mesh: TestMesh, name: string) {
  const server = mesh.url === process.env.MESH_URL && process.env.MESH_POSTGRES;
  if (!server) return { type: 'SQLite', config: { SQLiteFilePath: `${name}.sqlite` } };
  execFileSync('psql', [server, '-c', `CREATE DATABASE "${name}"`]);
  const { hostname: host, port, username: user, password } = new URL(server);
  return {
    type: 'PostgreSQL',
    config: { host, port: Number(port), user, password, database: name },
    sendSecretsViaHub: true,
  };
}

/**
 * A Project with a name of its own, the Connections `shop` and `lake`, and by default the tables `shop.Book` and
 * `lake.Copy`. Each call takes the rest of its resources, so a test reads as a series of commits.
 */
export function shopOn(mesh: TestMesh, tables: Partial<Record<Side, Spec[]>> = {}, name = unique('test-')) {
  const slug = (side: Side) => `${name}-${side}`;
  const sides = ['shop', 'lake'] as const;
  const defaults = { shop: [table('Book', BOOK)], lake: [table('Copy', BOOK)] };
  const env: Record<string, string> = {};
  const connections = sides.map((side) =>
    doc('Connection', side, { name: slug(side), beacon: BEACONS[side], ...database(mesh, slug(side)) }),
  );
  const base = [
    doc('Project', name),
    doc('Mesh', 'main', { url: mesh.url }),
    ...connections,
    ...sides.map((side) => doc('Schema', side, { connection: side, tables: tables[side] ?? defaults[side] })),
  ];

  /** A given resource takes the place of the base's one of the same kind and name. */
  const withBase = (docs: readonly Doc[]) => [
    ...base.filter(
      (one) => !docs.some(({ kind, metadata }) => kind === one.kind && metadata.name === one.metadata.name),
    ),
    ...docs,
  ];

  function target(docs: readonly Doc[]): ManagedMesh {
    const { project, messages } = load({ 'all.yaml': yamlOf(withBase(docs)) }, {});
    const scope = project?.meshes[0];
    if (!scope) throw new Error(messages.join('\n'));
    const secrets = secretsFrom({ env });
    const client = connect(addressOf(meshOf(scope).spec, secrets));
    onTestFinished(() => client.http.close());
    return { project, scope, secrets, client };
  }

  async function plan(docs: readonly Doc[], options?: PassOptions) {
    const next = target(docs);
    const view = viewOf(next.scope, await planMesh(next, options));
    const reasons = Object.fromEntries(view.blocked.map(({ resource, reason }) => [resource, reason]));
    return {
      ...view,
      reasons,
      lines: view.changes.map(({ action, type, resource }) => `${action} ${type} of ${resource}`),
    };
  }

  /** Gives the resources that it left in need of attention, with the state and reason of each. */
  async function tryApply(docs: readonly Doc[], options?: PassOptions) {
    const next = target(docs);
    const applied = await applyPlan(next, await planMesh(next, options));
    const faults = applied.states
      .filter(needsAttention)
      .map((one) => [one.resource, `${one.state}: ${String(one.reason)}`] as const);
    return { ...applied, faults: Object.fromEntries(faults) };
  }

  /** Applies, and holds meshops to its word: all went well, and the next plan is empty. */
  async function apply(docs: readonly Doc[], options?: PassOptions) {
    const applied = await tryApply(docs, options);
    expect(applied.faults).toEqual({});
    expect((await plan(docs)).changes).toEqual([]);
    return applied;
  }

  const hash = (id: string) => `meshops.${name}.${id.replace('/', '.').toLowerCase()}`;
  const isOurs = (text: unknown) => String(text).startsWith(`meshops.${name}.`);
  const nameIn = (text: unknown) => String(text).slice(`meshops.${name}.`.length);
  const schedules = async () => (await mesh.list('/Schedule')).filter(({ TargetHash }) => isOurs(TargetHash));
  onTestFinished(async () => {
    if (mesh.url !== process.env.MESH_URL) return;
    for (const { GUID } of await schedules()) await mesh.call('DELETE', `/Schedule/${String(GUID)}`);
    for (const { Hash } of await mesh.list('/Operation'))
      if (isOurs(Hash)) await mesh.call('DELETE', `/Operation/${String(Hash)}`);
  });

  const ends = {
    source: { connection: 'shop', table: 'Book' },
    target: { connection: 'lake', table: 'Copy' },
    scope: name,
    // Many tests write only the columns that they are about.
    allowBlankColumns: true,
  };
  const templates = { Title: of('Title'), Genre: of('Genre'), Year: of('Year') };
  const GUIDTemplate = `book-${of('IDBook')}`;
  const panel = { type: 'list-paged', connection: 'lake', table: 'Copy' };

  return {
    ...{ name, env, slug, hash, plan, apply, tryApply },
    target,
    yaml: (docs: readonly Doc[]) => yamlOf(withBase(docs)),
    project: (spec: Spec) => doc('Project', name, spec),
    connection: (side: Side, spec: Spec) =>
      doc('Connection', side, { ...connections[sides.indexOf(side)]?.spec, ...spec }),
    operation: (id: string, spec: Spec = {}) =>
      doc('Operation', id, { type: 'Extraction', ...ends, config: { GUIDTemplate, Projection: templates }, ...spec }),
    mapping: (id: string, spec: Spec = {}) =>
      doc('Mapping', id, { ...ends, mappingConfiguration: { GUIDTemplate, Mappings: templates }, ...spec }),
    dashboard: (id: string, spec: Spec = {}) => doc('Dashboard', id, { scope: name, layout: panel, ...spec }),

    run: async (id: string) => outcomeOf(await runGraph(target([]).client.hub, hash(id), () => undefined)),
    /** The table's endpoint must be enabled. */
    async insert(side: Side, into: string, rows: readonly Row[]) {
      const reply = await mesh.rest(BEACONS[side], 'PUT', `/1.0/${slug(side)}/${into}/Upserts/Detailed`, rows);
      expect(reply).toMatchObject({ Counts: { Succeeded: rows.length } });
    },
    remove: (side: Side, from: string, id: number) =>
      mesh.rest(BEACONS[side], 'DELETE', `/1.0/${slug(side)}/${from}/${id}`),
    sql: (side: Side, SQL: string) => mesh.sql(BEACONS[side], slug(side), SQL),
    /** The given columns of the rows that are not deleted, in the order of their GUIDs' code points. */
    async rows(from: string, ...columns: string[]) {
      const all = await mesh.sql(BEACONS.lake, slug('lake'), `SELECT * FROM "${from}" WHERE "Deleted" = 0`);
      all.sort((a, b) => (String(a[`GUID${from}`]) < String(b[`GUID${from}`]) ? -1 : 1));
      return all.map((row) => columns.map((column) => row[column]));
    },

    /** The names of the Project's graphs, less the ledger. */
    graphs: async () =>
      (await mesh.list('/Operation'))
        .filter(({ Hash }) => isOurs(Hash))
        .map(({ Hash }) => nameIn(Hash))
        .filter((one) => one !== 'ledger')
        .sort(),
    schedules: async () =>
      (await schedules())
        .map((one) => `${nameIn(one.TargetHash)} ${String(one.CronExpression)}${one.Active ? '' : ' stopped'}`)
        .sort(),
    scheduleEntries: schedules,
    configRows: (from = 'OperationConfig') =>
      mesh.sql(
        'configs-databeacon',
        'platform-configs',
        `SELECT * FROM ${from} WHERE Scope = '${name}' AND Deleted = 0 ORDER BY Hash`,
      ),
    async savedMappings() {
      const { Mappings } = (await (await fetch(`${mesh.mapperUrl}/mapper/mappings?scope=${name}`)).json()) as Row;
      return Rows.parse(Mappings);
    },
  };
}

export type Shop = ReturnType<typeof shopOn>;
