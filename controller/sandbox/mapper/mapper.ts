import { builtInBeacon, type Action, type BuiltInBeacon } from '../built-in-beacon.ts';
import type { WorkQueue } from '../hub/work-queue.ts';
import { mapValues } from '../values.ts';
import { aggregateRecords, histogramRecords } from './aggregate-and-histogram.ts';
import { callThrough } from './databeacon-client.ts';
import { extractRecords, unnestRecords } from './extract-and-unnest.ts';
import { intersectRecords } from './intersect.ts';
import { pullRecords, writeRecords } from './pull-and-write.ts';
import { aggregateStream, cloneStream, joinStream } from './streams.ts';

export function createMapper(queue: WorkQueue, name: string): BuiltInBeacon {
  const call = callThrough(queue);
  const records = {
    PullRecords: pullRecords(call),
    CloneStream: cloneStream(call),
    JoinStream: joinStream(call),
    AggregateStream: aggregateStream(call),
    WriteRecords: writeRecords(call),
  };
  const transforms = {
    ExtractRecords: extractRecords,
    UnnestRecords: unnestRecords,
    AggregateRecords: aggregateRecords,
    HistogramRecords: histogramRecords,
    IntersectRecords: intersectRecords,
  };
  return builtInBeacon(queue, name, {
    DataMapperRecords: mapValues(records, timed),
    DataMapperTransform: mapValues(transforms, timed),
  });
}

const timed = (action: Action): Action => ({
  settings: action.settings,
  async perform(settings) {
    const began = Date.now();
    return { ...(await action.perform(settings)), ElapsedMs: Date.now() - began };
  },
});
