import type { SchemaElement } from 'hyparquet';
import { digitsOf, isTextual, readsAsNumber } from '../../../rows/convert.ts';
import { BadValue } from '../../../rows/value.ts';
import type { PortableType } from '../../../sql/native-types.ts';
import { typeOf } from '../../column-values.ts';
import { portableForColumn, portableForField } from '../../driver/portable-types.ts';
import type { Cells, TypedField } from '../../target.ts';
import { primitiveOf } from './primitives.ts';
import type { DeclaredInParquet } from './reading.ts';
import { columnsIn, isWritable } from './schema.ts';

/** The most that Spark and DuckDB read as a decimal. */
const MAX_PRECISION = 38;
const USUAL_SCALE = 10;

type Type = Omit<SchemaElement, 'name'>;

const TEXT: Type = { type: 'BYTE_ARRAY', converted_type: 'UTF8', logical_type: { type: 'STRING' } };
const DOUBLE: Type = { type: 'DOUBLE' };
const PLAIN_TYPES = {
  boolean: { type: 'BOOLEAN' },
  date: { type: 'INT32', converted_type: 'DATE', logical_type: { type: 'DATE' } },
  binary: { type: 'BYTE_ARRAY' },
  json: { type: 'BYTE_ARRAY', converted_type: 'JSON', logical_type: { type: 'JSON' } },
  uuid: { type: 'FIXED_LEN_BYTE_ARRAY', type_length: 16, logical_type: { type: 'UUID' } },
} satisfies Record<string, Type>;

/** A type that a new column can have, until a cell shows that it would lose something. */
interface Candidate {
  type: Type;
  /** The rest of its part of the schema. */
  nested?: SchemaElement[];
  holds: (cell: string) => boolean;
}

/**
 * For each field, the first type that holds all of its cells exactly, and text if none does. `rows` gives the cells
 * afresh each time, as a type that is tried late must hold the early ones too.
 */
export function newColumns(fields: readonly TypedField[], rows: () => Iterable<Cells>): SchemaElement[][] {
  const columns = fields.map((field) => ({
    name: field.target,
    candidates: [...copyFor(field), ...candidatesFor(field, rows)],
  }));
  for (let unsettled = columns; (unsettled = unsettled.filter(({ candidates }) => candidates.length)).length;) {
    const changed = new Set<(typeof columns)[number]>();
    for (const cells of rows()) {
      for (const column of unsettled) {
        const cell = cellNamed(cells, column.name);
        while (cell !== null && column.candidates[0]?.holds(cell) === false) {
          column.candidates.shift();
          changed.add(column);
        }
      }
    }
    unsettled = [...changed];
  }
  return columns.map(({ name, candidates: [{ type, nested = [] } = { type: TEXT }] }) => [
    { ...type, name, repetition_type: 'OPTIONAL' },
    ...nested,
  ]);
}

/** The very type of a source's column that is Parquet too, unless that is obsolete or holds nothing. */
function copyFor({ type, declared, precision, scale }: TypedField): Candidate[] {
  const { elements = [] } = (declared ?? {}) as Partial<DeclaredInParquet>;
  // The ids are those of another table.
  const [top, ...nested] = elements.map(({ field_id, ...element }) => element);
  const isObsolete = ({ type: stored, logical_type: logical, name }: SchemaElement): boolean =>
    stored === 'INT96' || logical?.type === 'NULL' || name.endsWith('_tuple');
  if (!top || top.repetition_type === 'REPEATED' || (precision ?? scale) !== undefined) return [];
  if (elements.some(isObsolete) || !elements.every(isWritable)) return [];
  const [column] = columnsIn([{ name: '', num_children: 1 }, ...elements]);
  return column?.rules.type === type ? [{ type: top, nested, holds: () => true }] : [];
}

export function cellNamed(cells: Cells, name: string): string | null {
  return Object.hasOwn(cells, name) ? (cells[name] ?? null) : null;
}

function portableOf(field: TypedField): PortableType {
  const { type, declared, precision, scale } = field;
  if (declared && (precision ?? scale) === undefined) {
    const own = typeOf(declared.column, declared.engine);
    if (own === type || (isTextual(own) && isTextual(type))) return portableForColumn(declared.column, declared.engine);
  }
  return type === 'decimal' && (precision ?? scale) === undefined ? { kind: type } : portableForField(field);
}

function candidatesFor(field: TypedField, rows: () => Iterable<Cells>): Candidate[] {
  const wanted = portableOf(field);
  switch (wanted.kind) {
    case 'text':
      return [];
    case 'integer': {
      const narrow: Type[] = [{ type: 'INT32' }, { type: 'INT64' }];
      return [...narrow.slice(wanted.bits > 64 ? 2 : Number(wanted.bits > 32)), decimal(MAX_PRECISION, 0)].map(
        candidate,
      );
    }
    case 'float':
      return (wanted.bits > 32 ? [DOUBLE] : [{ type: 'FLOAT' } as const]).map(candidate);
    case 'decimal': {
      const { precision = Infinity, scale = 0 } = wanted;
      const exact = precision <= MAX_PRECISION ? decimal(precision, scale) : decimalFor(field.target, rows());
      return [exact, DOUBLE].map(candidate);
    }
    case 'time':
      return (['MICROS', 'NANOS'] as const).map((unit) =>
        candidate({ type: 'INT64', logical_type: { type: 'TIME', isAdjustedToUTC: false, unit } }),
      );
    case 'instant':
      return timestamps(true);
    case 'datetime':
      // Times with a zone and times with none cannot share a column.
      return [false, true].flatMap((isUtc) =>
        timestamps(isUtc).map(({ type, holds }) => ({
          type,
          holds: (cell) => cell.includes('Z') === isUtc && holds(cell),
        })),
      );
    default:
      return [candidate(PLAIN_TYPES[wanted.kind])];
  }
}

function candidate(type: Type): Candidate {
  const { encode } = primitiveOf({ name: '', ...type });
  return {
    type,
    holds(cell) {
      // Few programs read it as DuckDB does.
      if (/^-?infinity$/.test(cell)) return false;
      try {
        encode(cell);
        return true;
      } catch (error) {
        if (error instanceof BadValue) return false;
        throw error;
      }
    },
  };
}

function timestamps(isAdjustedToUTC: boolean): Candidate[] {
  return (['MICROS', 'NANOS'] as const).map((unit) =>
    candidate({
      type: 'INT64',
      converted_type: isAdjustedToUTC && unit === 'MICROS' ? 'TIMESTAMP_MICROS' : undefined,
      logical_type: { type: 'TIMESTAMP', isAdjustedToUTC, unit },
    }),
  );
}

function decimal(precision: number, scale: number): Type {
  const annotations = { converted_type: 'DECIMAL', logical_type: { type: 'DECIMAL', precision, scale } } as const;
  const storage: Type =
    precision > 18 ? { type: 'FIXED_LEN_BYTE_ARRAY', type_length: 16 } : { type: precision > 9 ? 'INT64' : 'INT32' };
  return { ...storage, ...annotations, precision, scale };
}

/** With room for later values to have more places. */
function decimalFor(name: string, rows: Iterable<Cells>): Type {
  const most = { whole: 0, scale: 0 };
  for (const cells of rows) {
    const cell = cellNamed(cells, name);
    if (cell === null || !readsAsNumber(cell)) continue;
    const { whole, scale } = digitsOf(cell);
    most.whole = Math.max(most.whole, whole);
    most.scale = Math.max(most.scale, scale);
  }
  const scale = Math.max(most.scale, Math.min(USUAL_SCALE, MAX_PRECISION - most.whole));
  return decimal(MAX_PRECISION, Math.min(scale, MAX_PRECISION));
}
