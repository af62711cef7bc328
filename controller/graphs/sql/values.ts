import type { Computing, Value } from '../../sql/computing.ts';
import { literal, quote } from '../../sql/literals.ts';
import { isFloat, isNumeric, isTemporal, isText, isWhole } from '../../sql/storage.ts';
import type { JobTable } from '../job.ts';
import { engineOf, storageIn } from './engines.ts';

/** A column, as an operand. `raw` is the column itself. */
export interface ColumnValue extends Value {
  raw: string;
}

/** Always with its table's alias: SQLite takes a quoted name that is no column for text. */
export function columnValue(table: JobTable, name: string, alias = 's'): ColumnValue {
  const { kind } = storageIn(table, name);
  const raw = `${alias}.${quote(table.engine, name)}`;
  return { raw, kind, sql: engineOf(table).operand[kind]?.(raw) ?? raw };
}

export function exact(engine: Computing, { sql, kind }: Value): string {
  return engine.exact[kind]?.(sql) ?? sql;
}

export function asText(engine: Computing, value: Value): string {
  if (isFloat(value.kind)) return engine.digits(value);
  return isNumeric(value.kind) || value.kind === 'boolean' ? engine.text(value.sql) : exact(engine, value);
}

/** Text that is the same for equal values, as for 1.50 and 1.5. */
export function asPlainText(engine: Computing, value: Value): string {
  return isNumeric(value.kind) && !isWhole(value.kind) ? engine.digits(value) : asText(engine, value);
}

/** A GUID takes dates and floats as the driver gives them, so that it finds the rows of the Data Mapper's own graph. */
export function forGuid(engine: Computing, value: Value | ColumnValue): string {
  return 'raw' in value && (isTemporal(value.kind) || isFloat(value.kind)) ? value.raw : exact(engine, value);
}

/** A value of `source` in the form in which a column of `target` takes it unchanged. */
export function forColumn(source: JobTable, value: Value, target: JobTable, column: string): string {
  const engine = engineOf(source);
  const targetEngine = engineOf(target);
  const { kind } = storageIn(target, column);
  if (kind === 'binary' && value.kind === 'binary') {
    return engine.concat(literal(source.engine, '\\x'), exact(engine, value));
  }
  if (value.kind === 'array' && kind === 'json') return engine.jsonAt(value, []);
  // Padding is no part of the value, and the target would drop it.
  if (value.kind === 'char' && kind === 'char' && !engine.trimsChar && targetEngine.trimsChar)
    return `RTRIM(${value.sql})`;
  if (isText(kind)) return asText(engine, value);
  if (isTemporal(kind) && targetEngine.target?.refusesIsoDates) {
    return `REPLACE(REPLACE(${asText(engine, value)}, 'T', ' '), 'Z', '')`;
  }
  if (value.kind === 'boolean' && kind !== 'boolean') return engine.summand?.boolean?.(value.sql) ?? value.sql;
  // MySQL would store the characters of a number that is given as text.
  if (kind === 'bit') return value.sql;
  const needsDigits = isWhole(kind) ? !isWhole(value.kind) : kind === 'decimal' && isFloat(value.kind);
  return needsDigits && isNumeric(value.kind) ? engine.digits(value) : exact(engine, value);
}
