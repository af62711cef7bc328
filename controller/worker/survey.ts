import type { TypedField } from '../graphs/sync-create.ts';
import { convert, digitsOf, type FieldType } from '../rows/convert.ts';
import { isMoment } from '../rows/moments.ts';
import { pipeline } from '../rows/transformers/index.ts';
import { BadValue, Decimal, isNumber, textOf, type Value } from '../rows/value.ts';
import { requireAllowed } from './cells.ts';
import type { Readable } from './readable.ts';
import type { Run } from './run.ts';
import { columnsRead, type SourcedField } from './schema-map.ts';

const MAX_PRECISION = 38;
const USUAL_SCALE = 10;
const MAX_SCALE = 30;
const INTEGER_DIGITS = 9;
const BIGINT_DIGITS = 19;
const FLOAT_DIGITS = 15;
const DATABRIDGE_LENGTH = 255;

interface Seen {
  types: Set<FieldType>;
  /** The most digits before and after a point, and the most characters. */
  whole: number;
  scale: number;
  length: number;
}

interface Survey {
  /** With a type for their new columns: their own, else that of the source's column, else one that holds all the data. */
  fields: TypedField[];
  /** Whether there are rows that the run proper will reject, and that had no say in the types. */
  hasBadRows: boolean;
}

export async function survey(
  run: Run,
  source: Readable,
  fields: readonly SourcedField[],
  engine: string,
): Promise<Survey> {
  const seen = fields.map((field) => ({ field, types: new Set<FieldType>(), whole: 0, scale: 0, length: 0 }));
  const transform = pipeline(run.spec.sourceTransformers, 'sourceTransformers');
  let hasBadRows = false;
  for await (const page of source.pages(columnsRead(run, fields))) {
    run.progress('looking at the data for the types of new columns');
    for (const { row } of page) {
      try {
        for (const one of transform(row)) for (const column of seen) note(column, column.field.valueIn(one));
      } catch (error) {
        if (!(error instanceof BadValue)) throw error;
        hasBadRows = true;
      }
    }
  }
  const typedFields = seen.map(({ field, ...found }) => {
    const typed = withType(field, found, engine);
    const isShort = run.spec.target.naming && typed.type === 'text' && found.length <= DATABRIDGE_LENGTH;
    return isShort ? { length: DATABRIDGE_LENGTH, ...typed } : typed;
  });
  return { fields: typedFields, hasBadRows };
}

function note(seen: Seen & { field: SourcedField }, value: Value): void {
  const stated = { ...seen.field, type: seen.field.type ?? 'string' };
  requireAllowed(convert(value, stated.type), stated);
  if (value === null) return;
  const [type, text] = [typeOf(value), textOf(value)];
  seen.types.add(type);
  seen.length = Math.max(seen.length, text.length);
  if (type !== 'integer' && type !== 'decimal') return;
  const { whole, scale } = digitsOf(convert(value, 'decimal') ?? '0');
  [seen.whole, seen.scale] = [Math.max(seen.whole, whole), Math.max(seen.scale, scale)];
}

/** Text is a number only if it would read the same afterwards, which 007 and +1 would not. */
function typeOf(value: NonNullable<Value>): FieldType {
  if (typeof value === 'boolean') return 'boolean';
  if (isNumber(value)) return value instanceof Decimal ? (value.text === 'NaN' ? 'text' : 'decimal') : 'integer';
  if (typeof value !== 'string') return 'json';
  if (/^(0|-?[1-9]\d*)$/.test(value)) return 'integer';
  if (/^-?(0|[1-9]\d*)\.\d+$/.test(value)) return 'decimal';
  return isMoment(value) ? (value.length > 10 ? 'datetime' : 'date') : 'text';
}

function commonType(types: ReadonlySet<FieldType>): FieldType {
  const all = [...types].sort().join();
  if (all === 'decimal,integer') return 'decimal';
  if (all === 'date,datetime') return 'datetime';
  return types.size === 1 ? (all as FieldType) : 'text';
}

function withType(field: SourcedField, { types, whole, scale }: Seen, engine: string): TypedField {
  const { heading } = field;
  let type = field.type ?? heading?.type ?? commonType(types);
  if (!field.type && type === 'integer' && whole > INTEGER_DIGITS) type = whole > BIGINT_DIGITS ? 'text' : 'bigint';
  // A SQLite integer has 64 bits, of which a beacon can read 53.
  if (!field.type && type === 'bigint' && engine === 'SQLite' && whole <= FLOAT_DIGITS) type = 'integer';
  if (type !== 'decimal' || field.precision !== undefined) return { ...field, type };
  if (engine === 'SQLite') return { ...field, type: whole + scale > FLOAT_DIGITS ? 'text' : type };
  const declared = heading?.precision !== undefined && heading.precision <= MAX_PRECISION ? heading : undefined;
  if (declared && field.scale === undefined)
    return { ...field, type, precision: declared.precision, scale: declared.scale };
  const places = field.scale ?? Math.max(scale, Math.min(USUAL_SCALE, MAX_PRECISION - whole));
  return { ...field, type: whole + places > MAX_PRECISION || places > MAX_SCALE ? 'text' : type, scale: places };
}
