import type { RowProblem } from '../connectors/row-problem.ts';
import type { SourceRow } from '../connectors/source.ts';
import type { TargetRow } from '../connectors/target.ts';
import type { Cell } from '../rows/convert.ts';
import { LazyRow } from '../rows/lazy-row.ts';
import { pipeline } from '../rows/transformers/index.ts';
import { BadValue, toJson, type Row } from '../rows/value.ts';
import type { Sides } from './describe.ts';
import { columnsRead, usesColumn } from './field-values.ts';
import type { SchemaMap } from './map.ts';
import { ReadProgress } from './progress.ts';
import type { SyncRun } from './run.ts';

export interface MappedRow {
  /** Absent for a row that was rejected, and has been reported. */
  cells?: Cell[];
  /** The key of such a row, if that is known. */
  rejectedKey?: string;
  place?: string;
}

/**
 * The source through the transformers and the map, a page at a time. `passed` has, by field, the column whose text is to
 * be its cell as it is in a line, still escaped. That takes a source with `lines`.
 */
export async function* mappedSource(
  run: SyncRun,
  { source, fields, asText, strict }: Sides,
  map: SchemaMap,
  passed: readonly (string | undefined)[] = [],
): AsyncGenerator<MappedRow[]> {
  const { watcher } = run;
  const lookups = fields.flatMap(({ isUnmatched }, index) => (isUnmatched ? [{ isUnmatched, index }] : []));
  const transform = pipeline(run.spec.sourceTransformers, 'sourceTransformers');

  // A function of its own, as a loop within a generator is optimised less.
  function mapPage(page: readonly SourceRow[]): MappedRow[] {
    const mapped: MappedRow[] = [];
    for (const read of page) {
      const { row, place, faults } = read;
      run.report.read++;
      const unreadable = faults && [...faults].find(([name]) => usesColumn(run, fields, name));
      if (unreadable) {
        const [column, cause] = unreadable;
        watcher?.rejected(read);
        run.note({ kind: 'rejected', place, key: keyAsRead(row, map), column, cause });
        const keys = fields.filter(({ key }) => key);
        const isKeyKnown = keys.every(({ heading }) => heading && !faults.has(heading.name));
        mapped.push({ rejectedKey: isKeyKnown ? map.keyOf(map.ofSource(row).cells) : undefined });
        continue;
      }
      let rows: Row[];
      try {
        rows = transform(row);
      } catch (error) {
        run.reject(error, { place, key: keyAsRead(row, map) });
        watcher?.rejected(read);
        mapped.push({});
        continue;
      }
      watcher?.transformed(read, rows.length);
      if (!rows.length) run.report.filtered++;
      for (const one of rows) {
        const { cells, fault } = map.ofSource(one, textsIn(row, passed));
        if (fault) {
          run.reject(fault, { place, key: map.describeKey(cells) });
          watcher?.rejected(read);
        } else if (lookups.some(({ isUnmatched, index }) => cells[index] === null && isUnmatched(one))) {
          run.report.unmatched = (run.report.unmatched ?? 0) + 1;
          watcher?.unmatched(read);
        }
        mapped.push(fault ? { rejectedKey: map.keyOf(cells), place } : { cells: cells as Cell[], place });
      }
    }
    return mapped;
  }

  const progress = new ReadProgress(run, source);
  const options = { asText, strict, onTotal: progress.onTotal };
  for await (const page of source.pages(columnsRead(run, fields, source), options)) {
    const mapped = mapPage(page);
    progress.report(run.report.read);
    yield mapped;
  }
}

function textsIn(row: Row, columns: readonly (string | undefined)[]): (Cell | undefined)[] {
  return columns.map((name) => (name !== undefined && row instanceof LazyRow ? (row.raw(name) as Cell) : undefined));
}

/** Only a key that the manifest chose may be a reason to leave a row out. */
export function noteRepeatedKey(
  run: SyncRun,
  { hasDefaultKey }: Sides,
  about: Pick<RowProblem, 'key' | 'place'>,
): void {
  if (hasDefaultKey) run.note({ kind: 'rejected', ...about, cause: 'an earlier row has the same primary key' });
  else run.note({ kind: 'duplicate', ...about, cause: 'an earlier row has the same key' });
}

/** For a message only: the transformers that were not reached might have changed it. */
function keyAsRead(row: Row, { fields }: SchemaMap): string | undefined {
  const keys = fields.flatMap(({ key, source = '' }) => (key && row.has(source) ? [source] : []));
  const shown = keys.length ? keys : [...row.keys()].slice(0, 1);
  return shown.map((name) => `${name}=${toJson(row.get(name) ?? null).slice(0, 60)}`).join(' ') || undefined;
}

/** Undefined for all of them. */
export function targetColumnsRead({ spec }: SyncRun, { fields }: Sides): Set<string> | undefined {
  const all = spec.destinationTransformers.length + spec.deletionTransformers.length > 0;
  return all ? undefined : new Set(fields.map((field) => field.target));
}

/** The target through its transformers. A row that they drop is not the Mapping's to change. */
export async function* transformedTarget(
  run: SyncRun,
  sides: Sides,
  pages?: AsyncIterable<TargetRow[]>,
): AsyncGenerator<TargetRow[]> {
  const { destinationTransformers } = run.spec;
  const transform = pipeline(destinationTransformers, 'destinationTransformers');
  for await (const page of pages ?? sides.target.pages(targetColumnsRead(run, sides))) {
    run.progress();
    yield destinationTransformers.length ? page.flatMap((one) => transformed(one, transform)) : page;
  }
}

function transformed(stored: TargetRow, transform: (row: Row) => Row[]): TargetRow[] {
  try {
    const rows = transform(stored.row);
    if (rows.length > 1) throw new BadValue('it became several rows, which could not be changed one by one');
    return rows.map((row) => ({ ...stored, row }));
  } catch (error) {
    if (!(error instanceof BadValue)) throw error;
    throw new Error(`destinationTransformers, on the target's row ${stored.id}: ${error.message}`, { cause: error });
  }
}
