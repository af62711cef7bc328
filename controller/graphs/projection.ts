import { z } from 'zod';
import type { Flaw } from '../support/flaw.ts';
import type { Flow, Task } from './flow.ts';
import { hasColumn, identifier, nonEmpty, uses, type ColumnUse, type Job } from './job.ts';
import { solverInputs, solverTarget } from './solvers.ts';
import { columnsIn, hasOnlyDataTags } from './templates.ts';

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
    ...uses('source', ['Solvers', index], solverInputs(solver)),
  ]);
}

/** Where templates are rendered, a bare word is text and not a column. */
export function bareColumnFlaws({ source }: Job, key: string, values: Readonly<Record<string, string>> = {}): Flaw[] {
  return Object.entries(values)
    .filter(([, value]) => hasColumn(source, value))
    .map(([column, value]) => ({
      path: [key, column],
      message: `this writes the word "${value}" into every row. For the column, write "{~D:Record.${value}~}"`,
    }));
}

/** A row whose template or solver throws is dropped without a word. Plain `{~D:…~}` tags never throw. */
export function checkRendering(
  flow: Flow,
  rows: Task,
  templates: readonly string[],
  solvers: readonly string[] = [],
): void {
  if (solvers.length || !templates.every(hasOnlyDataTags)) {
    flow.require([rows('Errors'), '==', ''], 'rows-could-not-be-rendered');
  }
}
