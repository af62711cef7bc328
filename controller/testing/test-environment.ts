import { existsSync } from 'node:fs';
import { copyFile, mkdir, utimes, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { asFile, placeOf } from '../connectors/specs.ts';
import { connectionKind, resolveTable } from '../kinds/connection.ts';
import { withWorkers } from '../kinds/direct.ts';
import { find } from '../kinds/kind.ts';
import { isSync } from '../kinds/sync-planning.ts';
import { openConnection } from '../mesh/databeacon.ts';
import type { ResourceId } from '../mesh/names.ts';
import { meadowColumns } from '../sql/columns.ts';
import { writeTable } from '../mesh/objects/table.ts';
import { futureTable } from '../reconcile/future-table.ts';
import { applyPlan, planMesh, type Applied, type ManagedMesh } from '../reconcile/pass.ts';
import type { Row } from '../rows/value.ts';
import { convert, type Cell } from '../rows/convert.ts';
import type { ScratchModules } from '../scratch/scratch-modules.ts';
import { fullName } from '../sql/describe.ts';
import { isMeadowTable } from '../sql/soft-delete.ts';
import type { Path } from '../support/diagnostic.ts';
import { diffRows, type RowDiff } from './row-diff.ts';
import { createTable, insertRows, selectRows, type ScratchTable } from './scratch-tables.ts';
import { hasMeadowColumns, standInColumns } from './stand-ins.ts';
import { writtenToModule } from './test-modules.ts';
import { besideTest, errorAt, rowsInFile, typedRows, writtenRows, type TestCase, type Types } from './test-rows.ts';
import type { Expectation, GivenFile, GivenTable, TestedTable } from './test-spec.ts';

/** A sandbox that is one test's own. */
export interface TestEnvironment {
  test: TestCase;
  managed: ManagedMesh;
  filesDir: string;
  modules: ScratchModules;
  databaseOf: (connection: string) => string;
  /** By place, the types that the test gave to the columns of tables that no Schema declares. */
  made: Map<string, Types>;
}

export async function applyAll({ managed }: TestEnvironment): Promise<Applied> {
  return applyPlan(managed, await planMesh(managed));
}

/** Applies again, as a table that a seed, the test or an earlier run has made can be what it waited for. */
export async function requireReady(environment: TestEnvironment, resource: ResourceId): Promise<void> {
  const { state, reason = '' } = (await applyAll(environment)).states.find((one) => one.resource === resource) ?? {};
  if (state === 'in-sync') return;
  const advice = reason.includes('there is no table') ? '\nA table that no Schema declares belongs under given.' : '';
  throw new Error(`${resource} is ${String(state)}: ${reason}${advice}`);
}

export async function giveFile({ test, filesDir }: TestEnvironment, given: GivenFile, path: Path): Promise<void> {
  const file = join(filesDir, given.file);
  await mkdir(dirname(file), { recursive: true });
  if (given.copyOf === undefined) await writeFile(file, given.text ?? '');
  else await copyFile(join(test.root, await besideTest(test, given.copyOf, [...path, 'copyOf'])), file);
  // A run waits for a file, or a pattern's folder, that was written a moment ago.
  for (let name = given.file; name !== '.'; name = dirname(name)) await utimes(join(filesDir, name), 0, 0);
  await utimes(filesDir, 0, 0);
}

export async function giveTable(environment: TestEnvironment, given: GivenTable, path: Path): Promise<void> {
  const { test, managed, made } = environment;
  const written = await writtenRows(test, given, path);
  const existing = await findTable(environment, given);
  if (typeof existing !== 'string') {
    const stated = (['columns', 'primaryKey'] as const).find((field) => given[field]);
    if (stated) throw errorAt(test, [...path, stated], `${placeOf(given)} has its columns already`);
    insertRows(existing, written);
    return;
  }

  const { scope, client } = managed;
  const isMeadows = hasMeadowColumns(given, scope);
  const columns = standInColumns(test, given, path, written, isMeadows);
  const types = new Map(columns.map(({ name, type }) => [name, type]));
  const table = { path: environment.databaseOf(given.connection), name: fullName(given), types };
  if (isMeadows && find(scope, connectionKind, given.connection).spec.beacon) {
    const ref = resolveTable(scope, given);
    await writeTable(client.hub, await openConnection(client.hub, ref), { desired: { ...ref, columns } });
  } else createTable(table, columns);
  made.set(placeOf(given), types);
  insertRows(table, written);
}

/** Compares the columns that the expected rows name. */
export async function compareRows(environment: TestEnvironment, expected: Expectation, path: Path): Promise<RowDiff> {
  const written = await writtenRows(environment.test, expected, path);
  const { types, added, read } = await openActual(environment, expected, path);
  const wanted = typedRows(written, types);
  // Where no row is expected, any that is there is shown by the table's own columns.
  const own = [...types.keys()].filter((name) => !added.includes(name));
  const names = [written.columns, own].find(({ length }) => length) ?? [...types.keys()];
  return diffRows(
    names.map((name) => ({ name, type: types.get(name) ?? 'text' })),
    wanted.map((row) => names.map((name) => row.get(name) ?? null)),
    read(names),
  );
}

/** Such as NaN, which a Parquet file can hold. */
const ANY_CELL = /./;

interface Actual {
  types: Types;
  /** The names of Meadow's columns, where they are not the table's own data. */
  added: readonly string[];
  read: (columns: readonly string[]) => Cell[][];
}

async function openActual(environment: TestEnvironment, expected: Expectation, path: Path): Promise<Actual> {
  const fail = (message: string): Error => errorAt(environment.test, path, message);
  if ('module' in expected) {
    const written = await writtenToModule(environment.modules, expected);
    if (!written) throw fail(`no run wrote to ${placeOf(expected)}${expected.options ? ' with these options' : ''}`);
    return { ...written, added: [] };
  }
  if ('table' in expected) {
    const table = await findTable(environment, expected);
    if (typeof table === 'string') throw fail(table);
    // In a plain table that a worker writes, a column named Deleted is data.
    const isMeadows =
      !withWorkers(environment.managed.scope, expected.connection) ||
      isMeadowTable([...table.types.keys()].map((name) => ({ name, type: 'text' })));
    const added = isMeadows ? meadowColumns(expected.table).map(({ name }) => name) : [];
    return { types: table.types, added, read: (columns) => selectRows(table, columns, isMeadows) };
  }
  if (!existsSync(join(environment.filesDir, expected.file))) throw fail(`no run wrote ${expected.file}`);
  const targets = [...environment.managed.scope.resources.values()]
    .filter(isSync)
    .map(({ spec }) => asFile(spec.target));
  const { recordPath } = targets.find((target) => target?.file === expected.file) ?? {};
  const { types, rows } = await rowsInFile(environment.filesDir, { file: expected.file, recordPath }, fail);
  const cellIn = (row: Row, name: string): Cell => convert(row.get(name) ?? null, types.get(name) ?? 'text', ANY_CELL);
  return { types, added: [], read: (names) => rows.map(({ row }) => names.map((name) => cellIn(row, name))) };
}

/** With the types that the manifests declare, as SQLite's own tell no date from text. Or words that say there is none. */
async function findTable(environment: TestEnvironment, one: TestedTable): Promise<ScratchTable | string> {
  const { desired, live } = (await applyAll(environment)).pass;
  const found = futureTable(resolveTable(environment.managed.scope, one), desired.objects, live);
  if (typeof found === 'string') return found;
  const declared = (found.columns ?? []).map(({ name, type }) => [name, type] as const);
  const types = new Map([...declared, ...(environment.made.get(placeOf(one)) ?? [])]);
  return { path: environment.databaseOf(one.connection), name: fullName(one), types };
}
