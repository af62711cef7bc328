import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { expectDone } from '../worker/driver-harness.ts';
import { replicas, WITHOUT_CHECKS } from './replicas.ts';
import { ENGINES, type Engine } from './sessions.ts';

const TABLES = 4;
const IDS = 6;
/** Among them, cascades in a cycle, and rows that wait for both a parent and a unique value. */
const SEEDS = [0, 1, 14, 15, 31, 49];

const several = <T>(one: fc.Arbitrary<T>, length: number) => fc.array(one, { minLength: length, maxLength: length });
const reference = fc.record({
  parent: fc.nat(TABLES - 1),
  isRequired: fc.boolean(),
  action: fc.constantFrom('NO ACTION', 'RESTRICT', 'CASCADE', 'SET NULL'),
});
const schemas = several(fc.array(reference, { maxLength: 2 }), TABLES);
const shuffled = (minLength: number) => fc.shuffledSubarray([...Array(IDS).keys()], { minLength });
/** For each table its ids, its unique values, and a choice of parents for each row. */
const states = several(
  fc.record({ ids: shuffled(1), codes: shuffled(IDS), picks: several(several(fc.nat(IDS), 2), IDS) }),
  TABLES,
);
type Drawn<A> = A extends fc.Arbitrary<infer T> ? T : never;

function ddlOf(schema: Drawn<typeof schemas>) {
  const tables = schema.map((references, table) => {
    const columns = references.map(({ isRequired }, at) => `, r${at} int ${isRequired ? 'NOT NULL' : ''}`);
    return `CREATE TABLE t${table} (id int PRIMARY KEY, code int NOT NULL UNIQUE ${columns.join('')})`;
  });
  const keys = schema.flatMap((references, table) =>
    references.map(
      ({ parent, isRequired, action }, at) =>
        `ALTER TABLE t${table} ADD FOREIGN KEY (r${at}) REFERENCES t${parent} (id)
          ON DELETE ${isRequired && action === 'SET NULL' ? 'CASCADE' : action}`,
    ),
  );
  return [...tables, ...keys].join(';\n');
}

/** Replaces all rows by others that keep the foreign keys. The checks are off, as they could be met in no order. */
function editsFor(engine: Engine, schema: Drawn<typeof schemas>, state: Drawn<typeof states>) {
  const edits = state.map(({ ids, codes, picks }, table) => {
    const rows = ids.map((id) => {
      const parents = (schema[table] ?? []).map(({ parent, isRequired }, at) => {
        const choices = [...(state[parent]?.ids ?? []), ...(isRequired ? [] : ['NULL'])];
        return choices[Number(picks[id]?.[at]) % choices.length];
      });
      return `(${[id, codes[id], ...parents].join(', ')})`;
    });
    return `DELETE FROM t${table}; INSERT INTO t${table} VALUES ${rows.join(', ')}`;
  });
  return [WITHOUT_CHECKS[engine], ...edits].join(';\n');
}

describe.each(ENGINES)('random tables with foreign keys on %s', (engine) => {
  it.each(SEEDS)('converge under random edits, and a rerun writes nothing (%i)', async (seed) => {
    const [schema = []] = fc.sample(fc.noBias(schemas), { seed, numRuns: 1 });
    const ddl = ddlOf(schema);
    const world = await replicas(engine, '', { ddl });
    for (const state of fc.sample(fc.noBias(states), { seed, numRuns: 4 })) {
      const edits = editsFor(engine, schema, state);
      await world.shop.exec(edits);
      const { failure } = await world.sync({ maxDeletePercent: 100 });
      expect(failure, `${ddl};\n${edits}`).toBeUndefined();
      await world.expectEqual(...schema.map((_, table) => `t${table}`));
      expectDone(await world.run(), {});
    }
  });
});
