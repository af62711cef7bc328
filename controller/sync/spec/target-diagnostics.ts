import { missingColumns, whereUses } from '../../connectors/column-uses.ts';
import { whyUnusable, whyUnwritable } from '../../connectors/databeacon/column-names.ts';
import type { TargetShape } from '../../mesh/open-table.ts';
import { describeColumn, idColumnOf, type Column } from '../../sql/columns.ts';
import { dialectOf } from '../../sql/dialects.ts';
import { isDeletedFlag, isStamped } from '../../sql/soft-delete.ts';
import { equalities } from '../../sql/where.ts';
import { diagnosticsIf, type Diagnostic, type Path } from '../../support/diagnostic.ts';
import type { ResolvedFields } from './fields.ts';
import type { NamedField } from './naming.ts';
import { isDirect, type SyncSpec } from './schema.ts';

const TABLE = ['target', 'table'];

/** What a databeacon could not write faithfully to the target. `columns` are those that it has, or will have. */
export function targetDiagnostics(
  spec: SyncSpec,
  resolved: ResolvedFields,
  target: TargetShape,
  columns: readonly Column[],
): Diagnostic[] {
  const [unusable] = tableDiagnostics(target, columns);
  if (unusable) return [unusable];
  const { fields, isComplete } = resolved;
  const where = 'where' in spec.target ? spec.target.where : undefined;
  const fixed = equalities(where).map(({ column }) => column);
  const written = new Set([...fields.filter(({ readOnly }) => !readOnly).map((field) => field.target), ...fixed]);
  const inserts = isComplete && isDirect(spec) && !fields.some(({ key, readOnly }) => key && readOnly);
  const isKeyless = isComplete && !fields.some(({ key }) => key);
  return [
    ...missingColumns(whereUses(where, ['target']), columns),
    ...(isDirect(spec) ? fields : []).flatMap((field, index) =>
      fieldDiagnostics(field, field.implied ? ['fields'] : ['fields', index], target, columns),
    ),
    ...columns.flatMap((column) => columnDiagnostics(column, target, inserts && !written.has(column.name))),
    ...diagnosticsIf([
      isKeyless && target.existing?.facts?.referenced.length,
      ['fields'],
      `with no key, a changed row is deleted and inserted again, and other rows refer to those of ${target.name}. Give a field key: true`,
    ]),
  ];
}

function tableDiagnostics(target: TargetShape, columns: readonly Column[]): Diagnostic[] {
  const { name, engine, server, existing } = target;
  const { created, isReservedForTable } = dialectOf(engine).writing;
  const id = idColumnOf(columns);
  const isMisread = existing?.facts && existing.endpointKey !== id?.name;
  return diagnosticsIf(
    [
      !created && columns.length > (existing?.columns.length ?? 0),
      ['target', 'create'],
      `a databeacon cannot make a table or a column in ${engine}. Make it in the database`,
    ],
    [
      (!existing || engine === 'SQLite') && isReservedForTable(name, server),
      TABLE,
      `${name} is a reserved word of ${engine}, and a databeacon would not quote it. Use another name`,
    ],
    [existing?.facts?.isView, TABLE, `${name} is a view. Write to a table`],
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

function fieldDiagnostics(
  field: NamedField,
  path: Path,
  target: TargetShape,
  columns: readonly Column[],
): Diagnostic[] {
  const column = columns.find(({ name }) => name === field.target);
  const orExclude = field.implied ? `, or leave it out with excludeColumns: [${String(field.source)}]` : '';
  if (!column) {
    const [missing] = missingColumns([[field.target, path]], columns);
    return [
      { path, message: `${target.name}: ${String(missing?.message)}${orExclude && ` Give it a field${orExclude}`}` },
    ];
  }
  const why = field.readOnly ? undefined : whyUnwritable(column, target);
  return diagnosticsIf([why, path, `${column.name} ${String(why)}${orExclude || ', or set readOnly'}`]);
}

/** A databeacon sends every column with every insert. `isLeftOut` says that no field fills it. */
function columnDiagnostics(column: Column, target: TargetShape, isLeftOut: boolean): Diagnostic[] {
  const { name, nullable, defaultSql, autoIncrement, primaryKey, computed } = column;
  const table = target.name;
  const unusable = whyUnusable(name, target);
  const isFilledByUs = isLeftOut && !isStamped(column) && name !== `GUID${table}` && !computed;
  const isRequired = (nullable === false || primaryKey) && autoIncrement !== undefined;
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
      isFilledByUs && isRequired && defaultSql === undefined,
      ['fields'],
      `${table}.${name} takes no null and has no default. Give it a field`,
    ],
    [
      isFilledByUs && badDefault,
      TABLE,
      `the default of ${name} must be sent with every insert, and ${name} ${String(badDefault)}`,
    ],
  );
}
