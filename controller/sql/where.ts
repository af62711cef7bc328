import { z } from 'zod';
import { refinement } from '../support/diagnostic.ts';
import type { Column } from './columns.ts';
import { dialectOf } from './dialects.ts';
import { quote, syntaxOf, type Scalar, type TextWriter } from './literals.ts';
import { numberLiteral } from './syntax.ts';

const value = z.union([z.string(), z.number(), z.boolean()]);

export const condition = z
  .strictObject({
    column: z.string().min(1),
    op: z
      .enum(['=', '!=', '<', '<=', '>', '>=', 'in', 'not in', 'like', 'not like', 'is null', 'is not null'])
      .default('='),
    value: z.union([value, z.array(value).min(1).max(1000)]).optional(),
  })
  .superRefine(
    refinement(({ op, value }) => {
      const wanted = op.startsWith('is ') ? 'no value' : op.endsWith('in') ? 'a list' : 'one value';
      const given = value === undefined ? 'no value' : Array.isArray(value) ? 'a list' : 'one value';
      const hint = given === 'no value' ? '. To test for null, write op: is null' : '';
      return wanted === given ? [] : [{ path: ['value'], message: `"${op}" takes ${wanted}${hint}` }];
    }),
  );
export type Condition = z.infer<typeof condition>;

export function valuesOf({ value }: Pick<Condition, 'value'>): NonNullable<Scalar>[] {
  return [value ?? []].flat();
}

/** The conditions that give their column one value, which each row that is inserted then gets. */
export function equalities(where: readonly Condition[] = []): Condition[] {
  return where.filter(({ op }) => op === '=');
}

/** A value as the column's type takes it. MySQL would compare text with a number as floats. */
function literalFor(engine: string, { type, mixes }: Column, given: NonNullable<Scalar>, text: TextWriter): string {
  if (mixes && typeof given === 'number') return numberLiteral(String(given));
  const isText = type === 'string' || type === 'text';
  const value = String(typeof given === 'boolean' && !isText ? Number(given) : given);
  // As a number, the value for a real would be compared as a double.
  const numbers = syntaxOf(engine).typesQuotedText ? /^(integer|bigint)$/ : /^(integer|bigint|decimal|boolean)$/;
  return numbers.test(type) && /^-?\d+(\.\d+)?$/.test(value) ? numberLiteral(value) : text(value);
}

/** What to compare of a column, and how to write a value beside it. */
export function comparisonOf(
  engine: string,
  column: Column,
  operand = quote(engine, column.name),
  text: TextWriter = syntaxOf(engine).text,
): { operand: string; literal: (value: NonNullable<Scalar>) => string } {
  const own = dialectOf(engine).reading.comparison?.(operand, column, text);
  if (own) return { operand: own.operand, literal: (value) => own.literal(String(value)) };
  return { operand, literal: (value) => literalFor(engine, column, value, text) };
}

export function conditionSql(
  engine: string,
  column: Column,
  test: Pick<Condition, 'op' | 'value'>,
  text?: TextWriter,
): string {
  const { operand, literal } = comparisonOf(engine, column, undefined, text);
  const values = valuesOf(test).map(literal);
  const right = test.op.endsWith('in') ? `(${values.join(', ')})` : values.join();
  return `${operand} ${test.op === '!=' ? '<>' : test.op.toUpperCase()} ${right}`.trimEnd();
}
