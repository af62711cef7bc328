import { aggregation } from './aggregation.ts';
import { extraction } from './extraction.ts';
import { histogram } from './histogram.ts';
import { intersection } from './intersection.ts';
import { passthroughClone } from './passthrough-clone.ts';
import { sqlAggregate } from './sql-aggregate.ts';
import { sqlJoin } from './sql-join.ts';
import { unnest } from './unnest.ts';

export const OPERATION_TYPES = {
  Extraction: extraction,
  Unnest: unnest,
  PassthroughClone: passthroughClone,
  Aggregation: aggregation,
  SQLAggregate: sqlAggregate,
  Histogram: histogram,
  Intersection: intersection,
  SQLJoin: sqlJoin,
};
