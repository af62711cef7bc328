import pg from 'pg';
import type { TableFacts } from '../catalog-rows.ts';
import type { Reading, SmallTables } from '../driver.ts';
import { familyOf, qualified } from './inspecting.ts';
import { SET_OUTPUT } from './reading.ts';
import { runScript } from './script.ts';
import { CHANGED_TABLES, plainSelect } from './streaming.ts';

/** A value that is stored apart from its row is likely to be compressed. */
const TOAST_GROWTH = 20;
/** Text can still be far longer than what is stored, as that of 1e100000 is. */
const MOST_CHARACTERS = 2 ** 24;

export function smallTables(client: pg.Client): SmallTables {
  /** Undefined if any of them fails, meets a lock or gives too much. Reading each table by itself will then tell. */
  async function linesOfEach(selects: readonly string[]): Promise<string[][] | undefined> {
    const undo = 'ROLLBACK TO reading; RELEASE reading';
    const copies = selects.map((select) => `COPY (${select}) TO STDOUT`);
    const found = selects.map((): string[] => []);
    let characters = 0;
    try {
      await runScript(client, {
        statements: ['SAVEPOINT reading', 'SET LOCAL lock_timeout = 50', `SELECT ${SET_OUTPUT}`, ...copies, undo],
        onLine(line, copy) {
          characters += line.length + 1;
          if (characters <= MOST_CHARACTERS) found[copy]?.push(line);
        },
      });
    } catch (error) {
      if (!(error instanceof pg.DatabaseError)) throw error;
      await client.query(undo).catch(() => Promise.reject(error));
      return undefined;
    }
    return characters <= MOST_CHARACTERS ? found : undefined;
  }

  return {
    async sizes(tables: readonly TableFacts[]) {
      const names = tables.map((facts) => pg.escapeLiteral(qualified(facts)));
      const [sizes = []] =
        (await linesOfEach([
          `SELECT (${familyOf('name')}
            SELECT CASE WHEN bool_and(relkind IN ('r', 'p')) THEN
              sum(pg_relation_size(id) + ${TOAST_GROWTH} * coalesce(pg_relation_size(reltoastrelid), 0)) ELSE 'Infinity'::float8 END
            FROM family JOIN pg_class ON oid = id)
          FROM unnest(ARRAY[${names.join(', ')}]) WITH ORDINALITY u (name, position) ORDER BY position`,
        ])) ?? [];
      return tables.map((_table, position) => Number(sizes[position] ?? Infinity));
    },

    async read(readings: readonly Reading[]) {
      const found = await linesOfEach([...readings.map(plainSelect), CHANGED_TABLES]);
      return found?.pop()?.length === 0 ? found : undefined;
    },
  };
}
