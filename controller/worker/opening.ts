import { asCreated, columnsToAdd, tableFor } from '../graphs/sync-create.ts';
import { mentions, type TableTargetSpec } from '../graphs/sync-spec.ts';
import { targetDiagnostics } from '../graphs/sync-target-flaws.ts';
import { isBinary, type Column } from '../mesh/objects/columns.ts';
import { openTarget, type OpenTable, type TargetShape } from '../mesh/open-table.ts';
import { awaitWorkInHand } from '../mesh/work-in-hand.ts';
import { isNumeric, readsAsNumber, type FieldType } from '../rows/convert.ts';
import { BadValue, show, type Value } from '../rows/value.ts';
import { openFileTarget } from './files/target.ts';
import { chooseStorage } from './new-columns.ts';
import type { Readable } from './readable.ts';
import { failIfAny, openSource } from './reading.ts';
import type { Run } from './run.ts';
import { sourcedFields, type SourcedField } from './schema-map.ts';
import { tableTarget } from './table/target.ts';
import type { Field, Target } from './target.ts';

export interface Sides {
  source: Readable;
  target: Target;
  fields: (Field & SourcedField)[];
  /** Whether the key is a primary key, for want of one in the manifest. */
  hasDefaultKey: boolean;
  /** See `ReadOptions`. */
  asText?: ReadonlySet<string>;
}

/**
 * Opens both sides, and settles each field's type: its own, else that of the target's column, else the source's. Nothing
 * is written, and so what `create` will add to the target is only worked out.
 */
export async function openSides(run: Run): Promise<Sides> {
  const { spec } = run;
  if ('file' in spec.target) {
    const source = await openSource(run, spec.source);
    const { fields, hasDefaultKey } = await sourcedFields(run, source, undefined);
    const typed = fields.map((field) => withType(field, field.type ?? field.heading?.type ?? 'string'));
    return { source, fields: typed, hasDefaultKey, target: await openFileTarget(run, spec.target, typed) };
  }

  const { create, where, table: name, connection } = spec.target;
  const [source, { table, shape }] = await Promise.all([openSource(run, spec.source), findTable(run, spec.target)]);
  if (!table && !create) {
    const { slug } = await run.connection(connection);
    throw new Error(`there is no table "${name}" in ${slug}. Set target.create to make it`);
  }
  const resolved = await sourcedFields(run, source, shape);
  const { fields, hasDefaultKey, notes } = resolved;
  if (notes.length) run.report.notes = [...notes];

  const lacking = fields.filter((field) => create && !table?.columns.some((column) => column.name === field.target));
  const wanted = tableFor(name, await chooseStorage(run, source, lacking, shape.engine), where);
  const additions = { ...wanted, columns: create ? columnsToAdd(shape, wanted) : [] };
  const columns = [...(table?.columns ?? []), ...additions.columns.map((column) => asCreated(column, shape.engine))];
  failIfAny(targetDiagnostics(spec, resolved, shape, columns));

  const target = tableTarget(run, spec.target, { shape, table, columns, additions, fields });
  const reshaping = [...spec.insertionTransformers, ...spec.destinationTransformers];
  // Behind a transformer that names the column, what is compared need not be of the type that is stored.
  const columnOf = (field: SourcedField): Column | undefined =>
    mentions(reshaping, field.target) ? undefined : columns.find((column) => column.name === field.target);
  const typed = fields.map((field) => {
    const column = columnOf(field);
    const type = field.type ?? (column && target.column(field.target).type) ?? 'string';
    if (create && !field.type && isNumeric(type)) return withType(onText(field, keepingZeros), type);
    return withType(
      column && isBinary(column) && field.declared && isBinary(field.declared.column) ? onText(field, asBytes) : field,
      type,
    );
  });
  const sameType = fields.filter((field) => field.heading && field.declared?.column.native === columnOf(field)?.native);
  return {
    source,
    target,
    fields: typed,
    hasDefaultKey,
    asText: new Set(sameType.map((field) => String(field.source))),
  };
}

function withType(field: SourcedField, type: FieldType): Field & SourcedField {
  const { readNumber } = field;
  if (!readNumber || !isNumeric(type)) return { ...field, type };
  const asNumber = (text: string): string => {
    const number = readNumber(text);
    if (readsAsNumber(number.trim()) || !/\d[,.' ]\d/.test(number)) return number;
    throw new BadValue(
      `${show(text)} is not a number. Write it as -1234.5, or set source.decimalSeparator and thousandsSeparator`,
    );
  };
  return { ...onText(field, asNumber), type };
}

/** The field, with each of its values that is text put through `change`. */
function onText(field: SourcedField, change: (text: string) => Value): SourcedField {
  return {
    ...field,
    valueIn(row) {
      const value = field.valueIn(row);
      return typeof value === 'string' ? change(value) : value;
    },
  };
}

/** A column that was made for numbers because the first codes looked like them must not turn a later 007 into 7. */
function keepingZeros(text: string): string {
  if (!/^\s*(\+|-?0\d)/.test(text)) return text;
  throw new BadValue(`${show(text)} would lose its beginning in a column of numbers. Make that text, or set type`);
}

/** Some databases give bytes as bare hex digits, which a binary column could not tell from text. */
function asBytes(hex: string): string {
  return hex.startsWith('\\x') ? hex : `\\x${hex}`;
}

async function findTable(
  run: Run,
  { connection: name, table }: TableTargetSpec,
): Promise<{ table: OpenTable | undefined; shape: TargetShape }> {
  const { hub, unsettled, signal } = run.surroundings;
  const connection = await run.connection(name);
  if (unsettled && !run.options.show) await awaitWorkInHand(hub, connection.beacon, signal);
  return openTarget(hub, connection, table);
}
