import { z } from 'zod';
import { identifier } from '../../mesh/names.ts';
import { quote } from '../../sql/literals.ts';
import { refinement } from '../../support/diagnostic.ts';
import { copyRows } from '../copying.ts';
import { commonKeys, isKey, operationType, refused, uses } from '../job.ts';
import { guidOutsideResult, joinColumns, joinedColumnsIn, joinKeys } from '../joins.ts';
import { projection, projectionColumns } from '../projection.ts';
import { integerKey } from '../rendering.ts';
import { selectSource, withoutDeleted } from '../sql/conditions.ts';
import { columnValue } from '../sql/values.ts';
import { guidTemplate, simpleTemplate, soleColumn, tokensIn } from '../templates.ts';

const config = z.strictObject({
  ...commonKeys,
  ...joinKeys,
  GUIDTemplate: guidTemplate(simpleTemplate('Record')),
  OrderBy: identifier,
  Projection: projection(
    z
      .string()
      .regex(/^\{~D:(Record|Related)\.\w+~\}$/, 'must be one {~D:Record.Column~} or {~D:Related.Column~} alone'),
  ),
  FilterExpression: refused('a SQLJoin ignores FilterExpression. Use type Intersection'),
  JoinMode: refused('a SQLJoin is always an inner join. Use type Intersection'),
  RelatedConnectionHash: refused('a SQLJoin reads both tables from one connection. Use type Intersection'),
});

export const sqlJoin = operationType({
  streams: true,
  pages: true,
  readsBySql: true,
  config: config.superRefine(refinement((c) => guidOutsideResult(c.GUIDTemplate, Object.keys(c.Projection)))),

  columns: ({ config: { JoinOn, OrderBy, Projection } }) => [
    ...joinColumns(JoinOn),
    ...uses('source', ['OrderBy'], [OrderBy]),
    ...projectionColumns('Projection', Projection, (text) => joinedColumnsIn(text, 'source')),
  ],

  rowKey({ source, related, config: { GUIDTemplate, JoinOn, Projection } }) {
    const [only] = tokensIn(Projection[soleColumn(GUIDTemplate) ?? ''] ?? '');
    // A row is joined at most once if the other table is joined by its key.
    if (only?.scope === 'Related')
      return isKey(source, JoinOn.SourceField) ? integerKey(related, only.column, 'r') : undefined;
    return isKey(related, JoinOn.RelatedField) ? integerKey(source, only?.column) : undefined;
  },

  rows(steps, job) {
    const { source, related } = job;
    const { GUIDTemplate, JoinOn, OrderBy, Projection } = job.config;
    const on = `${columnValue(source, JoinOn.SourceField).raw} = ${columnValue(related, JoinOn.RelatedField, 'r').raw}`;
    const select = selectSource(job);
    select.from += ` JOIN ${quote(related.engine, related.table)} r ON ${on}`;
    select.where.push(...withoutDeleted(job, related, 'r'));
    select.orderBy.push(columnValue(source, OrderBy).raw);
    const fillings = Object.entries(Projection).flatMap(([name, text]) =>
      tokensIn(text).map(({ scope, column }) => {
        const value = scope === 'Related' ? columnValue(related, column, 'r') : columnValue(source, column);
        return [name, value] as const;
      }),
    );
    return copyRows(steps, select, { GUIDTemplate, guidReadsResult: true, fillings: new Map(fillings) });
  },
});
