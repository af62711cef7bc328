import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { expectDone } from '../worker/driver-harness.ts';
import { replicas, WITHOUT_CHECKS } from './replicas.ts';
import { ENGINES } from './sessions.ts';
import { contents, foreignKeysSql, replacingSql, rowsOf, schemasOf, several, tablesSql } from './simulation/tables.ts';

const TABLES = 4;
/** Among them, cascades in a cycle, and rows that wait for both a parent and a unique value. */
const SEEDS = [0, 1, 14, 15, 31, 49];

describe.each(ENGINES)('random tables with foreign keys on %s', (engine) => {
  it.each(SEEDS)('converge under random edits, and a rerun writes nothing (%i)', async (seed) => {
    const [schema = []] = fc.sample(fc.noBias(schemasOf(TABLES)), { seed, numRuns: 1 });
    const ddl = [tablesSql(engine, schema), ...foreignKeysSql(schema)].join(';\n');
    const world = await replicas(engine, '', { ddl });
    for (const tables of fc.sample(fc.noBias(several(contents, TABLES)), { seed, numRuns: 4 })) {
      const edits = replacingSql(schema, rowsOf(schema, tables));
      await world.shop.exec(`${WITHOUT_CHECKS[engine]}; ${edits}`);
      const { failure } = await world.sync({ maxDeletePercent: 100 });
      expect(failure, `${ddl};\n${edits}`).toBeUndefined();
      await world.expectEqual(...schema.map((_, table) => `t${table}`));
      expectDone(await world.run(), {});
    }
  });
});
