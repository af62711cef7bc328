import { z } from 'zod';
import { refinement } from '../support/flaw.ts';
import type { Column } from './objects/columns.ts';
import { literal, numberLiteral, quote, type Scalar } from './sql.ts';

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

export function valuesOf({ value }: Condition): NonNullable<Scalar>[] {
  return [value ?? []].flat();
}

/** A value as the column's type takes it. MySQL would compare text with a number as floats. */
export function literalFor(engine: string, { type }: Pick<Column, 'type'>, given: NonNullable<Scalar>): string {
  const text =
    typeof given === 'boolean' && type !== 'string' && type !== 'text' ? String(Number(given)) : String(given);
  const isNumber = /^(integer|bigint|decimal)$/.test(type) || (type === 'boolean' && engine !== 'PostgreSQL');
  return isNumber && /^-?\d+(\.\d+)?$/.test(text) ? numberLiteral(text) : literal(engine, text);
}

export function conditionSql(engine: string, column: Column, test: Condition): string {
  const values = valuesOf(test).map((one) => literalFor(engine, column, one));
  const operand = test.op.endsWith('in') ? `(${values.join(', ')})` : values.join();
  return `${quote(engine, column.name)} ${test.op === '!=' ? '<>' : test.op.toUpperCase()} ${operand}`.trimEnd();
}
