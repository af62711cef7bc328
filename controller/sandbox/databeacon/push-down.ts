import { z } from 'zod';
import { quote, type Sqlite } from '../sqlite.ts';
import { loneToken } from '../template.ts';
import type { Row } from '../values.ts';
import { Term, whereClause } from './filter.ts';

// These queries go round Meadow, so they see soft-deleted rows.

const Identifier = z.string().regex(/^[A-Za-z_]\w*$/, 'must be a simple identifier');

export const AggregateSpec = z.object({
  Table: Identifier,
  GroupBy: z.array(Identifier).default([]),
  Aggregates: z.array(
    z.preprocess(
      (value: Row) => ({ Source: value.Source ?? value.Column, Function: value.Function ?? value.Op, As: value.As }),
      z.object({
        Source: Identifier.or(z.literal('*')),
        Function: z
          .string()
          .toUpperCase()
          .pipe(z.enum(['SUM', 'COUNT', 'MEAN', 'AVG', 'MIN', 'MAX'])),
        As: Identifier,
      }),
    ),
  ),
  Filter: z.array(Term).min(1).optional(),
  OrderBy: z.array(Identifier).default([]),
});

export function aggregate(db: Sqlite, spec: z.infer<typeof AggregateSpec>): Row {
  const totals = spec.Aggregates.map(({ Source, Function: name, As }) => {
    return `${name === 'MEAN' ? 'AVG' : name}(${Source === '*' ? '*' : quote(Source)}) AS ${quote(As)}`;
  });
  const clash = spec.Filter?.find(({ Column }) => spec.Aggregates.some(({ As }) => As === Column));
  if (clash) throw new Error(`Aggregate: Filter.Column "${clash.Column}" is an aggregate output alias.`);
  const where = whereClause((spec.Filter ?? []).map(withListValue));
  const from = `SELECT ${[...spec.GroupBy.map(quote), ...totals].join(', ')} FROM ${quote(spec.Table)}`;
  const SQL = from + where.sql + clause('GROUP BY', spec.GroupBy) + clause('ORDER BY', spec.OrderBy);
  return { Rows: db.select(SQL, where.params), SQL };
}

const withListValue = (term: Term): Term =>
  term.Operator.endsWith('IN') && typeof term.Value === 'string' ? { ...term, Value: term.Value.split(',') } : term;

const clause = (keyword: string, columns: string[]): string =>
  columns.length > 0 ? ` ${keyword} ${columns.map(quote).join(', ')}` : '';

export const JoinSpec = z.object({
  Table: Identifier,
  RelatedTable: Identifier,
  JoinOn: z.object({ SourceField: Identifier, RelatedField: Identifier }),
  Projection: z.record(Identifier, z.string()),
  OrderBy: Identifier,
  Limit: z.int().min(1).max(100_000),
  AfterValue: z.unknown().optional(),
});

export const JOIN_CURSOR = '_dbkj_cursor';

/** A page starts strictly after the last source row, so that row's matches beyond the page before are skipped. */
export function join(db: Sqlite, spec: z.infer<typeof JoinSpec>): Row {
  const columns = Object.entries(spec.Projection).map(([name, template]) => {
    const token = loneToken(template);
    if (!token || token.scope === 'Source')
      throw new Error(`Join: Projection[${name}] must be exactly "{~D:Record.<field>~}" or "{~D:Related.<field>~}".`);
    return `${token.scope === 'Record' ? 'src' : 'rel'}.${quote(token.column)} AS ${quote(name)}`;
  });
  const cursor = `src.${quote(spec.OrderBy)}`;
  const after = spec.AfterValue === undefined ? [] : [spec.AfterValue];
  const SQL = `SELECT ${cursor} AS ${JOIN_CURSOR}, ${columns.join(', ')}
    FROM ${quote(spec.Table)} src JOIN ${quote(spec.RelatedTable)} rel
    ON src.${quote(spec.JoinOn.SourceField)} = rel.${quote(spec.JoinOn.RelatedField)}
    ${after.length > 0 ? `WHERE ${cursor} > ?` : ''} ORDER BY ${cursor} LIMIT ${spec.Limit}`;
  return { Rows: db.select(SQL, after), SQL };
}
