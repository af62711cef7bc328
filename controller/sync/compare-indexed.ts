import { setImmediate } from 'node:timers/promises';
import type { RowProblem } from '../connectors/row-problem.ts';
import type { Source } from '../connectors/source.ts';
import type { TargetRow } from '../connectors/target.ts';
import type { Cell } from '../rows/convert.ts';
import { packed, unpacked, type PackedCell } from '../rows/packed-cells.ts';
import { isStruct, parseExactJson, toJson } from '../rows/value.ts';
import { allEnded } from '../support/all-ended.ts';
import { count } from '../support/collections.ts';
import type { Spool } from '../support/spool.ts';
import { Changes, type Stored } from './changes.ts';
import type { Changeset } from './compare.ts';
import { confirmDeletes } from './confirm-deletes.ts';
import type { Sides } from './describe.ts';
import type { SchemaMap } from './map.ts';
import { mappedSource, noteRepeatedKey, transformedTarget } from './read.ts';
import { RowMatcher } from './row-matcher.ts';
import type { SyncRun } from './run.ts';

const ROWS_BETWEEN_PAUSES = 10_000;
const DUPLICATE_KEY = 'the target has several rows with this key';
const COPY = 'the hub carried out its insert twice, so the second row is deleted';

/** The rows to compare, where those are not all. */
export interface Pages {
  source: Source['pages'];
  target: AsyncIterable<TargetRow[]>;
}

interface Loaded extends Pick<Changeset, 'targetRows' | 'unknownKeys'> {
  pages: Pages | undefined;
  matcher: RowMatcher;
  /** A row's cells as JSON, or nothing for one that was rejected. */
  source: Spool;
  /** A row's cells, its id and perhaps the row itself: each as JSON, which has no tabs, and with a tab between. */
  target: Spool;
  /** Positions in `target`. */
  copies: number[];
}

/** A row of the target, by its position. */
interface Match {
  position: number;
  softDeleted: boolean;
}

/** For any source and target. Both are read whole into files, with an index of their keys in memory. */
export async function compareIndexed(run: SyncRun, sides: Sides, map: SchemaMap, pages?: Pages): Promise<Changeset> {
  const loaded: Loaded = {
    pages,
    matcher: new RowMatcher(),
    source: run.spool(),
    target: run.spool(),
    copies: [],
    targetRows: 0,
    unknownKeys: false,
  };
  await allEnded([loadSource(run, sides, map, loaded), loadTarget(run, sides, map, loaded)]);

  const { matcher, source, target } = loaded;

  const changes = new Changes(run, map, sides.target);
  const storedAt = (position: number): Stored => storedIn(target.at(position));
  const pause = async (done: number): Promise<void> => {
    await setImmediate();
    run.progress(`compared ${count(done, 'row')}`, { phase: 'comparing', done });
  };

  function compare(text: string, { position, softDeleted }: Match, isRekeyed = false): void {
    const storedText = target.at(position);
    if (!run.updatesRows || (!softDeleted && (map.keyless || storedText.startsWith(text)))) {
      run.report.unchanged++;
      return;
    }
    changes.compare(cellsIn(text), storedIn(storedText), { softDeleted, isRekeyed });
  }

  const duplicateKeys: RowProblem[] = [];
  const unmatched: number[] = [];
  for (let position = 0; position < source.length; position++) {
    if (position % ROWS_BETWEEN_PAUSES === 0) await pause(position);
    const text = source.at(position);
    const match = matcher.take(position);
    if (text === '') continue;
    if (match) compare(text, match);
    else unmatched.push(position);
    // A mirror deletes the others.
    if (!run.deletesSurplus && matcher.hasMore(position)) {
      const duplicate = { kind: 'duplicate', key: map.describeKey(cellsIn(text)), cause: DUPLICATE_KEY } as const;
      duplicateKeys.push(duplicate);
      run.note(duplicate);
      run.watcher?.differs(cellsIn(text));
    }
  }

  const spare = map.foldsKeys && unmatched.length ? spareByFoldedKey(loaded, map) : undefined;
  const rekeyed = new Set<number>();
  for (const [done, position] of unmatched.entries()) {
    if (done % ROWS_BETWEEN_PAUSES === 0) await pause(source.length);
    const cells = cellsIn(source.at(position));
    const match = spare?.get(map.foldedKeyOf(cells));
    if (match && !rekeyed.has(match.position)) {
      rekeyed.add(match.position);
      for (const either of [cells, storedAt(match.position).cells]) run.watcher?.differs(either);
      compare(source.at(position), match, true);
    } else changes.insert(cells);
  }

  const leftOver = run.deletesSurplus ? matcher.leftOver().filter((position) => !rekeyed.has(position)) : [];
  for (const [done, position] of leftOver.entries()) {
    if (done % ROWS_BETWEEN_PAUSES === 0) await pause(source.length + done);
    changes.delete(storedAt(position));
  }
  const surplus = changes.writes.deletes.length;
  for (const copy of loaded.copies.map(storedAt)) {
    run.note({ kind: 'duplicate', key: map.describeKey(copy.cells), cause: COPY });
    changes.delete(copy);
  }
  return {
    writes: changes.writes,
    sourceRows: source.length,
    targetRows: loaded.targetRows,
    surplus,
    duplicateKeys,
    // With no key, nothing links a rejected row to its older self in the target.
    unknownKeys: loaded.unknownKeys || (map.keyless && run.report.rejected > 0),
    confirmSurplus: () =>
      confirmDeletes(
        run,
        sides,
        map,
        () => matcher.recounter(),
        leftOver,
        (position) => storedAt(position).cells,
      ),
  };
}

/** The target's rows whose exact key the source lacks. A new key that the target takes as equal can only be that row's. */
function spareByFoldedKey({ matcher, target }: Loaded, map: SchemaMap): Map<string, Match> {
  const spare = [
    ...matcher.leftSoftDeleted().map((position) => ({ position, softDeleted: true })),
    ...matcher.leftOver().map((position) => ({ position, softDeleted: false })),
  ];
  return new Map(spare.map((match) => [map.foldedKeyOf(storedIn(target.at(match.position)).cells), match]));
}

async function loadSource(run: SyncRun, sides: Sides, map: SchemaMap, loaded: Loaded): Promise<void> {
  const source = loaded.pages ? { ...sides.source, pages: loaded.pages.source } : sides.source;
  for await (const page of mappedSource(run, { ...sides, source }, map)) {
    for (const { cells, rejectedKey, place } of page) {
      const key = cells ? map.keyOf(cells) : rejectedKey;
      if (key === undefined) loaded.unknownKeys = true;
      else if (loaded.matcher.addSource(key, map.keyless) || map.keyless)
        loaded.source.push(cells ? cellsText(cells) : '');
      else if (cells) {
        noteRepeatedKey(run, sides, { key: map.describeKey(cells), place });
        run.watcher?.differs(cells);
      }
    }
  }
}

async function loadTarget(run: SyncRun, sides: Sides, map: SchemaMap, loaded: Loaded): Promise<void> {
  const keepsRows = run.spec.deletionTransformers.length > 0;
  const { unconfirmedInserts } = run.context;
  for await (const page of transformedTarget(run, sides, loaded.pages?.target)) {
    for (const { row, id, softDeleted } of page) {
      const cells = map.ofTarget(row);
      const key = String(map.keyOf(cells));
      const position = loaded.target.length;
      const whole = keepsRows ? toJson(Object.fromEntries(row)) : '';
      loaded.target.push(`${cellsText(cells)}\t${JSON.stringify(packed(id))}\t${whole}`);
      if (
        !softDeleted &&
        unconfirmedInserts?.size &&
        loaded.matcher.hasLiveTarget(key) &&
        unconfirmedInserts.has(map.fingerprintOf(cells))
      ) {
        loaded.copies.push(position);
        continue;
      }
      loaded.matcher.addTarget(key, position, softDeleted);
      if (!softDeleted) loaded.targetRows++;
    }
  }
}

function cellsText(cells: readonly Cell[]): string {
  return JSON.stringify(cells.map(packed));
}

function cellsIn(text: string): Cell[] {
  return (JSON.parse(text) as PackedCell[]).map(unpacked);
}

function storedIn(text: string): Stored {
  const [cells = '', id = '', whole] = text.split('\t');
  const row = whole ? parseExactJson(whole) : null;
  return {
    cells: cellsIn(cells),
    id: String(JSON.parse(id)),
    row: isStruct(row) ? new Map(Object.entries(row)) : undefined,
  };
}
