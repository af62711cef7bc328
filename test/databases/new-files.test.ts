import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { directory } from '../support/cli.ts';
import { expectDone, expectRefused } from '../worker/driver-harness.ts';
import { localRuns, MIRROR, NO_WRITES } from './local-runs.ts';
import { ENGINES } from './sessions.ts';

describe.each(ENGINES)('a new file from %s', (engine) => {
  const escaped = engine === 'postgres' ? 'E' : '';
  const padded = engine === 'postgres' ? 'int' : 'int(5) ZEROFILL';
  const table = `CREATE TABLE a (id int PRIMARY KEY, s text, n decimal(8,2), z ${padded});
    INSERT INTO a VALUES (1, ${escaped}'tab\\t\\\\N\\r\\n"猫",', -1.5, 42), (2, '', 0, 0), (3, NULL, NULL, NULL),
      (4, '=1+1', 999999.99, 7), (5, ${escaped}'\\\\N', 1, 1)`;

  it.each([
    ['every column', {}],
    ['only plain columns', { excludeColumns: ['z'] }],
  ])('holds the same as one that is converted cell by cell, with %s', async (_title, spec) => {
    const { run } = await localRuns(engine, table);
    const { path: filesDir } = directory();
    const write = (file: string, more = {}) => run({ ...spec, target: { file }, ...more }, { filesDir });
    const textOf = (file: string) => readFileSync(join(filesDir, file), 'utf8');
    for (const type of ['csv', 'jsonl']) {
      expectDone(await write(`bulk.${type}`), { inserted: 5 });
      expectDone(await write(`slow.${type}`, { continueOnError: true }), { inserted: 5 });
      expect(textOf(`bulk.${type}`)).toBe(textOf(`slow.${type}`));
      expectDone(await write(`bulk.${type}`), { ...NO_WRITES, unchanged: 5 });
    }
    expect(textOf('bulk.csv')).toContain('1,"tab\t\\N\r\n""猫"",",-1.50');
    expect(textOf('bulk.csv')).toContain("4,'=1+1,999999.99");
  });

  it('is refused where a row would be a blank line', async () => {
    const { run } = await localRuns(
      engine,
      "CREATE TABLE a (s text, n int); INSERT INTO a VALUES ('x', 1), (NULL, NULL)",
    );
    expectRefused(await run({ ...MIRROR, target: { file: 'a.csv' } }, { filesDir: directory().path }), /blank line/);
  });
});
