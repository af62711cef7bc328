import { setImmediate } from 'node:timers/promises';
import type { Cell } from '../rows/convert.ts';
import { isStruct, parseExactJson, toJson } from '../rows/value.ts';
import { count } from '../support/collections.ts';
import type { SchemaMap } from './cells.ts';
import { Changes, type Stored } from './changes.ts';
import { fieldsToWrite } from './compare.ts';
import { mappedSource, transformedTarget } from './loading.ts';
import type { Sides } from './opening.ts';
import { Pairing } from './pairing.ts';
import { allEnded, type Run } from './run.ts';
import type { Spool } from './spool.ts';
import type { Writes } from './target.ts';

const ROWS_BETWEEN_PAUSES = 10_000;
const TWINS = 'the target has several rows with this key, and only the first is compared';
const COPY = 'the hub carried out its insert twice, so the second row is deleted';

export interface Difference {
  writes: Writes;
  sourceRows: number;
  /** Those that are neither soft-deleted nor copies. */
  targetRows: number;
  /** How many of the deletes are of rows that the source lacks. The others are of copies: see `Doubts`. */
  surplus: number;
  /** Whether a rejected row could be any of those that the source seems to lack. */
  unknownKeys: boolean;
}

interface Loaded extends Omit<Difference, 'writes' | 'sourceRows' | 'surplus'> {
  pairing: Pairing;
  /** A row's cells as JSON, or nothing for one that was rejected. */
  source: Spool;
  /** A row's cells, its id and perhaps the row itself: each as JSON, which has no tabs, and with a tab between. */
  target: Spool;
  /** Positions in `target`. */
  copies: number[];
}

/** Reads both sides whole, and works out the writes. Nothing is written. */
export async function findDifference(run: Run, sides: Sides, map: SchemaMap): Promise<Difference> {
  const loaded: Loaded = {
    pairing: new Pairing(),
    source: run.spool(),
    target: run.spool(),
    copies: [],
    targetRows: 0,
    unknownKeys: false,
  };
  await allEnded([loadSource(run, sides, map, loaded), loadTarget(run, sides, map, loaded)]);

  const { pairing, source, target } = loaded;
  const changes = new Changes(run, map, sides.target);
  const pause = async (done: number): Promise<void> => {
    await setImmediate();
    run.progress(`compared ${count(done, 'row')}`);
  };
  for (let position = 0; position < source.length; position++) {
    if (position % ROWS_BETWEEN_PAUSES === 0) await pause(position);
    const [text, match] = [source.at(position), pairing.take(position)];
    if (text === '') continue;
    if (!match) {
      changes.insert(cellsIn(text));
      continue;
    }
    // A mirror deletes the others.
    if (run.spec.mode !== 'mirror' && pairing.hasMore(position))
      run.note({ kind: 'duplicate', key: map.describeKey(cellsIn(text)), cause: TWINS });
    const { buried } = match;
    const storedText = target.at(match.position);
    if (!buried && (run.spec.mode === 'insertOnly' || map.keyless || storedText.startsWith(text))) {
      run.report.unchanged++;
      continue;
    }
    const [cells, stored] = [cellsIn(text), storedIn(storedText)];
    const written = fieldsToWrite(map.fields, { source: cells, target: stored.cells }, buried);
    if (written.length || buried) changes.update(cells, stored, written, buried);
    else run.report.unchanged++;
  }
  for (const [done, position] of (run.spec.mode === 'mirror' ? pairing.leftOver() : []).entries()) {
    if (done % ROWS_BETWEEN_PAUSES === 0) await pause(source.length + done);
    changes.delete(storedIn(target.at(position)));
  }
  const surplus = changes.writes.deletes.length;
  for (const copy of loaded.copies.map((position) => storedIn(target.at(position)))) {
    run.note({ kind: 'duplicate', key: map.describeKey(copy.cells), cause: COPY });
    changes.delete(copy);
  }
  // With no key, nothing links a rejected row to its older self in the target.
  const unknownKeys = loaded.unknownKeys || (map.keyless && run.report.rejected > 0);
  return { writes: changes.writes, sourceRows: source.length, targetRows: loaded.targetRows, surplus, unknownKeys };
}

async function loadSource(run: Run, sides: Sides, map: SchemaMap, loaded: Loaded): Promise<void> {
  for await (const page of mappedSource(run, sides, map)) {
    for (const { key, cells, place } of page) {
      if (key === undefined) loaded.unknownKeys = true;
      else if (loaded.pairing.addSource(key, map.keyless) || map.keyless)
        loaded.source.push(cells ? JSON.stringify(cells) : '');
      else if (cells)
        run.note({ kind: 'duplicate', key: map.describeKey(cells), place, cause: 'an earlier row has the same key' });
    }
  }
}

async function loadTarget(run: Run, sides: Sides, map: SchemaMap, loaded: Loaded): Promise<void> {
  const keepsRows = run.spec.deletionTransformers.length > 0;
  const { doubts } = run.surroundings;
  for await (const page of transformedTarget(run, sides)) {
    for (const { row, id, buried } of page) {
      const cells = map.ofTarget(row);
      const [key, position] = [String(map.keyOf(cells)), loaded.target.length];
      const whole = keepsRows ? toJson(Object.fromEntries(row)) : '';
      loaded.target.push(`${JSON.stringify(cells)}\t${JSON.stringify(id)}\t${whole}`);
      if (!buried && doubts?.size && loaded.pairing.hasLiveTarget(key) && doubts.has(map.fingerprintOf(cells))) {
        loaded.copies.push(position);
        continue;
      }
      loaded.pairing.addTarget(key, position, buried);
      if (!buried) loaded.targetRows++;
    }
  }
}

function cellsIn(text: string): Cell[] {
  return JSON.parse(text) as Cell[];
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
