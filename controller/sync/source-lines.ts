import { setImmediate } from 'node:timers/promises';
import { givesCells } from '../connectors/driver/as-it-is.ts';
import type { BulkTarget } from '../connectors/target.ts';
import { isNumeric } from '../rows/convert.ts';
import { KeyIndex } from '../rows/key-index.ts';
import { mapBatches, type Batches } from '../rows/lines.ts';
import { keepsOtherColumns, multipliesRows } from '../rows/transformers/index.ts';
import type { Sides } from './describe.ts';
import { hasLimits, type SchemaMap } from './map.ts';
import { ReadProgress } from './progress.ts';
import { mappedSource, noteRepeatedKey, type MappedRow } from './read.ts';
import type { SyncRun } from './run.ts';

export interface SourceLines {
  /** Whether the lines are the database's own, and were not made by `lineFor`. */
  areAsRead: boolean;
  batches: AsyncIterable<string[]>;
  /** The rest is whole once the batches have ended. */
  rows: number;
  /** The keys of the rejected rows, with undefined for any that is not known. */
  rejectedKeys: Set<string | undefined>;
}

/**
 * The source as lines with a cell for each field, and with no key twice. Where every field is a column that the target
 * takes as it is, no row is even split. Where only some are, their cells are neither converted nor checked.
 */
export function sourceLines(
  run: SyncRun,
  sides: Sides,
  map: SchemaMap,
  bulk: BulkTarget,
  lineFor: BulkTarget['encode'],
): SourceLines {
  const { source, fields } = sides;
  const hasRepeats = !map.keyless && !hasUniqueKey(run, sides, bulk);
  // A dry run cannot leave it to the database to refuse a value.
  const isDryRun = run.options.show !== undefined && run.options.show.what !== 'differences';
  const hasText = source.lines !== undefined && !isDryRun;
  const isPlainCopy = (field: Sides['fields'][number]): boolean =>
    !field.lookup && !hasLimits(field) && bulk.takesAsItIs(field);
  const areAsRead =
    hasText &&
    !hasRepeats &&
    !bulk.addsCells &&
    fields.every((field) => field.heading !== undefined && isPlainCopy(field));
  // A query's values may be read as JSON. The cells that tell rows apart are converted, to be compared and shown.
  const mayPass =
    hasText &&
    !bulk.addsCells &&
    source.columns !== undefined &&
    !map.keyless &&
    keepsOtherColumns(run.spec.sourceTransformers);
  const passed = fields.map((field) =>
    mayPass && (!field.key || isOwnCell(field)) && isPlainCopy(field) ? field.source : undefined,
  );

  if (areAsRead) return linesAsRead(run, source, source.lines?.(fields.map((field) => String(field.source))) ?? []);

  const arePassed = passed.map((name) => name !== undefined);
  const seen = hasRepeats ? new KeyIndex() : undefined;

  function linesOf(page: readonly MappedRow[]): string[] {
    const lines: string[] = [];
    for (const { cells, rejectedKey, place } of page) {
      const key = cells ? seen && map.keyOf(cells) : rejectedKey;
      if (key !== undefined && seen?.claim(key, 0) !== undefined) {
        if (cells) noteRepeatedKey(run, sides, { key: map.describeKey(cells), place });
        continue;
      }
      result.rows++;
      if (!cells) result.rejectedKeys.add(key);
      try {
        if (cells) lines.push(lineFor(cells, arePassed));
      } catch (error) {
        run.reject(error, { key: map.describeKey(cells ?? []), place });
      }
    }
    return lines;
  }

  async function* mapped(): AsyncGenerator<string[]> {
    for await (const page of mappedSource(run, sides, map, passed)) {
      const lines = linesOf(page);
      if (lines.length) yield lines;
      // Megabytes can arrive at once, and the target would get nothing of the earlier rows until all these were mapped.
      await setImmediate();
    }
  }

  const result: SourceLines = { areAsRead, batches: mapped(), rows: 0, rejectedKeys: new Set() };
  return result;
}

/** `skipped` is the number of the source's rows that come before these lines. */
export function linesAsRead(run: SyncRun, source: Sides['source'], lines: Batches, skipped = 0): SourceLines {
  const progress = new ReadProgress(run, source);
  const batches = mapBatches(lines, (batch) => {
    run.report.read = result.rows += batch.length;
    progress.report(result.rows);
    return batch;
  });
  const result: SourceLines = { areAsRead: true, batches, rows: skipped, rejectedKeys: new Set() };
  return result;
}

/** Whether its text in a line is always its cell, with nothing to convert or unescape. */
function isOwnCell({ declared, type }: Sides['fields'][number]): boolean {
  return declared?.column.nullable === false && isNumeric(type) && givesCells(declared, type);
}

/** Whether the source's own constraints keep two rows from having one key. */
function hasUniqueKey({ spec }: SyncRun, { source, fields }: Sides, bulk: BulkTarget): boolean {
  const copied = fields.filter((field) => field.key && field.source !== undefined && bulk.takesAsItIs(field));
  const isCopied = (name: string): boolean => copied.some((field) => field.source === name);
  return !multipliesRows(spec.sourceTransformers) && (source.uniqueKeys ?? []).some((key) => key.every(isCopied));
}
