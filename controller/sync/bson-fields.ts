import { typeOf } from '../connectors/column-values.ts';
import type { Source } from '../connectors/source.ts';
import { binaryCell, Bson, bsonCell, bsonValue, MISSING } from '../rows/bson/cells.ts';
import { dateCell, millisecondsIn } from '../rows/bson/dates.ts';
import { cellOfJson, uuidCell } from '../rows/bson/json.ts';
import { decimalCell, doubleCell, integerCell } from '../rows/bson/numbers.ts';
import { convert, isTextual, type FieldType } from '../rows/convert.ts';
import { objectIdIn } from '../rows/transformers/strings.ts';
import { isStruct, plainOf, storedIn, textOf, type Row, type Value } from '../rows/value.ts';
import { isBinary } from '../sql/columns.ts';
import { dialectOf } from '../sql/dialects.ts';
import type { SourcedField } from './field-values.ts';
import { becomesObjectId, requireAllowed } from './map.ts';
import type { Field } from './spec/naming.ts';
import type { SyncSpec } from './spec/schema.ts';

/** Beyond the real numbers and the years of four digits, these are what BSON holds. */
const UNUSUAL = /^(NaN|-?Infinity|-?[\d.]+e[+-]?\d{4}|\d{4,}-\d\d-\d\d.*)$/i;

/** By a field's type, the cell in BSON for its own. */
const CELLS: Partial<Record<FieldType, (cell: string) => string>> = {
  integer: (cell) => integerCell(BigInt(cell)),
  bigint: (cell) => integerCell(BigInt(cell), 64),
  decimal: decimalCell,
  boolean: (cell) => cell,
  date: (cell) => dateCell(millisecondsIn(cell)),
  datetime: (cell) => dateCell(millisecondsIn(cell)),
  json: cellOfJson,
};

/**
 * A field for a collection. Each of its values is made the BSON that is to be stored, so that a value of another type
 * there counts as different. One that is BSON already stays as it is, unless the manifest gives a type.
 */
export function bsonField(
  field: SourcedField,
  withType: (field: SourcedField, type: FieldType) => SourcedField,
  { holdsBson }: Source,
  spec: SyncSpec,
): Field & SourcedField {
  const { source, format, target, length, precision, scale, allowNull, ...rest } = field;
  const declared = field.type || (holdsBson && source !== undefined) ? undefined : field.declared;
  const type =
    field.type ??
    (declared && typeOf(declared.column, declared.engine)) ??
    (holdsBson ? undefined : field.heading?.type);
  const typed = type && withType(field, type);
  const cellFor = (declared && declaredCell(declared)) ?? (type && CELLS[type]) ?? JSON.stringify;
  const limits: Field = { target, type: type ?? 'text', length, precision, scale, allowNull };
  const hasLimits = (length ?? precision ?? scale ?? allowNull) !== undefined;
  const isObjectId = becomesObjectId(spec, target);

  function valueIn(row: Row): Value {
    const stored = source !== undefined && format === undefined ? storedIn(row, source) : field.valueIn(row);
    const isNested = Array.isArray(stored) || isStruct(stored);
    const isKept =
      !typed || stored === MISSING || (type === 'json' ? stored instanceof Bson || isNested : !field.type && isNested);
    if (isKept) {
      if (hasLimits) requireAllowed(convert(stored, 'text'), limits);
      return stored;
    }
    const cell = convert(typed.valueIn(row), type, UNUSUAL);
    requireAllowed(cell, limits);
    return cell === null ? null : bsonValue(cellFor(cell));
  }

  return {
    ...rest,
    source,
    target,
    type: 'json',
    isBson: true,
    valueIn: isObjectId ? (row) => asObjectId(valueIn(row)) : valueIn,
  };
}

/** For the columns that a field's type does not tell from others. */
function declaredCell({
  column,
  engine,
}: NonNullable<SourcedField['declared']>): ((cell: string) => string) | undefined {
  if (isBinary(column)) return (hex) => binaryCell(Buffer.from(hex.replace(/^\\x/, ''), 'hex'), 0);
  if (column.native === 'uuid') return uuidCell;
  const isFloat = !isTextual(column.type) && dialectOf(engine).writing.floatBits(column);
  return isFloat && column.type === 'decimal' ? (cell) => doubleCell(Number(cell)) : undefined;
}

/** What is no ObjectId is left for the transformer to reject. */
function asObjectId(value: Value): Value {
  const digits = objectIdIn(textOf(plainOf(value) ?? ''));
  return digits === undefined ? value : new Bson(`{"$oid":${bsonCell(digits)}}`);
}
