import { isNumeric, isText } from '../sql/storage.ts';
import { aggregateValue, is, type Aggregate, type Grouping } from './aggregates.ts';
import type { CommonConfig, Job } from './job.ts';
import { selectSorted } from './sql/conditions.ts';
import { storageIn } from './sql/engines.ts';
import type { Select } from './sql/select.ts';
import { asPlainText, columnValue, forColumn, forGuid } from './sql/values.ts';
import { rowsOf, type Origin, type Rows, type Steps } from './steps.ts';
import { replace } from './tasks.ts';
import { token, withTokens } from './templates.ts';

/** Put before a value, this keeps the Data Mapper from reading 007 as 7. */
const AS_TEXT = '<meshops-text>';

/** What a histogram adds to an aggregation. */
export interface Buckets {
  /** The target's column. */
  column: string;
  /** SQL for one value that stands for all those of a bucket. */
  sql: string;
  config: Record<string, unknown>;
}

/**
 * The Data Mapper forms the groups and their GUIDs, but its arithmetic is in floats. So the database puts the totals of
 * its group on every row, and the Data Mapper takes them for more columns to group by.
 */
export function groupRows(steps: Steps, job: Job<CommonConfig & Grouping>, buckets?: Buckets): Rows {
  const { source, target, config } = job;
  const select = selectSorted(job);
  const { engine } = select;
  const columns = new Map<string, Origin>(buckets && [[buckets.column, {}]]);
  const partition = buckets ? [buckets.sql] : [];
  for (const name of config.GroupBy ?? []) {
    const value = columnValue(source, name);
    const sql = forColumn(source, value, target, name);
    select.addAs(name, sql, value.kind);
    partition.push(isNumeric(value.kind) && !isText(storageIn(target, name).kind) ? sql : engine.bytewise(sql));
    if (config.IncludeGroupColumns !== false) columns.set(name, value);
  }

  const totals = config.Aggregates.filter((one) => !isDistinct(one));
  for (const aggregate of totals) {
    const value = aggregateValue(source, aggregate, ` OVER (PARTITION BY ${partition.join(', ')})`);
    // The sum of no values is 0 here, as in the Data Mapper.
    const total = is(aggregate, 'sum') ? { ...value, sql: `COALESCE(${value.sql}, 0)` } : value;
    const wantsText = isText(storageIn(target, aggregate.As).kind);
    const sql = wantsText ? asPlainText(engine, total) : forColumn(source, total, target, aggregate.As);
    select.addAs(aggregate.As, sql, total.kind);
    columns.set(aggregate.As, total);
  }
  const Aggregates = config.Aggregates.filter(isDistinct).map((aggregate) => {
    const value = columnValue(source, aggregate.Source);
    columns.set(aggregate.As, { kind: is(aggregate, 'countdistinct') ? 'integer' : 'text' });
    return { ...aggregate, Source: select.add(engine.concat(`'${AS_TEXT}'`, asPlainText(engine, value)), value.kind) };
  });

  const settings = {
    GUIDTemplate: guidOf(select, config, buckets),
    GroupBy: [...(config.GroupBy ?? []), ...totals.map(({ As }) => As)],
    Aggregates,
    ...(buckets && { ...buckets.config, BucketColumn: select.add(buckets.sql, 'text'), BucketAs: buckets.column }),
  };
  const action = buckets ? 'histogramrecords' : 'aggregaterecords';
  const rows = rowsOf(steps.transform('group', action, steps.read(select)('Rows'), settings), columns);
  const collects = Aggregates.some((one) => is(one, 'collectdistinct'));
  const json = collects ? replace(steps.flow, 'collected', rows.json, AS_TEXT, '') : rows.json;
  // The count stays that of the groups, so two that look alike without their columns are seen to share a GUID.
  return { ...rows, json: config.IncludeGroupColumns === false ? steps.distinct({ json, columns }).json : json };
}

function isDistinct(aggregate: Aggregate): boolean {
  return is(aggregate, 'countdistinct', 'collectdistinct');
}

/** A token that is no bucket or aggregate reads the first row of the group. */
function guidOf(select: Select, { GUIDTemplate, Aggregates }: Grouping, buckets: Buckets | undefined): string {
  return withTokens(GUIDTemplate, (_scope, column) => {
    if (column === buckets?.column || Aggregates.some(({ As }) => As === column)) return token(column);
    const value = columnValue(select.table, column);
    return token(select.add(forGuid(select.engine, value), value.kind));
  });
}
