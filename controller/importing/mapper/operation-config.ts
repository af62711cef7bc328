import { OPERATION_TYPES } from '../../graphs/types/index.ts';
import { chunks, isRecord } from '../../support/collections.ts';
import type { Remark } from '../drafts.ts';
import { withoutEmpty } from '../unknown-keys.ts';
import { renderedTemplates, withoutIgnored } from './records.ts';

export type TypeName = keyof typeof OPERATION_TYPES;
type Config = Record<string, unknown>;

const DEFAULT_BUCKET_SIZE = 10;

/** Per type, the Data Mapper's aliases and defaults, spelled out as meshops wants them. */
const SPELLINGS: Partial<Record<TypeName, (config: Config, remark: Remark) => Config>> = {
  Extraction: ({ Projection }, remark) => ({ Projection: renderedTemplates(Projection, remark) }),
  Unnest: ({ ElementProjection, ParentCarry }, remark) => ({
    ElementProjection: renderedTemplates(ElementProjection, remark),
    ParentCarry: renderedTemplates(ParentCarry, remark),
  }),
  Aggregation: ({ Aggregates }) => ({ Aggregates: each(Aggregates, aggregate) }),
  SQLAggregate: ({ Aggregates, Filter }) => ({ Aggregates: each(Aggregates, aggregate), Filter: each(Filter, term) }),
  Histogram({ Aggregates, BucketKind, BucketSize }, remark) {
    const ranged = BucketKind === 'NumericRange';
    if (!ranged && BucketSize) remark('dropped BucketSize, which the Data Mapper ignores for dates');
    const size = BucketSize === 0 ? undefined : BucketSize;
    return { Aggregates: each(Aggregates, aggregate), BucketSize: ranged ? (size ?? DEFAULT_BUCKET_SIZE) : undefined };
  },
  Intersection: ({ JoinOn, OrderBy }) => ({
    JoinOn: { SourceField: 'ID', RelatedField: 'ID', ...(isRecord(JoinOn) && withoutEmpty(JoinOn)) },
    OrderBy: each(OrderBy, (order) => ({
      ...order,
      Direction: upper(order.Direction) === 'DESC' ? 'DESC' : undefined,
    })),
  }),
};

/** An OperationConfiguration as an Operation's `config` that writes the same rows. */
export function operationConfig(type: TypeName, stored: Config, remark: Remark): Config {
  const given = withoutEmpty({ ...stored, BatchSize: stored.BatchSize === 0 ? undefined : stored.BatchSize });
  const spelled = withoutEmpty({ ...given, ...SPELLINGS[type]?.(given, remark) });
  const { config: schema, readsBySql } = OPERATION_TYPES[type];
  const config = withoutIgnored(schema, spelled, remark);
  if (typeof config.FilterExpression !== 'string' || readsBySql) return config;
  return { ...config, FilterExpression: plainFilter(config.FilterExpression, remark) };
}

/** The Data Mapper puts a filter into a URL as it is, so its authors have had to encode it. */
function plainFilter(expression: string, remark: Remark): string {
  let depth = 0;
  let bareOr = false;
  for (const [instruction = ''] of chunks(expression.split('~'), 4)) {
    bareOr ||= !depth && instruction.endsWith('OR');
    depth += Number(instruction.startsWith('FOP')) - Number(instruction === 'FCP');
  }
  if (bareOr) remark('its filter has an OR outside brackets, which let deleted source rows in. They now stay out');
  try {
    return decodeURIComponent(expression);
  } catch {
    remark('its filter is not valid in a URL, where the Data Mapper puts it. It is now taken as plain text');
    return expression;
  }
}

function aggregate(given: Config): Config {
  const { Op, Column, Source = Column, Function: name = Op, As, ...rest } = withoutEmpty(given);
  const usualName = `${String(name).toLowerCase()}_${typeof Source === 'string' ? Source : 'col'}`;
  return { ...rest, Source: Source ?? '*', Function: name, As: As ?? usualName };
}

function term(given: Config): Config {
  const Operator = upper(given.Operator);
  const isList = (Operator === 'IN' || Operator === 'NOT IN') && typeof given.Value === 'string';
  const Value = isList ? String(given.Value).split(',') : given.Value;
  return { ...given, Operator, Value, Connector: upper(given.Connector) };
}

function upper(word: unknown): unknown {
  return typeof word === 'string' ? word.trim().toUpperCase() || undefined : word;
}

/** What is not a list of maps is passed on, for validation to name. */
function each(list: unknown, change: (item: Config) => Config): unknown {
  return Array.isArray(list) ? list.map((item: unknown) => (isRecord(item) ? change(item) : item)) : list;
}
