import { z } from 'zod';
import { marks, quote } from '../sqlite.ts';
import { needsRealMesh, Text } from '../values.ts';

const OPERATORS = new Map(
  Object.entries({
    EQ: '=',
    NE: '!=',
    GT: '>',
    GE: '>=',
    LT: '<',
    LE: '<=',
    LK: 'LIKE',
    NLK: 'NOT LIKE',
    IN: 'IS NULL',
    NN: 'IS NOT NULL',
    INN: 'IN',
    NIN: 'NOT IN',
  }),
);

const Keyword = z.string().trim().toUpperCase();

/** One comparison or bracket of a WHERE clause. */
export const Term = z.object({
  Column: Text,
  Operator: Keyword.pipe(z.enum([...OPERATORS.values(), '<>', '(', ')'])),
  Value: z.unknown().optional(),
  Connector: Keyword.pipe(z.enum(['AND', 'OR'])).default('AND'),
});
export type Term = z.infer<typeof Term>;

/** Reads Meadow's `FBV~Year~GE~2000~FSF~Title~ASC~0`. An unknown operator means equals; an unknown stanza is skipped. */
export function parseFilter(filter: string): { terms: Term[]; order: string[] } {
  const parts = filter.split('~');
  const terms: Term[] = [];
  const order: string[] = [];
  for (let at = 0; parts.length >= 4 && at < parts.length; at += 4) {
    const [instruction = '', Column = '', code = '', value = ''] = parts.slice(at, at + 4);
    const Connector = instruction.endsWith('OR') ? 'OR' : 'AND';
    const term = { Column, Operator: OPERATORS.get(code) ?? '=', Connector } as const;
    if (/^FBV(OR)?$/.test(instruction)) terms.push({ ...term, Value: value });
    else if (/^FBL(OR)?$/.test(instruction)) terms.push({ ...term, Value: value.split(',') });
    else if (/^FOP(OR)?$/.test(instruction)) terms.push({ Column: '', Operator: '(', Connector });
    else if (instruction === 'FCP') terms.push({ Column: '', Operator: ')', Connector });
    else if (instruction === 'FSF') order.push(`${quote(Column)} ${code === 'DESC' ? 'DESC' : 'ASC'}`);
    else if (/^(FBD|FBJ|FSJF|FDST)/.test(instruction)) throw needsRealMesh(`The filter instruction ${instruction}`);
  }
  return { terms, order };
}

export const equals = (Column: string, Value: unknown): Term => ({ Column, Operator: '=', Value, Connector: 'AND' });

/** `sql` is empty, or starts with a space. */
export function whereClause(terms: Term[]): { sql: string; params: unknown[] } {
  const params: unknown[] = [];
  const pieces = terms.map(({ Column, Operator, Value, Connector }, index) => {
    if (Operator === ')') return ' )';
    const lead = index === 0 ? ' WHERE' : terms[index - 1]?.Operator === '(' ? '' : ` ${Connector}`;
    if (Operator === '(') return `${lead} (`;
    if (Operator.startsWith('IS ')) return `${lead} ${quote(Column)} ${Operator}`;
    const values = [Value].flat();
    params.push(...values);
    return `${lead} ${quote(Column)} ${Operator} ${Operator.endsWith('IN') ? `(${marks(values)})` : marks(values)}`;
  });
  return { sql: pieces.join(''), params };
}
