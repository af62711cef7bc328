import { z } from 'zod';
import { MYSQL_TRANSIENT, POSTGRES_TRANSIENT } from '../sql/transient-errors.ts';

/** Why a database did not take a row. */
export interface Refusal {
  cause: string;
  /** The kind of constraint, where it depends on other rows, and so could be met later. */
  constraint?: 'unique' | 'foreign key';
  /** Whether another session was in the way, and nothing is wrong with the row. */
  isConflict?: boolean;
}

const NULL_REFUSED = { cause: 'a column that takes no null is null' };
const CHECK_FAILED = { cause: 'it fails a check of the table' };
const NOT_UNIQUE = { cause: 'another row has the same value in a unique column', constraint: 'unique' } as const;
const DANGLING = { cause: 'it breaks a foreign key', constraint: 'foreign key' } as const;
const CONFLICT = { cause: 'the write met a deadlock, or waited too long for a lock', isConflict: true };
const COLUMN_GONE = {
  cause: 'the databeacon still sends a column that the table has lost. Restart the databeacon',
};

/** By each database's code, or by HTTP status. Most errors arrive without their message. */
const REFUSALS: Record<string, Refusal> = {
  // PostgreSQL
  22001: { cause: 'a value is too long' },
  22003: { cause: 'a number is out of range' },
  '22P02': { cause: 'a value is not of its column’s type' },
  23502: NULL_REFUSED,
  23503: DANGLING,
  23505: NOT_UNIQUE,
  23514: CHECK_FAILED,
  42703: COLUMN_GONE,
  54000: { cause: 'a value is too long for an index' },
  // MySQL
  ER_DUP_ENTRY: NOT_UNIQUE,
  ER_NO_REFERENCED_ROW_2: DANGLING,
  ER_BAD_FIELD_ERROR: COLUMN_GONE,
  // SQLite
  275: CHECK_FAILED,
  787: DANGLING,
  1299: NULL_REFUSED,
  1555: NOT_UNIQUE,
  2067: NOT_UNIQUE,
  // SQL Server
  2601: NOT_UNIQUE,
  2627: NOT_UNIQUE,
  // Oracle
  'ORA-00001': NOT_UNIQUE,
  'ORA-02291': DANGLING,
  404: { cause: 'the row is no longer there' },
};

const word = z.union([z.string(), z.number()]).optional().catch(undefined);
const failure = z.object({
  message: word,
  sqlMessage: word,
  errstr: word,
  detail: word,
  constraint: word,
  column: word,
  code: word,
  errcode: word,
  number: word,
  StatusCode: word,
});

/** From what an endpoint puts in the place of a row that it did not write. */
export function refusalIn(error: unknown): Refusal {
  if (typeof error === 'string') return { cause: error };
  const said = failure.safeParse(error).data ?? {};
  const code = said.errcode ?? said.number ?? said.code ?? said.StatusCode;
  const isConflict = (POSTGRES_TRANSIENT[String(code)] ?? MYSQL_TRANSIENT[String(code)]) === 'conflict';
  const known: Refusal | undefined = isConflict ? CONFLICT : REFUSALS[String(code)];
  const cause = known?.cause ?? said.sqlMessage ?? said.message ?? said.errstr ?? `error ${code ?? 'unknown'}`;
  const subject = said.column ?? said.constraint;
  const detail = said.detail ?? (known && said.sqlMessage);
  return { ...known, cause: `${cause}${subject ? ` (${subject})` : ''}${detail ? `. ${detail}` : ''}` };
}
