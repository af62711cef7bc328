import { openSource } from '../connectors/index.ts';
import type { Source } from '../connectors/source.ts';
import { asTable } from '../connectors/specs.ts';
import type { TableSourceSpec } from '../connectors/table-specs.ts';
import { updatesIn, type IncrementalTarget } from '../connectors/target.ts';
import { parseJson } from '../mesh/http.ts';
import { convert, isTextual, order, type FieldType } from '../rows/convert.ts';
import { BadValue, noSuchColumn, textOf, type Value } from '../rows/value.ts';
import { isBinary } from '../sql/columns.ts';
import { digest } from '../support/digest.ts';
import { milliseconds } from '../support/duration.ts';
import type { Changeset } from './compare.ts';
import { changedSince, cursorState, withMark, type CursorState } from './cursor.ts';
import type { Sides } from './describe.ts';
import type { SyncRun } from './run.ts';
import { deletesRows } from './spec/schema.ts';

/** Beyond this, reading the whole target is as quick as looking each up. */
const MOST_KEYS = 50_000;
const CURSOR_TYPES: readonly FieldType[] = ['datetime', 'date', 'integer', 'bigint', 'decimal'];

/** A table that may be compared by its changed rows alone. */
export interface Increment {
  /** False where the whole table is due for a comparison. */
  isPossible: boolean;
  /** Notes how far the source has come, before its rows are read. With `inPart`, gives sides that have only the changed ones. */
  begin: (inPart: boolean) => Promise<Sides>;
  /** Notes in the run whether a changed row may have left the source, by its `where` or a transformer, and not the target. */
  check: (changeset: Changeset) => void;
  /** Has the target keep that for the next run, in the same transaction as the rows. */
  save: () => void;
}

/** Undefined for a run that keeps no cursor. */
export async function incrementOf(run: SyncRun, sides: Sides): Promise<Increment | undefined> {
  const { spec, options } = run;
  const table = asTable(spec.source);
  const target = sides.target.incremental;
  if (!spec.incremental || !table || !target || options.show) return undefined;
  const { column, overlap, fullEvery } = spec.incremental;
  const overlapMs = milliseconds(overlap);
  const type = cursorTypeOf(sides.source, column);
  const plan = digest(
    [run.revision, spec, sides.fields.map(({ target: name, type: its }) => [name, its]), sides.source.maskFingerprint],
    32,
  );
  const stored = cursorState.safeParse(parseJson((await target.readCursor(run.name)) ?? '')).data;
  const state = stored?.plan === plan ? stored : undefined;
  const startedAt = run.startedAt;
  const isFresh = state && startedAt - state.fullAt < milliseconds(fullEvery) && startedAt >= state.fullAt;
  const since =
    isFresh && !options.full && !(await target.isEmpty()) ? changedSince(state, column, type, overlapMs) : undefined;
  let next: CursorState | undefined;
  let changedRows = 0;

  return {
    isPossible: since !== undefined,
    async begin(inPart) {
      const open = (rows: TableSourceSpec['since']): Promise<Source> =>
        openSource(run, { ...table, since: rows } as TableSourceSpec);
      const source = inPart ? await open(since) : sides.source;
      const looksBeyond = inPart && since && deletesRows(spec) && Boolean(table.where?.length);
      const changed = looksBeyond ? await open({ ...since, ignoresWhere: true }) : source;
      const keys = (inPart && source.isSnapshot ? traceableKeys(sides) : []).filter(
        (key) => !looksBeyond || source.uniqueKeys?.[0]?.includes(key.source),
      );
      const found = await survey(run, changed, column, type, keys);
      changedRows = found.rows;
      // Only the rows that are read are checked after the writes. A Mapping with no changed row writes none.
      const isAtRisk = target.mayHaveTriggers && (found.rows > 0 || run.table !== undefined);
      if (found.keys && !isAtRisk) target.narrowTo(found.keys);
      run.isPartial = inPart;
      const mark = { at: startedAt, newest: found.newest ?? (inPart ? (state?.marks.at(-1)?.newest ?? null) : null) };
      const marks = withMark(state?.marks ?? [], mark, overlapMs);
      next = { version: 1, plan, fullAt: inPart && state ? state.fullAt : startedAt, marks };
      return { ...sides, source };
    },
    check({ sourceRows, targetRows, writes }) {
      const hasUnmatched = targetRows > run.report.unchanged + updatesIn(writes);
      run.mayHaveLostRows ||= deletesRows(spec) && changedRows > sourceRows && hasUnmatched;
    },
    save() {
      // A row that was skipped is to be met again.
      if (next && !run.report.rejected) target.saveCursor(run.name, JSON.stringify(next));
    },
  };
}

function cursorTypeOf({ headings }: Source, column: string): FieldType {
  const heading = headings.find(({ name }) => name === column);
  if (!heading)
    throw new Error(
      `incremental.column: ${noSuchColumn(
        column,
        headings.map(({ name }) => name),
      )}`,
    );
  if (heading.type && CURSOR_TYPES.includes(heading.type)) return heading.type;
  throw new Error(
    `incremental.column: ${column} must be a timestamp, a date or a number, and is ${String(heading.type)}`,
  );
}

/** The key's fields whose values can be looked up in the target as the source has them. */
function traceableKeys({ fields, target }: Sides): { source: string; target: string }[] {
  const isWhole = (type: FieldType | undefined): boolean => type === 'integer' || type === 'bigint';
  return fields.flatMap(({ key, source, target: name, declared, heading }) => {
    const { type } = target.column(name);
    const theirs = heading?.type ?? declared?.column.type;
    const areAlike = (isWhole(type) && isWhole(theirs)) || (isTextual(type ?? 'json') && isTextual(theirs ?? 'json'));
    const isPlain = declared && !isBinary(declared.column) && /int|char|text|uuid/.test(declared.column.native ?? '');
    return key && source !== undefined && target.bulk && isPlain && areAlike ? [{ source, target: name }] : [];
  });
}

/** The newest cursor that is not in the future, and the values of the keys while they are few. */
async function survey(
  run: SyncRun,
  source: Source,
  column: string,
  type: FieldType,
  keys: readonly { source: string; target: string }[],
): Promise<{
  rows: number;
  newest: string | undefined;
  keys: Parameters<IncrementalTarget['narrowTo']>[0] | undefined;
}> {
  // A time with no zone may be UTC or the local one.
  const ahead = Math.max(0, -new Date().getTimezoneOffset()) * 60_000;
  const now = new Date(Date.now() + ahead).toISOString().replace('T', ' ');
  const values = new Map(keys.map(({ target }) => [target, new Set<string>()]));
  let newest: string | undefined;
  let rows = 0;
  for await (const page of source.pages(new Set([column, ...keys.map((key) => key.source)]))) {
    run.progress('looking for changed rows');
    for (const { row } of page) {
      const cell = cursorIn(row.get(column) ?? null, type);
      const isPast = cell !== null && !(type.startsWith('date') && cell > now);
      if (isPast && (newest === undefined || order(cell, newest, type) > 0)) newest = cell;
      if (++rows > MOST_KEYS) values.clear();
      for (const key of keys) {
        const value = row.get(key.source) ?? null;
        if (value === null) values.delete(key.target);
        else values.get(key.target)?.add(textOf(value));
      }
    }
  }
  return { rows, newest, keys: values.size ? values : undefined };
}

/** Null for a value such as infinity, which is no place to go on from. */
function cursorIn(value: Value, type: FieldType): string | null {
  try {
    return convert(value, type);
  } catch (error) {
    if (error instanceof BadValue) return null;
    throw error;
  }
}
