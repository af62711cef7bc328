import { z } from 'zod';
import { action } from '../built-in-beacon.ts';
import { fillColumns, underscored } from '../template.ts';
import { groupBy, isNil, orJson, positive, Text, textOf, type Row } from '../values.ts';
import { guidColumn, Identity, Records, result } from './transform-settings.ts';

const Grouping = Identity.extend({
  GroupBy: z.array(z.string()).catch([]),
  Aggregates: z.array(z.object({ Source: Text, Column: Text, Function: Text, Op: Text, As: Text })).catch([]),
});
type Grouping = z.infer<typeof Grouping>;

const sum = (values: unknown[]): number => values.reduce<number>((total, value) => total + Number(value), 0);
const mean = (values: unknown[]): number => Math.round((sum(values) / values.length) * 100) / 100;
const extreme = (beats: (a: number, b: number) => boolean) => (values: unknown[]) =>
  values.map(Number).reduce((best, value) => (beats(value, best) ? value : best), Number(values[0]));

// NaN, from text or from no values, becomes null in the JSON result.
const FUNCTIONS: Record<string, (values: unknown[]) => unknown> = {
  count: (values) => values.length,
  sum,
  mean,
  avg: mean,
  average: mean,
  min: extreme((a, b) => a < b),
  max: extreme((a, b) => a > b),
  countdistinct: (values) => new Set(values.map(textOf)).size,
  collectdistinct: (values) => [...new Set(values.map(textOf))].join(','),
};

const numeric = (value: unknown): unknown =>
  typeof value === 'string' && value !== '' && !Number.isNaN(Number(value)) ? Number(value) : value;

function totals({ Aggregates }: Grouping, rows: Row[]): Row {
  const entries = Aggregates.map((spec): [string, unknown] => {
    const name = (spec.Function || spec.Op).toLowerCase();
    const source = spec.Source || spec.Column;
    const values = rows.map((row) => (source && source !== '*' ? numeric(row[source]) : 1));
    return [
      spec.As || `${name}_${source || 'col'}`,
      FUNCTIONS[name]?.(values.filter((value) => !isNil(value))) ?? null,
    ];
  });
  return Object.fromEntries(entries);
}

const keyColumns = ({ GroupBy }: Grouping, row: Row): Row =>
  Object.fromEntries(GroupBy.map((column) => [column, row[column] ?? null]));
const keyOf = (config: Grouping, row: Row): string => JSON.stringify(Object.values(keyColumns(config, row)));

const Aggregate = Grouping.extend({ IncludeGroupColumns: z.boolean().catch(true) });

export const aggregateRecords = action(
  z.object({ Records, OperationConfiguration: orJson(Aggregate) }),
  ({ Records: rows, OperationConfiguration: config }) => {
    const groups = [...groupBy(rows, (row) => keyOf(config, row)).values()].map((members) => {
      const [first = {}] = members;
      const group = { ...(config.IncludeGroupColumns && keyColumns(config, first)), ...totals(config, members) };
      // Dropping these characters gives `A-1` and `A1` the same GUID.
      const guid = fillColumns(config.GUIDTemplate, { Record: { ...group, ...first } }, (text) =>
        text.replace(/[^A-Za-z0-9]/g, ''),
      );
      return config.GUIDTemplate ? { ...group, [guidColumn(config, 'Aggregate')]: guid } : group;
    });
    return { ...result(groups), GroupCount: groups.length };
  },
);

const Histogram = Grouping.extend({
  BucketColumn: Text,
  BucketKind: z.string().min(1).catch('DateMonth'),
  BucketSize: positive(10),
  BucketAs: z.string().min(1).catch('Bucket'),
});

const DATE_LENGTHS: Record<string, number> = { DateYear: 4, DateMonth: 7, DateDay: 10 };

/** Blank for a row that falls in no bucket. Such rows are dropped uncounted. */
function bucketOf({ BucketColumn, BucketKind, BucketSize }: z.infer<typeof Histogram>, row: Row): string {
  const value = row[BucketColumn] ?? '';
  if (BucketKind !== 'NumericRange' || value === '') return textOf(value).slice(0, DATE_LENGTHS[BucketKind]);
  const low = Math.floor(Number(value) / BucketSize) * BucketSize;
  return Number.isNaN(low) ? '' : `${low}-${low + BucketSize - 1}`;
}

export const histogramRecords = action(
  z.object({ Records, OperationConfiguration: orJson(Histogram) }),
  ({ Records: rows, OperationConfiguration: config }) => {
    const placed = rows.filter((row) => bucketOf(config, row) !== '');
    const cells = [...groupBy(placed, (row) => `${bucketOf(config, row)}|${keyOf(config, row)}`)]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([, members]) => {
        const [first = {}] = members;
        const cell = {
          [config.BucketAs]: bucketOf(config, first),
          ...keyColumns(config, first),
          ...totals(config, members),
        };
        const guid = fillColumns(config.GUIDTemplate, { Record: { ...first, ...cell } }, underscored);
        return config.GUIDTemplate ? { ...cell, [guidColumn(config, 'Histogram')]: guid } : cell;
      });
    return { ...result(cells), BucketCount: cells.length };
  },
);
