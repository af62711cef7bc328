import { typeOf } from '../connectors/column-values.ts';
import type { Source } from '../connectors/source.ts';
import { binaryCell, Bson, bsonCell, bsonValue, MISSING } from '../rows/bson/cells.ts';
import { dateCell, millisecondsIn } from '../rows/bson/dates.ts';
import { cellOfJson, uuidCell } from '../rows/bson/json.ts';
import { decimalCell, fractionCell, integerCell } from '../rows/bson/numbers.ts';
import { convert, type FieldType } from '../rows/convert.ts';
import { objectIdIn } from '../rows/transformers/strings.ts';
import { isStruct, plainOf, storedIn, textOf, type Row, type Value } from '../rows/value.ts';
import { isBinary } from '../sql/columns.ts';
import { dialectOf } from '../sql/dialects.ts';
import type { SourcedField } from './field-values.ts';
import { becomesObjectId, requireAllowed } from './map.ts';
import type { Field } from './spec/naming.ts';
import type { SyncSpec } from './spec/schema.ts';

/** See `convert`. BSON has years of more than four digits, and before Christ. */
const UNUSUAL: Partial<Record<FieldType, RegExp>> = {
  decimal: /^(NaN|-?Infinity|-?[\d.]+e[+-]?\d{4})$/i,
  date: /^\d/,
  datetime: /^\d/,
};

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
  const { length, precision, scale, allowNull, ...rest } = field;
  const { source, format, target } = field;
  // What a collection declares only sums up the types that its values have one by one.
  const { declared, heading }: Partial<SourcedField> = field.type || (holdsBson && source !== undefined) ? {} : field;
  const type = field.type ?? (declared ? typeOf(declared.column, declared.engine) : heading?.type);
  const typed = type && withType(field, type);
  const cellFor = (declared && declaredCell(declared)) ?? (type && CELLS[type]) ?? JSON.stringify;
  const limits: Field = { target, type: type ?? 'text', length, precision, scale, allowNull };
  const hasLimits = (length ?? precision ?? scale ?? allowNull) !== undefined;

  /** A query gives a list for an array, whose column counts as text. */
  function needsNoConverting(value: Value): boolean {
    if (value instanceof Bson) return value === MISSING || type === 'json';
    return (Array.isArray(value) || isStruct(value)) && (type === 'json' || !field.type);
  }

  function valueIn(row: Row): Value {
    const stored = source !== undefined && format === undefined ? storedIn(row, source) : field.valueIn(row);
    if (!typed || needsNoConverting(stored)) {
      if (hasLimits) requireAllowed(convert(stored, 'text'), limits);
      return stored;
    }
    const cell = convert(typed.valueIn(row), type, UNUSUAL[type]);
    requireAllowed(cell, limits);
    return cell === null ? null : bsonValue(cellFor(cell));
  }

  const isObjectId = becomesObjectId(spec, target);
  return { ...rest, type: 'json', isBson: true, valueIn: isObjectId ? (row) => asObjectId(valueIn(row)) : valueIn };
}

/** For the columns that a field's type does not tell from others. */
function declaredCell({
  column,
  engine,
}: NonNullable<SourcedField['declared']>): ((cell: string) => string) | undefined {
  if (isBinary(column)) return (hex) => binaryCell(Buffer.from(hex.replace(/^\\x/, ''), 'hex'), 0);
  if (column.native === 'uuid') return uuidCell;
  const isFloat = column.type === 'decimal' && dialectOf(engine).writing.floatBits(column);
  return isFloat ? fractionCell : undefined;
}

/** What is no ObjectId is left for the transformer to reject. */
function asObjectId(value: Value): Value {
  const digits = objectIdIn(textOf(plainOf(value) ?? ''));
  return digits === undefined ? value : new Bson(`{"$oid":${bsonCell(digits)}}`);
}
