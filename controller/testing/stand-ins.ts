import { asTable, placeOf } from '../connectors/specs.ts';
import { withWorkers } from '../kinds/direct.ts';
import { isKind } from '../kinds/kind.ts';
import { schemaKind } from '../kinds/schema.ts';
import { isSync, servedTablesIn } from '../kinds/sync-planning.ts';
import type { MeshScope } from '../manifests/resolve.ts';
import { IDENTIFIER } from '../mesh/names.ts';
import { meadowColumns, type Column } from '../sql/columns.ts';
import { fullName } from '../sql/describe.ts';
import { noSuchColumn } from '../rows/value.ts';
import { uniqueBy } from '../support/collections.ts';
import type { Path } from '../support/diagnostic.ts';
import { copiesOtherColumns } from '../sync/spec/schema.ts';
import { typeOfValues } from './scratch-tables.ts';
import { errorAt, type WrittenRows } from './test-rows.ts';
import type { GivenTable, Test } from './test-spec.ts';

/** Whether the table that stands in for a given one, which no Schema declares, is made with Meadow's columns. */
export function hasMeadowColumns(given: GivenTable, scope: MeshScope): boolean {
  if (given.primaryKey || !IDENTIFIER.test(fullName(given))) return false;
  if (!withWorkers(scope, given.connection)) return true;
  const place = placeOf(given);
  const isCreatedWithThem = [...scope.resources.values()]
    .filter(isSync)
    .some(({ spec: { target } }) => placeOf(target) === place && asTable(target)?.meadowColumns);
  return isCreatedWithThem || servedTablesIn(scope.resources).has(place);
}

/** Those that the test states, and those that its rows name. `path` leads to `given`. */
export function standInColumns(
  test: Test,
  given: GivenTable,
  path: Path,
  { columns: names, rows }: WrittenRows,
  isMeadows: boolean,
): Column[] {
  const stated = Object.entries(given.columns ?? {}).map(([name, type]) => ({ name, type }));
  const guessed = names.map((name) => ({ name, type: typeOfValues(rows.map(({ row }) => row.get(name) ?? null)) }));
  if (!stated.length && !guessed.length)
    throw errorAt(test, path, `no Schema declares ${placeOf(given)}, so with no rows it needs columns`);
  const added = isMeadows ? meadowColumns(given.table) : [];
  const columns: Column[] = uniqueBy([...added, ...stated, ...guessed], ({ name }) => name.toLowerCase());
  const known = columns.map(({ name }) => name);
  const { primaryKey = [] } = given;
  primaryKey.forEach((name, index) => {
    if (!known.includes(name)) throw errorAt(test, [...path, 'primaryKey', index], noSuchColumn(name, known));
  });
  return columns.map((column) => (primaryKey.includes(column.name) ? { ...column, primaryKey: true } : column));
}

/** A stand-in can have Meadow's id, which the real table need not have. Copied to a table of the same name, that would block a Mapping. */
export function withoutStandInIds({ spec: { given, seed } }: Test, scope: MeshScope): MeshScope {
  const declared = [...scope.resources.values()]
    .filter((one) => isKind(one, schemaKind))
    .flatMap(({ spec }) => spec.tables.map(({ name }) => placeOf({ connection: spec.connection, table: name })));
  const made = (seed ? [] : given)
    .filter((one) => 'table' in one && hasMeadowColumns(one, scope))
    .map(placeOf)
    .filter((place) => !declared.includes(place));
  const resources = [...scope.resources].map(([id, resource]) => {
    if (!isSync(resource)) return [id, resource] as const;
    const { target, excludeColumns = [] } = resource.spec;
    const source = asTable(resource.spec.source);
    const collides = source && source.table === asTable(target)?.table && made.includes(placeOf(source));
    if (!collides || !copiesOtherColumns(resource.spec)) return [id, resource] as const;
    return [
      id,
      { ...resource, spec: { ...resource.spec, excludeColumns: [...excludeColumns, `ID${source.table}`] } },
    ] as const;
  });
  return { ...scope, resources: new Map(resources) };
}
