import { describeTarget, openSource } from '../connectors/index.ts';
import { sharesTwinCodes } from '../connectors/lookalikes.ts';
import type { Source } from '../connectors/source.ts';
import { asQuery, asTable, connectionOf } from '../connectors/specs.ts';
import type { DescribedTarget, NewColumn, Target, TypedTarget, UntypedTarget } from '../connectors/target.ts';
import { isNumeric, isTextual, readsAsNumber, type FieldType } from '../rows/convert.ts';
import { BadValue, isNumber, show, type Value } from '../rows/value.ts';
import { isBinary, type Column } from '../sql/columns.ts';
import { dialectOf } from '../sql/dialects.ts';
import { failIfAny } from '../support/diagnostic.ts';
import { locatedSource, within } from './failure-place.ts';
import { absentInCollection, absentInFile, absentInTable } from './absent-fields.ts';
import { bsonField } from './bson-fields.ts';
import { sourcedFields, type SourcedField } from './field-values.ts';
import { typesToKeep } from './kept-types.ts';
import { newColumns } from './new-columns.ts';
import type { SyncRun } from './run.ts';
import type { Field } from './spec/naming.ts';
import { copiesOtherColumns, createsTarget, isDirect, mentions, type SyncSpec } from './spec/schema.ts';
import { targetDiagnostics, widenedColumns } from './spec/target-diagnostics.ts';

export interface Sides {
  source: Source;
  target: Target;
  described: DescribedTarget;
  /** The columns that `create` is to add or widen. */
  added: readonly NewColumn[];
  fields: (Field & SourcedField)[];
  /** Whether the key is a primary key, for want of one in the manifest. */
  hasDefaultKey: boolean;
  /** See `ReadOptions`. */
  asText?: ReadonlySet<string>;
  strict?: ReadonlySet<string>;
}

/**
 * Opens both sides, and settles each field's type: its own, else that of the target's column, else the source's. Nothing
 * is written, and so what `create` will add to the target is only worked out.
 */
export async function describeSides(run: SyncRun): Promise<Sides> {
  const { spec } = run;
  requireWorkers(run);
  const describing = within(['target'], describeTarget(run, spec.target));
  // A snapshot from before the wait for the target's lock would undo the work of the run that was waited for.
  if (run.opensTarget) await describing;
  const [source, described] = await Promise.all([locatedSource(spec.source, openSource(run, spec.source)), describing]);
  if (copiesOtherColumns(spec) && (await source.hasHiddenColumns?.()))
    throw new Error(
      'source: its user may read only some of its columns, so the others would be left out. Grant SELECT on the whole table, or name the columns in fields, with copyOtherColumns: false',
    );
  return described.hasTypes ? withTypedTarget(run, source, described) : withUntypedTarget(run, source, described);
}

/** A plan says so too, but one that comes through the hub may never have been planned. */
function requireWorkers({ spec, sessions, opensTarget }: SyncRun): void {
  if (spec.fields.some(({ mask }) => mask) && !sessions.opens(connectionOf(spec.source)))
    throw new Error('a mask needs a source with workers');
  if (spec.mode === 'history' && !opensTarget) throw new Error('a history needs a target with workers');
}

async function withUntypedTarget(run: SyncRun, source: Source, described: UntypedTarget): Promise<Sides> {
  const { fields: given, hasDefaultKey } = await sourcedFields(run, source, undefined);
  const fields = [...given, ...absentInCollection(source, given, described)];
  const opened = await openUntyped(run, source, described, fields);
  // Only an open file tells its columns.
  const absent = absentInFile(run.spec, source, fields, opened.target.names);
  const whole = absent.length ? await openUntyped(run, source, described, [...fields, ...absent]) : opened;
  return { source, described, added: [], hasDefaultKey, ...whole };
}

async function openUntyped(
  run: SyncRun,
  source: Source,
  described: UntypedTarget,
  fields: readonly SourcedField[],
): Promise<Pick<Sides, 'fields' | 'target'>> {
  const kept = described.keptTypes && (await typesToKeep(run, source, fields, described.keptTypes));
  const typed = fields.map((field, index) => {
    if (described.holdsBson) return bsonField(field, withType, source, run.spec);
    const type = kept?.[index] ?? field.type ?? field.heading?.type ?? 'string';
    return type === 'mixed' ? asJsonValues(field) : withType(field, type);
  });
  return { fields: typed, target: await described.open(typed) };
}

async function withTypedTarget(run: SyncRun, source: Source, described: TypedTarget): Promise<Sides> {
  const { spec } = run;
  const { design } = described;
  const given = await sourcedFields(run, source, design);
  const resolved = { ...given, fields: [...given.fields, ...absentInTable(spec, source, given, design)] };
  const { fields, hasDefaultKey, notes } = resolved;
  if (notes.length) run.report.notes = [...notes];

  const { widened, diagnostics } = widenedColumns(fields, design);
  failIfAny(diagnostics);
  const added = createsTarget(spec) ? [...widened, ...(await newColumns(run, source, fields, design))] : [];
  const columns = design.columnsWith(added);
  failIfAny(targetDiagnostics(spec, resolved, design, columns));

  const target = described.open(
    fields.map((field) => ({ ...field, isExact: isExact(field, spec) })),
    added,
  );
  const reshaping = [...spec.insertionTransformers, ...spec.destinationTransformers];
  // Behind a transformer that names the column, what is compared need not be of the type that is stored.
  const columnOf = (field: SourcedField): Column | undefined =>
    mentions(reshaping, field.target) ? undefined : columns.find((column) => column.name === field.target);
  const typed = fields.map((field) => {
    const column = columnOf(field);
    const type = field.type ?? (column && target.column(field.target).type) ?? 'string';
    if (column && takesTextByDefault(run, field, column)) return withType(onlyText(field, type), type);
    if (column && isVerbatim(run, field, column, design.shape.engine)) return { ...field, type, isVerbatim: true };
    if (createsTarget(spec) && !field.type && isNumeric(type)) return withType(onText(field, keepingZeros), type);
    return withType(
      column && isBinary(column) && field.declared && isBinary(field.declared.column) ? onText(field, asBytes) : field,
      type,
    );
  });
  const sameType = fields.filter((field) => field.heading && field.declared?.column.native === columnOf(field)?.native);
  const sameCodes = fields.filter((field) => {
    const column = columnOf(field);
    return column && !field.type && sharesTwinCodes(field, column, design.shape.engine);
  });
  return {
    source,
    target,
    described,
    added,
    fields: typed,
    hasDefaultKey,
    asText: new Set(sameType.map((field) => String(field.source))),
    strict: new Set(sameCodes.flatMap((field) => field.source ?? [])),
  };
}

function isExact({ target, ignore, readOnly, compare = 'targetNotEqual' }: SourcedField, spec: SyncSpec): boolean {
  const transformers = [...spec.insertionTransformers, ...spec.destinationTransformers, ...spec.deletionTransformers];
  return !ignore && !readOnly && compare === 'targetNotEqual' && !mentions(transformers, target);
}

/** For a column of SQLite that has no type. Only a worker gives it that of its field, or of the source's column. */
function takesTextByDefault({ opensTarget }: SyncRun, { type, declared }: SourcedField, { nominal }: Column): boolean {
  if (nominal !== '' || (type && isTextual(type))) return false;
  return !opensTarget || !(type ?? declared);
}

function onlyText(field: SourcedField, type: FieldType): SourcedField {
  const step = 'Declare its type in the table; or give the field a type, which through a databeacon must be string';
  return {
    ...field,
    valueIn(row) {
      const value = field.valueIn(row);
      const isText = !isNumeric(type) && type !== 'boolean' && !isNumber(value) && typeof value !== 'boolean';
      if (isText || value === null) return value;
      throw new BadValue(`${show(value)} would become text, as the target's column has no type. ${step}`);
    },
  };
}

/** For a plain copy between two columns of one type. A databeacon may spell a value anew as it writes it. */
function isVerbatim({ spec, opensTarget }: SyncRun, field: SourcedField, column: Column, engine: string): boolean {
  const { declared } = field;
  const isDatabaseText = asQuery(spec.source) ? field.heading : asTable(spec.source) && field.source;
  const isPlainCopy = isDatabaseText !== undefined && !field.type && !field.key && !field.compare;
  const isSameType = declared?.engine === engine && declared.column.declared === column.declared;
  const keepsSpelling = dialectOf(engine).writing.keepsSpelling?.(column) === true;
  return keepsSpelling && isPlainCopy && isSameType && isDirect(spec) && opensTarget;
}

function withType(field: SourcedField, type: FieldType): Field & SourcedField {
  const { readNumber } = field;
  if (type === 'json' && field.hasPlainText) return asJsonValues(field);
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

/** Text becomes a JSON string, and is not itself read as JSON. */
function asJsonValues(field: SourcedField): Field & SourcedField {
  return { ...onText(field, (text) => JSON.stringify(text)), type: 'json' };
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
