import { isBinary } from '../mesh/dialects.ts';
import { hasFilter, unusedBinds } from '../mesh/sql-query.ts';
import { idColumnOf, isStamped, type ExactColumn } from '../mesh/table-shape.ts';
import type { Condition } from '../mesh/where.ts';
import { noSuchColumn } from '../rows/value.ts';
import { repeats } from '../support/collections.ts';
import { under, type Flaw, type Path } from '../support/flaw.ts';
import { IDENTIFIER } from './job.ts';
import { named, type NamedField } from './sync-naming.ts';
import { isDirect, type FieldSpec, type SyncSpec } from './sync-spec.ts';

/** Pairs of a condition and, for when it holds, a flaw. */
function flawsIf(...checks: [holds: unknown, path: Path, message: string][]): Flaw[] {
  return checks.filter(([holds]) => holds).map(([, path, message]) => ({ path, message }));
}

function fieldFlaws(field: FieldSpec): Flaw[] {
  const { source, value, expression, lookup, target, key, type, precision, scale } = field;
  const origins = [source, value, expression, lookup].filter((origin) => origin !== undefined).length;
  const tuned = field.ignore ?? field.compare ?? field.triggerUpdate;
  return flawsIf(
    [
      origins !== 1,
      [],
      'needs exactly one of source, value, expression and lookup. For null, write expression: "null"',
    ],
    [origins === 1 && !source && !target, ['target'], 'is required'],
    [key && tuned !== undefined, ['key'], 'a key takes no ignore, compare or triggerUpdate'],
    [field.format && type !== 'date' && type !== 'datetime', ['format'], 'goes only with type date or datetime'],
    [(precision ?? scale) !== undefined && type !== 'decimal', ['type'], 'must be decimal, with precision or scale'],
    [Number(scale) > Number(precision), ['scale'], 'cannot be more than precision'],
  );
}

function isFiltered({ source, sourceTransformers }: SyncSpec): boolean {
  if (sourceTransformers.some(({ transformer }) => transformer === 'frames.filter')) return true;
  return 'query' in source ? hasFilter(source.query) : 'table' in source && Boolean(source.where?.length);
}

/** What is wrong with a Mapping, whatever its tables are like. */
export function specFlaws(spec: SyncSpec): Flaw[] {
  const { source, target, mode, fields } = spec;
  const owned = 'table' in target ? target.where : [];
  const targets = fields.map((field) => named(field, spec).target);
  const keyless = !fields.some(({ key }) => key);
  const sides = Object.entries({ source, target }).flatMap(([side, one]) => ('file' in one ? [{ side, ...one }] : []));
  return [
    ...fields.flatMap((field, index) => under(['fields', index], fieldFlaws(field))),
    ...repeats(targets)
      .filter((index) => targets[index])
      .map((index) => ({
        path: ['fields', index],
        message: `another field has the target "${String(targets[index])}"`,
      })),
    ...sides.flatMap(({ side, file, sheet, delimiter }) =>
      flawsIf(
        [sheet && !/xlsx$/i.test(file), [side, 'sheet'], 'goes only with an xlsx file'],
        [delimiter && /xlsx$/i.test(file), [side, 'delimiter'], 'does not go with an xlsx file'],
      ),
    ),
    ...('query' in source ? unusedBinds(source.query, source.binds) : []).map((name) => ({
      path: ['source', 'binds', name],
      message: `the query has no :${name}, outside quotes and comments`,
    })),
    ...(owned ?? []).flatMap(({ op }, index) =>
      flawsIf([
        op.endsWith('like'),
        ['target', 'where', index, 'op'],
        "cannot be used to say which rows are a Mapping's",
      ]),
    ),
    ...flawsIf(
      [
        keyless && (mode !== 'mirror' || owned?.length),
        ['fields'],
        'needs a field with key: true. Only a mirror of a whole table can do without',
      ],
      [
        mode === 'mirror' && !owned && isFiltered(spec),
        ['target'],
        'a mirror of a filtered source would delete every other row of the target. ' +
          'Say which rows are its own with target.where, or write where: [] if all are',
      ],
      [
        'create' in target && target.create && !isDirect(spec),
        ['target', 'create'],
        'cannot tell the columns that insertion or destination transformers stand for. Declare the table in a Schema',
      ],
      [mode !== 'mirror' && spec.deletionTransformers.length, ['deletionTransformers'], 'only a mirror deletes'],
      ['file' in source && 'file' in target && source.file === target.file, ['target', 'file'], 'is also the source'],
    ),
  ];
}

/** The uses that name none of the columns. */
export function missingColumns(
  uses: readonly [string | undefined, Path][],
  columns: readonly { name: string }[],
): Flaw[] {
  const names = columns.map(({ name }) => name);
  return uses.flatMap(([name, path]) =>
    name === undefined || names.includes(name) ? [] : [{ path, message: noSuchColumn(name, names) }],
  );
}

export function whereUses(where: readonly Condition[] | undefined, above: Path): [string, Path][] {
  return (where ?? []).map(({ column }, index) => [column, [...above, 'where', index, 'column']]);
}

/** What the mesh could not write faithfully to this table. */
export function targetFlaws(
  spec: SyncSpec,
  fields: readonly NamedField[],
  { name: table, columns }: { name: string; columns: readonly ExactColumn[] },
  allFieldsKnown: boolean,
): Flaw[] {
  const where = 'where' in spec.target ? spec.target.where : undefined;
  const pathOf = (index: number): Path => (index < spec.fields.length ? ['fields', index] : ['fields']);
  const checked = isDirect(spec) ? fields : [];
  const written = new Set([
    ...fields.filter(({ readOnly }) => !readOnly).map(({ target }) => target),
    ...(where ?? []).filter(({ op }) => op === '=').map(({ column }) => column),
  ]);
  const inserts = allFieldsKnown && isDirect(spec) && !fields.some(({ key, readOnly }) => key && readOnly);
  const at = ['target', 'table'];
  return [
    ...flawsIf([
      !idColumnOf(columns),
      at,
      `${table} has no single primary key, which the mesh needs in order to change a row. Add one`,
    ]),
    ...missingColumns(whereUses(where, ['target']), columns),
    ...missingColumns(
      checked.map(({ target }, index) => [target, pathOf(index)]),
      columns,
    ),
    ...checked.flatMap(({ target, readOnly }, index) => {
      const column = columns.find(({ name }) => name === target);
      const why = column && !readOnly && whyUnwritable(column);
      return flawsIf([why, pathOf(index), `${target} ${String(why)}. Write to another column, or set readOnly`]);
    }),
    ...columns.flatMap((column) => {
      const { name, nullable, defaultSql, autoIncrement, primaryKey, computed } = column;
      const generated = computed ?? false;
      const unfilled = !written.has(name) && !isStamped(column) && name !== `GUID${table}` && defaultSql === undefined;
      const required = (nullable === false || primaryKey) && autoIncrement !== undefined;
      return flawsIf(
        [!IDENTIFIER.test(name), at, `the mesh cannot write to a table with a column named "${name}". Rename it`],
        [
          generated || (autoIncrement && !primaryKey && defaultSql === undefined),
          at,
          `the database generates ${name}, and the mesh would send a value for it with every insert`,
        ],
        [
          inserts && required && unfilled,
          ['fields'],
          `${table}.${name} takes no null and has no default. Give it a field`,
        ],
      );
    }),
  ];
}

export function whyUnwritable(column: ExactColumn): string | undefined {
  if (isStamped(column))
    return column.primaryKey ? 'is an auto-increment key, whose value the mesh ignores' : 'is set by the mesh itself';
  return isBinary(column) ? 'is binary, which the mesh cannot write' : undefined;
}
