import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { SEEDS } from '../simulation/story.ts';
import { eventually } from '../support/mesh.ts';
import { ENDS } from '../worker/harness.ts';
import { localRuns, NO_WRITES } from './local-runs.ts';
import { relayTo } from './relay.ts';
import { ENGINES } from './sessions.ts';

const IDS = 12;
const REFUSED = 'refused';
const STRANGERS = [`(100, 100, 'theirs', NULL, 'them')`, `(101, 101, NULL, 100, 'them')`];

interface Row {
  id: number;
  /** Unique. */
  place: number;
  v: string | null;
  /** The id of a row of the same table. */
  up: number | null;
}

const some = fc.shuffledSubarray([...Array(IDS).keys()], { minLength: IDS });
/** Rows that keep the target's constraints among themselves. */
const table = fc
  .record({
    ids: some,
    places: some,
    size: fc.integer({ min: 1, max: IDS }),
    rest: fc.array(fc.tuple(fc.constantFrom('one', '三', 'a\tb\n', '', null), fc.option(fc.nat(), { freq: 3 })), {
      minLength: IDS,
      maxLength: IDS,
    }),
  })
  .map(({ ids, places, size, rest }) =>
    rest.slice(0, size).map(([v, up], at): Row => {
      return { id: Number(ids[at]), place: Number(places[at]), v, up: up === null ? null : Number(ids[up % size]) };
    }),
  );

const step = fc.record({
  source: table,
  /** Somebody else rewrites the Mapping's rows in the target. */
  target: fc.option(table, { freq: 2 }),
  fault: fc.constantFrom('none', 'none', 'stop', 'cut', 'end the sessions', 'a refused row', 'a second run'),
  /** The request to the database at which it strikes. */
  at: fc.nat(90),
});

const inOrder = (rows: readonly Row[]) => rows.toSorted((a, b) => a.id - b.id);
const literal = (value: string | number | null) => (value === null ? 'NULL' : `'${value}'`);

/** What a run must make of the target, and must say that it did. */
function expected(mode: string, source: readonly Row[], target: readonly Row[]) {
  const twinOf = ({ id }: Row, rows: readonly Row[]) => rows.find((row) => row.id === id);
  const surplus = target.filter((row) => !twinOf(row, source));
  const inserted = source.filter((row) => !twinOf(row, target)).length;
  const unchanged = source.filter((row) => JSON.stringify(row) === JSON.stringify(twinOf(row, target))).length;
  const rows = inOrder(mode === 'mirror' ? source : [...source, ...surplus]);
  const deleted = mode === 'mirror' ? surplus.length : 0;
  return {
    rows,
    counts: { inserted, updated: source.length - inserted - unchanged, deleted },
    isPossible: new Set(rows.map(({ place }) => place)).size === rows.length && rows.every(({ v }) => v !== REFUSED),
  };
}

describe.each(ENGINES)('%s', (engine) => {
  it.each(SEEDS)('under the faults of seed %i, each run does all or nothing', async (seed) => {
    const mode = seed % 4 ? 'mirror' : 'upsert';
    const action = ['', 'ON DELETE CASCADE', 'ON DELETE SET NULL'][seed % 3] ?? '';
    const db = await localRuns(
      engine,
      `CREATE TABLE a (id int PRIMARY KEY, place int, v varchar(20), up int);
      CREATE TABLE b (id int PRIMARY KEY, place int ${seed % 2 ? 'NOT NULL' : ''} UNIQUE, v varchar(20) CHECK (v <> '${REFUSED}'),
        up int, owner varchar(4) DEFAULT 'us', FOREIGN KEY (up) REFERENCES b (id) ${action});
      INSERT INTO b VALUES ${STRANGERS.join()}`,
    );
    const relay = await relayTo(db.config.port);
    const target = { ...ENDS.target, where: [{ column: 'owner', value: 'us' }] };
    const spec = { target, mode, ...(mode === 'mirror' && { maxDeletePercent: 100 }) };
    const strangers = await db.lines(`b WHERE owner = 'them'`);

    function fill(name: string, rows: readonly Row[]) {
      const values = rows.map(({ id, place, v }) => `(${id}, ${place}, ${literal(v)})`);
      const links = rows.map(({ id, up }) => `UPDATE ${name} SET up = ${literal(up)} WHERE id = ${id}`);
      return db.exec(`UPDATE ${name} SET up = NULL WHERE id < ${IDS}; DELETE FROM ${name} WHERE id < ${IDS};
        INSERT INTO ${name} (id, place, v) VALUES ${values.join()}; ${links.join('; ')}`);
    }
    const stored = async () =>
      (await db.rows(`SELECT id, place, v, up FROM b WHERE owner = 'us' ORDER BY id`)).map(
        ([id, place, v = null, up]): Row => ({ id: Number(id), place: Number(place), v, up: up ? Number(up) : null }),
      );

    for (const { source, target: edited, fault, at } of fc.sample(fc.noBias(step), { seed, numRuns: 5 })) {
      const rows = source.map((row, index) => (fault === 'a refused row' && !index ? { ...row, v: REFUSED } : row));
      await fill('a', rows);
      if (edited) await fill('b', edited);
      const before = await stored();
      const wanted = expected(mode, rows, before);

      const stopping = new AbortController();
      const strikes: Record<string, (() => unknown) | undefined> = {
        stop: () => stopping.abort(new Error('stopped')),
        cut: relay.cut,
        'end the sessions': db.endSessions,
      };
      let requests = 0;
      let striking: unknown;
      relay.onRequest = () => requests++ === at && (striking = strikes[fault]?.());
      const [report, rival] = await Promise.all([
        db.run(spec, { config: relay.config, signal: stopping.signal }),
        fault === 'a second run' ? db.run(spec) : undefined,
      ]);
      await striking;
      await eventually(async () => expect(await db.statements()).toEqual([]));

      const { failure } = report;
      const after = await stored();
      expect(await db.lines(`b WHERE owner = 'them'`)).toEqual(strangers);
      if (!strikes[fault] || requests <= at) expect(failure === undefined, failure).toBe(wanted.isPossible);
      if (failure === undefined) {
        expect(after).toEqual(wanted.rows);
        expect([report, rival]).toContainEqual(expect.objectContaining(wanted.counts));
        if (rival) expect([report, rival]).toContainEqual(expect.objectContaining(NO_WRITES));
      } else {
        expect(report).toMatchObject(NO_WRITES);
        expect(failure.startsWith('the commit got no answer') ? [before, wanted.rows] : [before]).toContainEqual(after);
      }
    }
  });
});
