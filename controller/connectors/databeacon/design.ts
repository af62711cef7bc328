import { IDENTIFIER } from '../../mesh/names.ts';
import type { TargetShape } from '../../mesh/open-table.ts';
import { describeColumn, idColumnOf, meadowColumns, type Column } from '../../sql/columns.ts';
import { dialectOf } from '../../sql/dialects.ts';
import { isAuditColumn, isDeletedFlag, isMeadowTable, isStamped } from '../../sql/soft-delete.ts';
import { diagnosticsIf, type Diagnostic } from '../../support/diagnostic.ts';
import { TABLE_PATH as TABLE, type TableDesign } from '../table-design.ts';
import type { TableTargetSpec } from '../table-specs.ts';
import type { NewColumn } from '../target.ts';
import { otherColumnNames, whyUnusable, whyUnwritable } from './column-names.ts';
import { storageForDeclared } from './declared-storage.ts';
import { asCreated, columnsToAdd, storageFor, tableFor, type NewTable } from './new-table.ts';

/** What `create` adds to the table. */
export function additionsFor(shape: TargetShape, spec: TableTargetSpec, added: readonly NewColumn[]): NewTable {
  const wanted = tableFor(spec.table, added, spec.where);
  return { ...wanted, columns: spec.create ? columnsToAdd(shape, wanted) : [] };
}

export function databeaconDesign(shape: TargetShape, spec: TableTargetSpec): TableDesign {
  const { name, engine, existing } = shape;
  const columns = existing?.columns ?? meadowColumns(name);
  const wayOut = dialectOf(engine).direct && wayOutFor(spec.connection);

  return {
    shape,
    needsPlainNames: true,
    otherNames: (unnamed, stated) => otherColumnNames(unnamed, stated, shape, spec.create === true),
    auditColumns: isMeadowTable(columns) ? columns.map((column) => column.name).filter(isAuditColumn) : [],
    isComputed: () => false,
    wayOut,
    tableDiagnostics: (all) => withWayOut(tableDiagnostics(shape, all), wayOut),
    columnDiagnostics: (column, isLeftOut) =>
      withWayOut(columnDiagnostics(column, shape, isLeftOut && !fills(column)), wayOut),
    whyUnwritable: (column) => whyUnwritable(column, shape),
    fills,
    storageFor: (field) => storageFor(field, engine),
    storageForDeclared(field) {
      const storage = storageForDeclared(field.declared.column, field.declared.engine, engine);
      if (storage.type !== 'text') return { storage, holdsAll: false };
      return { storage: storageFor({ ...field, type: 'text' }, engine), holdsAll: true };
    },
    asCreated: (storage) => asCreated({ name: '', ...storage }, engine),
    columnsWith: (added) => [
      ...(existing?.columns ?? []),
      ...additionsFor(shape, spec, added).columns.map((column) => asCreated(column, engine)),
    ],
  };

  function fills(column: Column): boolean {
    return isStamped(column) || column.name === `GUID${name}`;
  }
}

function wayOutFor(connection: string): string {
  return `give Connection/${connection} workers, which have no such limit`;
}

function withWayOut(diagnostics: readonly Diagnostic[], wayOut: string | undefined): Diagnostic[] {
  return diagnostics.map(({ path, message }) => ({ path, message: wayOut ? `${message}; or ${wayOut}` : message }));
}

/** The Data Mapper and a databeacon put a table's name into URLs and SQL as it is. */
export function nameDiagnostics({ connection, schema, table, meadowColumns }: TableTargetSpec): Diagnostic[] {
  const found = diagnosticsIf(
    [schema !== undefined, ['target', 'schema'], 'a databeacon writes only to the default schema. Leave it out'],
    [
      !IDENTIFIER.test(table),
      TABLE,
      'must be letters, digits and underscores for a databeacon, and not start with a digit',
    ],
    [meadowColumns === false, ['target', 'meadowColumns'], 'a databeacon makes no table without them. Leave it out'],
  );
  return withWayOut(found, wayOutFor(connection));
}

function tableDiagnostics(target: TargetShape, columns: readonly Column[]): Diagnostic[] {
  const { name, engine, server, existing } = target;
  const { created, isReservedForTable, leavesTablesUnquoted } = dialectOf(engine).writing;
  const id = idColumnOf(columns);
  const isMisread = existing?.facts && existing.endpointKey !== id?.name;
  return diagnosticsIf(
    [
      !created && columns.length > (existing?.columns.length ?? 0),
      ['target', 'create'],
      `a databeacon cannot make a table or a column in ${engine}. Make it in the database`,
    ],
    [
      (!existing || leavesTablesUnquoted) && isReservedForTable(name, server),
      TABLE,
      `${name} is a reserved word of ${engine}, and a databeacon would not quote it. Use another name`,
    ],
    [
      existing?.facts?.replacesOnConflict,
      TABLE,
      `${name} has ON CONFLICT REPLACE, by which one row's write deletes another row. Take that clause out`,
    ],
    [
      !id,
      TABLE,
      `${name} has no single primary key, which a databeacon needs in order to change a row. Add one, or write to a new table with create: true`,
    ],
    [
      isMisread && existing.endpointKey === undefined,
      TABLE,
      `a databeacon does not see ${name} in the schema ${String(existing?.facts?.schema)}. Write to one in public`,
    ],
    [
      isMisread,
      TABLE,
      `a databeacon does not take ${String(id?.name)} for the key of ${name}, and so could not change a row. It misses the key ` +
        'under a role that can only read, and mixes in that of a same-named table in another schema. Grant more, or rename the other table',
    ],
  );
}

/** A databeacon sends every column with every insert. `isFilledByUs` says that it is sent its default. */
function columnDiagnostics(column: Column, target: TargetShape, isFilledByUs: boolean): Diagnostic[] {
  const { name, defaultSql, autoIncrement, primaryKey, computed } = column;
  const table = target.name;
  const unusable = whyUnusable(name, target);
  const { whyUndefaultable, hidesGenerated, hasStrictBooleans } = dialectOf(target.engine).writing;
  const badDefault = defaultSql !== undefined && whyUndefaultable?.(column, target.server);
  const isSentThoughGenerated = computed ? !hidesGenerated : autoIncrement && !primaryKey && defaultSql === undefined;
  const takesOne = isDeletedFlag(column) && !(column.type === 'boolean' && hasStrictBooleans);
  return diagnosticsIf(
    [
      unusable,
      TABLE,
      `a databeacon cannot write to a table with a column named "${name}", which ${String(unusable)}. Rename it`,
    ],
    [
      isSentThoughGenerated,
      TABLE,
      `the database generates ${name}, and a databeacon would send a value for it with every insert. Write to a table without it`,
    ],
    [
      name === 'Deleted' && !takesOne,
      TABLE,
      `${table}.Deleted is ${describeColumn(column)}, and a databeacon sets any column of that name to 0 or 1. Rename it, or make it an integer`,
    ],
    [
      isFilledByUs && badDefault,
      TABLE,
      `the default of ${name} must be sent with every insert, and ${name} ${String(badDefault)}`,
    ],
  );
}
