import fc from 'fast-check';
import { ENGINES } from '../sessions.ts';
import { contents, REFUSED, rowsOf, schemasOf, several, type Contents, type Drawn, type Row } from './tables.ts';

/** A deadlock is listed twice, as it takes a run that changes several rows. */
const FAULTS = [
  'kill the target’s worker',
  'kill the source’s worker',
  'stop the target’s worker',
  'kill the hub',
  'cut the source off',
  'cut the target off',
  'cut one session of the target',
  'end the source’s sessions',
  'end the target’s sessions',
  'deadlock',
  'deadlock',
  'start a second run',
] as const;

/** More than a worker holds in memory, and than fits in one page between workers. */
const LARGE_CHARACTERS = 4_500_000;
const STEPS_WITH_FAULTS = 2;

const oneIn = (chances: number) => fc.nat(chances - 1).map((drawn) => drawn === 0);
/** How far the run has come, by its messages to and from the databases. */
const percent = fc.nat(99);

const setting = fc.record({
  from: fc.constantFrom(...ENGINES),
  to: fc.constantFrom(...ENGINES),
  workers: fc.constantFrom(1, 2),
  kind: fc.constantFrom('Mapping', 'Replication', 'Replication'),
  mode: fc.constantFrom('mirror', 'mirror', 'mirror', 'upsert', 'history', 'incremental'),
  creates: oneIn(4),
  /** Seldom, as each is a second's wait. */
  retries: fc.constantFrom(0, 0, 0, 0, 0, 2),
});

const fault = fc.record({
  what: fc.constantFrom(...FAULTS),
  at: fc.oneof({ arbitrary: percent, weight: 4 }, fc.constantFrom('before the commit', 'after the commit')),
  pick: fc.nat(9),
});
export type Fault = Drawn<typeof fault>;

function stepsOf(tables: number, isFirst: boolean) {
  /** A table with null stays much as it is. */
  const edit = several(fc.option(contents, { freq: 3 }), tables);
  return fc.record({
    edit,
    writers: fc.array(
      fc.record({
        edit,
        begins: percent,
        lasts: fc.constantFrom(0, 0, 5, 30),
        how: fc.constantFrom('commits', 'commits', 'commits', 'rolls back', 'rebuilds the tables'),
      }),
      { maxLength: 3 },
    ),
    /** What somebody else has made of the target's rows, before the run. */
    damage: fc.option(several(contents, tables), { freq: isFirst ? 5 : 2 }),
    flaw: fc.constantFrom(...Array<'none'>(10).fill('none'), 'a refused row', 'a lost parent', 'a lost parent'),
    size: fc.constantFrom(
      ...Array<'small'>(21).fill('small'),
      'large',
      'too large for the disk',
      'too large for the disk',
    ),
    faults: fc.tuple(fault, fault, oneIn(4)).map(([first, second, isBoth]) => (isBoth ? [first, second] : [first])),
  });
}

/** What happens to one source and its target. The same seed gives the same story, though messages may overtake each other. */
export function storyOf(seed: number) {
  let draws = 0;
  const draw = <T>(from: fc.Arbitrary<T>) =>
    fc.sample(fc.noBias(from), { seed: seed * 100 + draws++, numRuns: 1, randomType: 'mersenne' })[0] as T;
  const given = draw(setting);
  const { kind, mode } = given;
  const creates = given.creates || mode === 'history';
  const schema = draw(schemasOf(kind === 'Mapping' ? 1 : 4));
  const source = { tables: draw(several(contents, schema.length)), rows: [] as Row[], day: 0 };

  /** The source's next rows. A cursor sees no deletes, so for one there are none. */
  function edited(edit: readonly (Contents | null)[], change = (row: Row) => row) {
    source.tables = source.tables.map((old, table) => {
      const next = edit[table] ?? old;
      return mode === 'incremental' ? { ...next, ids: [...new Set([...old.ids, ...next.ids])] } : next;
    });
    const valuesOf = (row: Row) => JSON.stringify({ ...row, day: 0 });
    const days = new Map(source.rows.map((row) => [valuesOf(row), row.day]));
    source.day++;
    source.rows = rowsOf(schema, source.tables)
      .map(change)
      .map((row) => ({ ...row, day: days.get(valuesOf(row)) ?? source.day }));
    return source.rows;
  }

  const hasChild = ({ table, id }: Row, rows: readonly Row[]) =>
    rows.some((row) => row.table === table && row.id !== id) &&
    rows.some((row) => schema[row.table]?.some(({ parent }, at) => parent === table && row.parents[at] === id));

  function enlarged(row: Row) {
    const times = Math.ceil(LARGE_CHARACTERS / Number(source.tables[0]?.ids.length));
    return row.table ? row : { ...row, text: 'x', times };
  }

  const steps = Array.from({ length: STEPS_WITH_FAULTS }, (_, index) => {
    const { edit, writers, damage, flaw, size, faults } = draw(stepsOf(schema.length, index === 0));
    const refusing = (row: Row) =>
      flaw === 'a refused row' && !creates && row.code === 0 ? { ...row, text: REFUSED } : row;
    const rows = edited(edit, size === 'small' ? refusing : enlarged);
    // The source has no foreign keys. The target's would refuse this, or would pass it on to the children.
    const lost = flaw === 'a lost parent' && mode === 'mirror' ? rows.find((row) => hasChild(row, rows)) : undefined;
    return {
      rows: rows.filter((row) => row !== lost),
      damage: lost ? rows : damage && rowsOf(schema, damage),
      isDiskFull: size === 'too large for the disk',
      faults: size === 'too large for the disk' ? [] : faults,
      writers: writers
        .toSorted((a, b) => a.begins - b.begins)
        .map(({ edit: its, ...writer }) => ({
          ...writer,
          rows:
            writer.how === 'rolls back' ? source.rows.map((row) => ({ ...row, text: 'never', times: 1 })) : edited(its),
        })),
    };
  });
  const calm = { rows: edited([]), damage: undefined, isDiskFull: false, faults: [], writers: [] };
  return { ...given, creates, schema, hasStrangers: kind === 'Mapping' && !creates, steps: [...steps, calm] };
}

export type Story = ReturnType<typeof storyOf>;
export type Step = Story['steps'][number];
