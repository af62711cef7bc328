import { missingColumns, whereUses } from '../../connectors/column-uses.ts';
import { asTable } from '../../connectors/specs.ts';
import { TABLE_PATH, type TableDesign } from '../../connectors/table-design.ts';
import type { NewColumn, TargetField } from '../../connectors/target.ts';
import type { Column } from '../../sql/columns.ts';
import { equalities } from '../../sql/where.ts';
import { diagnosticsIf, type Diagnostic, type Path } from '../../support/diagnostic.ts';
import type { ResolvedFields } from './fields.ts';
import { usualTarget, type NamedField } from './naming.ts';
import { copiesOtherColumns, isDirect, type SyncSpec } from './schema.ts';

/** What could not be written faithfully to the target. `columns` are those that it has, or will have. */
export function targetDiagnostics(
  spec: SyncSpec,
  resolved: ResolvedFields,
  design: TableDesign,
  columns: readonly Column[],
): Diagnostic[] {
  const { name, existing } = design.shape;
  if (existing?.facts?.isView) return [{ path: TABLE_PATH, message: `${name} is a view. Write to a table` }];
  const [unusable] = design.tableDiagnostics(columns);
  if (unusable) return [unusable];
  const { fields, isComplete } = resolved;
  const where = asTable(spec.target)?.where;
  const fixed = equalities(where).map(({ column }) => column);
  const written = new Set([...fields.filter(({ readOnly }) => !readOnly).map((field) => field.target), ...fixed]);
  const inserts = isComplete && isDirect(spec) && !fields.some(({ key, readOnly }) => key && readOnly);
  const isKeyless = isComplete && !fields.some(({ key }) => key);
  return [
    ...missingColumns(whereUses(where, ['target']), columns),
    ...(isDirect(spec) ? fields : []).flatMap((field, index) =>
      fieldDiagnostics(field, field.implied ? ['fields'] : ['fields', index], design, columns),
    ),
    ...columns.flatMap((column) => {
      const isLeftOut = inserts && !written.has(column.name) && !column.computed;
      const isExcluded = spec.excludeColumns?.includes(column.name);
      const step = isExcluded ? 'As it is excluded, drop it there, or let it take null' : 'Give it a field';
      const message = `${name}.${column.name} takes no null and has no default. ${step}`;
      return [
        ...design.columnDiagnostics(column, isLeftOut),
        ...diagnosticsIf([isLeftOut && isRequired(column) && !design.fills(column), ['fields'], message]),
      ];
    }),
    ...staleDiagnostics(spec, resolved, design),
    ...diagnosticsIf([
      isKeyless && existing?.facts?.referenced.length,
      ['fields'],
      `with no key, a changed row is deleted and inserted again, and other rows refer to those of ${name}. Give a field key: true`,
    ]),
  ];
}

/** Where all columns are copied, one that nothing fills would keep its old values while the rest of its rows move on. */
function staleDiagnostics(spec: SyncSpec, { fields, isComplete }: ResolvedFields, design: TableDesign): Diagnostic[] {
  const { name, existing } = design.shape;
  if (!design.hasOnlyCopiedColumns || !copiesOtherColumns(spec) || !isComplete || !isDirect(spec) || !fields.length)
    return [];
  const { keepColumns = [], where = [] } = asTable(spec.target) ?? {};
  const known = new Set([
    ...fields.map(({ target }) => target),
    ...keepColumns,
    ...where.map(({ column }) => column),
    ...(spec.excludeColumns ?? []).map((column) => usualTarget(column, spec, design)),
  ]);
  const stale = (existing?.columns ?? []).filter(
    (column) => !known.has(column.name) && !column.computed && !design.fills(column),
  );
  const step =
    "Drop it there, or rename it as the source did. If it is the target's own, list it in target.keepColumns";
  return stale.map((column) => ({
    path: TABLE_PATH,
    message: `the source has no column for ${name}.${column.name}, whose values would go stale. ${step}`,
  }));
}

/** A column that is still to be made does not say whether it is numbered. */
function isRequired({ nullable, primaryKey, autoIncrement, defaultSql }: Column): boolean {
  return (nullable === false || primaryKey === true) && autoIncrement !== undefined && defaultSql === undefined;
}

function fieldDiagnostics(
  field: NamedField,
  path: Path,
  design: TableDesign,
  columns: readonly Column[],
): Diagnostic[] {
  const column = columns.find(({ name }) => name === field.target);
  const orExclude = field.implied ? `, or leave it out with excludeColumns: [${String(field.source)}]` : '';
  if (!column) {
    const [missing] = missingColumns([[field.target, path]], columns);
    const advice = orExclude && ` Give it a field${orExclude}`;
    return [{ path, message: `${design.shape.name}: ${String(missing?.message)}${advice}` }];
  }
  const why = field.readOnly ? undefined : design.whyUnwritable(column);
  const orElse = design.wayOut && !column.computed ? `; or ${design.wayOut}` : '';
  return diagnosticsIf([why, path, `${column.name} ${String(why)}${orExclude || ', or set readOnly'}${orElse}`]);
}

/** The columns that `create` must widen, and what it cannot do by itself. */
export function widenedColumns(
  fields: readonly (TargetField & Pick<NamedField, 'mask'>)[],
  design: TableDesign,
): { widened: NewColumn[]; diagnostics: Diagnostic[] } {
  const found = fields.map((field) => ({ field, ...design.widening?.(field, fields) }));
  const step = 'Neither holds all values of the other, so change the column yourself, or give its field a type';
  return {
    widened: found.flatMap(({ field, storage }) => (storage ? [{ field, storage }] : [])),
    diagnostics: found.flatMap(({ field: { mask, target }, mismatch }) => {
      const message = mask
        ? `${target} cannot hold a mask. Change the column to text, or drop it there`
        : `${String(mismatch)}. ${step}`;
      return diagnosticsIf([mismatch, TABLE_PATH, message]);
    }),
  };
}
