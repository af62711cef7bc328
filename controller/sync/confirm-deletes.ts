import { rulesOf } from '../connectors/column-values.ts';
import { RowsChanged, type ReadOptions } from '../connectors/source.ts';
import { isNumeric, isTextual, type Cell } from '../rows/convert.ts';
import { dependsOnOtherRows, pipeline } from '../rows/transformers/index.ts';
import { BadValue, type Row } from '../rows/value.ts';
import { isBinary } from '../sql/columns.ts';
import { chunks } from '../support/collections.ts';
import type { Sides } from './describe.ts';
import { columnsRead } from './field-values.ts';
import type { SchemaMap } from './map.ts';
import type { RowMatcher } from './row-matcher.ts';
import type { SyncRun } from './run.ts';

/** Oracle takes no longer list. */
const KEYS_IN_A_LOOK = 1000;
/** A look can cost the database a scan, so beyond this many one whole read is cheaper. */
const MOST_LOOKS = 20;

/**
 * Looks in the source again for rows of the target that the first read did not find, and throws if one is there. A read
 * in pages misses a row that moves, as all do when a table is loaded afresh. So the database is asked for just these
 * keys, which takes one statement; and where a key cannot be traced to the source's columns, all is read, and must hold
 * still meanwhile.
 */
export async function confirmDeletes(
  run: SyncRun,
  sides: Sides,
  map: SchemaMap,
  recounter: RowMatcher['recounter'],
  missing: readonly number[],
  cellsAt: (position: number) => Cell[],
): Promise<void> {
  const traced = sides.fields.flatMap((field, index) =>
    (field.key ?? (map.keyless && !field.ignore && !field.readOnly)) && isSpelledAsInSource(field, sides)
      ? [{ column: String(field.source), index }]
      : [],
  );
  const transform = pipeline(run.spec.sourceTransformers, 'sourceTransformers');
  const keysOf = (row: Row): (string | undefined)[] => {
    try {
      return transform(row).map((one) => map.keyOf(map.ofSource(one).cells));
    } catch (error) {
      if (error instanceof BadValue) return [undefined];
      throw error;
    }
  };

  async function look(options: ReadOptions): Promise<void> {
    const isBack = recounter();
    for await (const page of sides.source.pages(columnsRead(run, sides.fields, sides.source), {
      ...options,
      asText: sides.asText,
    })) {
      run.progress('confirming the deletes');
      if (page.flatMap(({ row }) => keysOf(row)).some((key) => key === undefined || isBack(key)))
        throw new RowsChanged(
          'the source changed while it was being read: a row that seemed gone is there. Nothing was written',
        );
    }
  }

  const canAsk = traced.length > 0 && !sides.source.ignoresAmong && !dependsOnOtherRows(run.spec.sourceTransformers);
  if (!canAsk || missing.length > KEYS_IN_A_LOOK * MOST_LOOKS) return look({ steady: true });
  for (const positions of chunks(missing, KEYS_IN_A_LOOK)) {
    const rows = positions.map(cellsAt);
    await look({
      among: new Map(traced.map(({ column, index }) => [column, rows.map((cells) => cells[index] ?? null)])),
    });
  }
}

/** Whether a field's cell is the text of the source's own value, and so can be searched for there. */
function isSpelledAsInSource({ source, declared, type, target }: Sides['fields'][number], sides: Sides): boolean {
  if (source === undefined || !declared || isBinary(declared.column)) return false;
  const own = rulesOf(declared.column, declared.engine);
  const { normalize } = sides.target.column(target);
  if (own.type === 'integer' || own.type === 'bigint') return isTextual(type) || (isNumeric(type) && !normalize);
  return isTextual(own.type) && isTextual(type) && (!normalize || normalize === own.normalize);
}
