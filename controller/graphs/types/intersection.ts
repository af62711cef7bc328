import { z } from 'zod';
import { identifier } from '../../mesh/names.ts';
import { isText } from '../../sql/storage.ts';
import { copyOf } from '../copying.ts';
import { endpointKeys } from '../filter.ts';
import type { Output } from '../flow.ts';
import { columnOf, commonKeys, hasColumn, operationType, tableOf, uses, type ColumnUse, type Job } from '../job.ts';
import { joinColumns, joinedColumnsIn, joinKeys } from '../joins.ts';
import { projection, projectionColumns, scalar } from '../projection.ts';
import { orderOf, selectSorted, withoutDeleted } from '../sql/conditions.ts';
import { storageIn } from '../sql/engines.ts';
import { Select } from '../sql/select.ts';
import { asPlainText, columnValue, forGuid } from '../sql/values.ts';
import type { Origin } from '../steps.ts';
import { joinTask } from '../tasks.ts';
import { guidTemplate, isLoneToken, simpleTemplate, token, withTokens } from '../templates.ts';

const MATCHED = '_Matched';

const config = z
  .strictObject({
    ...commonKeys,
    ...endpointKeys,
    ...joinKeys,
    GUIDTemplate: guidTemplate(simpleTemplate('Record', 'Source', 'Related')),
    RelatedConnectionHash: z.string().optional(),
    RelatedBeaconName: z.string().optional(),
    JoinMode: z.enum(['Inner', 'LeftOuter', 'Unmatched']).optional(),
    OrderBy: z.array(z.strictObject({ Field: identifier, Direction: z.enum(['ASC', 'DESC']).optional() })).optional(),
    Limit: z.int().min(0).optional(),
    Projection: projection(
      scalar.refine(
        (value) => typeof value !== 'string' || !value.includes('{~') || isLoneToken(value),
        'an Intersection would write this template out as it stands. Use one {~D:Record.Column~} alone',
      ),
    ),
  })
  .refine(({ JoinMode, GUIDTemplate }) => JoinMode !== 'Unmatched' || !GUIDTemplate.includes('{~D:Related.'), {
    path: ['GUIDTemplate'],
    error: 'an Unmatched row has no Related side',
  });
type Config = z.infer<typeof config>;

export const intersection = operationType({
  config,

  columns(job) {
    const { GUIDTemplate, JoinOn, OrderBy = [] } = job.config;
    return [
      ...joinColumns(JoinOn),
      ...joinedColumnsIn(GUIDTemplate, 'either').map((use) => ({ ...use, path: ['GUIDTemplate'] })),
      ...OrderBy.flatMap(({ Field }, index) => uses('related', ['OrderBy', index], [Field])),
      ...projectionColumns('Projection', projectionOf(job), (text) => joinedColumnsIn(text, 'either')),
    ];
  },

  rows(steps, job) {
    const { JoinMode, Limit } = job.config;
    const source = selectSorted(job);
    const related = selectRelated(job);
    const sideOf = (use: Pick<ColumnUse, 'side' | 'column'>): [Select, string] =>
      use.side === 'related' || (use.side === 'either' && tableOf(job, use) !== job.source)
        ? [related, 'Related']
        : [source, 'Source'];

    const columns = new Map<string, Origin>();
    const Projection = Object.entries(projectionOf(job)).map(([column, given]) => {
      const [use] = typeof given === 'string' ? joinedColumnsIn(given, 'either') : [];
      columns.set(column, {});
      if (!use) return [column, typeof given === 'string' ? given : copyOf(job, source, column, given)] as const;
      const [select, scope] = sideOf(use);
      const value = columnValue(select.table, use.column);
      columns.set(column, value);
      return [column, copyOf(job, select, column, value, scope)] as const;
    });
    const GUIDTemplate = withTokens(job.config.GUIDTemplate, (scope, column) => {
      const [use = { side: 'source', column }] = joinedColumnsIn(token(column, scope), 'either');
      const [select, side] = sideOf(use);
      const value = columnValue(select.table, column);
      return token(select.add(forGuid(select.engine, value), value.kind), side);
    });
    const JoinOn = selectJoinKeys(job, source, related);

    const inputs: [Output, Output] = [steps.read(source)('Rows'), steps.read(related, 'related')('Rows')];
    const joined = joinTask(steps.flow, job, 'intersect', inputs, {
      GUIDName: job.guidColumn,
      GUIDTemplate,
      JoinOn,
      JoinMode,
      Limit,
      Projection: Object.fromEntries(Projection),
    });
    if (JoinMode === 'LeftOuter' && hasColumn(job.target, MATCHED)) columns.set(MATCHED, {});
    // This also turns a value with no match into null, where an update would have kept the stale one.
    return steps.distinct({ json: joined('Result'), columns });
  },
});

/** Here a bare word is the column of that name, if there is one. */
function projectionOf({ source, related, config: { Projection } }: Job<Config>): Config['Projection'] {
  const isColumn = (value: string): boolean => hasColumn(source, value) || hasColumn(related, value);
  return Object.fromEntries(
    Object.entries(Projection).map(([column, value]) => [
      column,
      typeof value === 'string' && isColumn(value) ? token(value) : value,
    ]),
  );
}

/** Matches keep the order in which they are read. The Data Mapper itself would sort 10.00 before 9.99. */
function selectRelated(job: Job<Config>): Select {
  const select = new Select(job.related);
  select.where.push(...withoutDeleted(job, job.related));
  for (const { Field, Direction = 'ASC' } of job.config.OrderBy ?? []) {
    const { raw, kind } = columnValue(job.related, Field);
    const sorted = isText(kind) ? select.engine.bytewise(raw) : raw;
    select.orderBy.push(`CASE WHEN ${raw} IS NULL THEN 1 ELSE 0 END ${Direction}`, `${sorted} ${Direction}`);
  }
  select.orderBy.push(...orderOf(job.related));
  return select;
}

/**
 * The Data Mapper compares keys as text, and drops a source row whose key is empty, in every mode. So each source row
 * gets a key, and one that stands for null or a blank is never among the related rows.
 */
function selectJoinKeys(job: Job<Config>, source: Select, related: Select): Config['JoinOn'] {
  const { SourceField, RelatedField } = job.config.JoinOn;
  const collation = sharedCollation(job);
  const keyOf = ({ table, engine }: Select, column: string): string => {
    const value = columnValue(table, column);
    const text = value.kind === 'char' ? `RTRIM(${value.sql})` : asPlainText(engine, value);
    const compared = collation && engine.collationKey ? engine.collationKey(text, collation) : text;
    return `CASE WHEN LTRIM(${text}) NOT LIKE '' THEN ${compared} END`;
  };
  return {
    SourceField: source.add(
      `COALESCE(${source.engine.concat("'='", keyOf(source, SourceField))}, 'none')`,
      storageIn(job.source, SourceField).kind,
    ),
    RelatedField: related.add(
      related.engine.concat("'='", keyOf(related, RelatedField)),
      storageIn(job.related, RelatedField).kind,
    ),
  };
}

/** Where the database's own join would match "de" to "DE", the collation by which it does. */
function sharedCollation({ source, related, config: { JoinOn } }: Job<Config>): string | undefined {
  if (source.engine !== related.engine) return undefined;
  const collation = columnOf(source, JoinOn.SourceField)?.collation;
  return collation === columnOf(related, JoinOn.RelatedField)?.collation ? collation : undefined;
}
