import { z } from 'zod';
import { identifier } from '../mesh/names.ts';
import { isStructured } from '../sql/storage.ts';
import type { Diagnostic } from '../support/diagnostic.ts';
import { nonEmpty } from '../support/non-empty.ts';
import { hasColumn, uses, type ColumnUse, type Job } from './job.ts';
import { solverInputs, solverTarget } from './solvers.ts';
import { storageIn } from './sql/engines.ts';
import { columnsIn, readsIn } from './templates.ts';

export function projection<Value extends z.ZodType>(value: Value): z.ZodRecord<z.ZodString, Value> {
  return nonEmpty(z.record(identifier, value));
}

export const scalar = z.union([z.string(), z.number(), z.boolean(), z.null()]);

/** Column to value: a row is kept when all of them match. */
export const equalityFilter = z.record(z.string(), scalar);

/** The columns that a projection writes, and those that its templates read. */
export function projectionColumns(
  key: string,
  values: Readonly<Record<string, unknown>> = {},
  reads: (text: string) => Pick<ColumnUse, 'side' | 'column'>[] = sourceColumnsIn,
): ColumnUse[] {
  return Object.entries(values).flatMap(([column, value]) => [
    ...uses('target', [key, column], [column]),
    ...(typeof value === 'string' ? reads(value) : []).map((use) => ({ ...use, path: [key, column] })),
  ]);
}

function sourceColumnsIn(text: string): Pick<ColumnUse, 'side' | 'column'>[] {
  return columnsIn(text).map((column) => ({ side: 'source', column }));
}

export function solverColumns(solvers: readonly string[] = []): ColumnUse[] {
  return solvers.flatMap((solver, index) => [
    ...uses('target', ['Solvers', index], [solverTarget(solver)]),
    ...uses(
      'source',
      ['Solvers', index],
      solverInputs(solver).map((address) => address.split('.')[1]),
    ),
  ]);
}

/** Only the driver parses JSON, and only that of a JSON column. A path into anything else gives nothing, in every row. */
export function pathDiagnostics(
  { source }: Job,
  key: string,
  values: Readonly<Record<string, unknown>> = {},
): Diagnostic[] {
  return Object.entries(values).flatMap(([name, value]) =>
    (typeof value === 'string' ? readsIn(value) : [])
      .filter(({ column, goesInside }) => goesInside && hasColumn(source, column))
      .filter(({ column }) => !isStructured(storageIn(source, column).kind))
      .map(({ column }) => ({
        path: [key, name],
        message: `${column} is stored as text or a plain value, so a path into it finds nothing. Use a Mapping with fields`,
      })),
  );
}

/** Where templates are rendered, a bare word is text and not a column. */
export function bareColumnDiagnostics(
  { source }: Job,
  key: string,
  values: Readonly<Record<string, string>> = {},
): Diagnostic[] {
  return Object.entries(values)
    .filter(([, value]) => hasColumn(source, value))
    .map(([column, value]) => ({
      path: [key, column],
      message: `this writes the word "${value}" into every row. For the column, write "{~D:Record.${value}~}"`,
    }));
}
