import { setTimeout as sleep } from 'node:timers/promises';
import type { Story, Step } from './story.ts';
import { insertsSql, replacingSql, type Row } from './tables.ts';
import type { World } from './world.ts';

const namesIn = ({ schema }: Story) => schema.map((_, table) => `t${table}`);

/** A step's transactions on the source, one after another. Each is announced before it commits. */
export function writersOf(story: Story, { shop }: World, step: Step, onCommit: (rows: readonly Row[]) => void) {
  const names = namesIn(story);

  /** To an older snapshot, the tables are then empty or unreadable. It leaves them alone once a run has read one. */
  async function rebuild(rows: readonly Row[]) {
    const statements =
      story.from === 'postgres'
        ? [`LOCK ${names.join()} NOWAIT`, `TRUNCATE ${names.join()}`, ...insertsSql(story.schema, rows)]
        : names.map((name) => `ALTER TABLE ${name} NOWAIT FORCE, ALGORITHM = COPY`);
    await shop.exec(statements.join('; ')).catch((error: unknown) => {
      if (!/could not obtain lock|Lock wait timeout/.test(String(error))) throw error;
    });
  }

  let committed = step.rows;
  const events = step.writers.flatMap(({ begins, lasts, how, rows }) => [
    {
      at: begins,
      async act() {
        if (how === 'rebuilds the tables') await rebuild(committed);
        await shop.exec(`BEGIN; ${replacingSql(story.schema, rows)}`);
      },
    },
    {
      at: begins + lasts,
      act() {
        if (how === 'rolls back') return shop.exec('ROLLBACK');
        onCommit((committed = rows));
        return shop.exec('COMMIT');
      },
    },
  ]);

  return {
    async goOnTo(percent: number) {
      while (events[0] && events[0].at <= percent) await events.shift()?.act();
    },
  };
}

/**
 * A session that locks all rows of the target that the run has not, and then waits for the others. The run's next
 * write to an old row closes the cycle. The session never commits.
 */
export async function deadlockerOf(story: Story, { lake }: World) {
  const session = await lake.otherSession();
  const isPostgres = story.to === 'postgres';
  // PostgreSQL ends the one that looks first, and MariaDB the one that has written least.
  await session.exec(
    isPostgres
      ? `SET ROLE postgres; ALTER DATABASE ${lake.name} SET deadlock_timeout = 10`
      : 'CREATE TABLE ballast (n int)',
  );
  const begin = isPostgres ? 'BEGIN' : 'BEGIN; INSERT INTO ballast SELECT seq FROM seq_1_to_200';

  /** Undefined while the run holds no row. Otherwise it waits, until `ended`. */
  return async function tryToWait() {
    const names = namesIn(story);
    const countsOf = async (locking: string) => {
      const counts = [];
      for (const name of names) counts.push((await session.rows(`SELECT id FROM ${name} ${locking}`)).length);
      return counts;
    };
    await session.exec(begin);
    const all = await countsOf('');
    const free = await countsOf('FOR UPDATE SKIP LOCKED');
    const held = names.find((_, at) => free[at] !== all[at]);
    if (!held) return session.exec('ROLLBACK').then(() => undefined);
    const waiting = session.rows(`SELECT id FROM ${held} FOR UPDATE`).catch((error: unknown) => {
      if (!/deadlock/i.test(String(error))) throw error;
    });
    await sleep(5);
    return { ended: waiting.then(() => session.exec('ROLLBACK')) };
  };
}
