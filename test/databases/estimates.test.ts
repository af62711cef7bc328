import { expect, it } from 'vitest';
import { estimateRows } from '../../controller/connectors/driver/estimate.ts';
import { localRuns, numbers } from './local-runs.ts';
import { ENGINES } from './sessions.ts';

it.each(ENGINES)('%s estimates the rows of a table, and not of a view', async (engine) => {
  const db = await localRuns(
    engine,
    `CREATE TABLE a (id int PRIMARY KEY); INSERT INTO a SELECT n FROM ${numbers(engine, 5000)};
    CREATE VIEW v AS SELECT * FROM a; ANALYZE ${engine === 'postgres' ? '' : 'TABLE'} a`,
  );
  const connection = { name: 'shop', engine: db.type, workers: [], config: () => Promise.resolve(db.config) };
  const estimate = (table: string) => estimateRows(connection, { table }, new AbortController().signal);
  expect(Math.abs(Number(await estimate('a')) - 5000)).toBeLessThan(1000);
  expect(await estimate('v')).toBeUndefined();
});
