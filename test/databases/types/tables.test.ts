import { expect, it } from 'vitest';
import { unique } from '../../contract/mesh.ts';
import { newDatabase } from '../database.ts';
import { ENGINES } from '../sessions.ts';
import { eachAlone } from './checks.ts';
import { valuesOf } from './column-type.ts';
import { DOCUMENTED_TYPES } from './mariadb.ts';
import { WITHOUT_INPUT } from './postgres.ts';
import { spell } from './spelling.ts';
import { columnFor, keyedTable, literal, otherThan, typeOn, TYPES, withTypes } from './tables.ts';

it('has every type of pg_type that can be given a value', async () => {
  const { exec, rows } = await newDatabase(withTypes({ engine: 'postgres' }));
  await exec(`CREATE TABLE t (${TYPES.postgres.map((type) => `${columnFor(type)} ${type.type}`).join(', ')})`);
  const missing = await rows(`SELECT typname FROM pg_type
    WHERE typnamespace = 'pg_catalog'::regnamespace AND typtype NOT IN ('c', 'p')
      AND oid NOT IN (SELECT typarray FROM pg_type)
      AND oid NOT IN (SELECT atttypid FROM pg_attribute WHERE attrelid = 't'::regclass)
    ORDER BY typname`);
  expect(missing.flat()).toEqual(WITHOUT_INPUT);
  for (const type of WITHOUT_INPUT) await expect(rows(`SELECT ''::${type}`)).rejects.toMatchObject({ code: '0A000' });
});

it('has every type that MariaDB documents, or has a plugin for', async () => {
  const { rows } = await newDatabase({ engine: 'mariadb' });
  const covered = new Set(TYPES.mariadb.map(({ type }) => /^\w+/.exec(type)?.[0]));
  expect(covered).toEqual(new Set(DOCUMENTED_TYPES));
  const plugins = await rows(`SELECT plugin_name FROM information_schema.plugins WHERE plugin_type = 'DATA TYPE'`);
  expect(DOCUMENTED_TYPES).toEqual(expect.arrayContaining(plugins.flat()));
});

it.each(ENGINES)('has only values that %s takes, and knows which types it takes as a key', async (engine) => {
  const { exec } = await newDatabase(withTypes({ engine }));
  await eachAlone(TYPES[engine], async (type) => {
    typeOn(otherThan(engine), type.nearest);
    const table = unique('t_');
    const tuples = valuesOf(type).map((value) => `(${literal(engine, type, value)})`);
    await exec(`CREATE TABLE ${table} (v ${type.type}); INSERT INTO ${table} VALUES ${tuples.join(', ')}`);
    const keyed = exec(keyedTable(unique('t_'), type));
    await (type.key === 'impossible' ? expect(keyed).rejects.toThrow('operator class') : keyed);
  });
});

it.each([
  ['number', '1.50', '01.5', '1.500000000000000000001'],
  ['float', '1234567', '1.234567e+06', '1234570'],
  ['double', '-0', '-0.0', '0'],
  ['boolean', 'true', '1', '2'],
  ['moment', '2024-01-10 00:00:10.100+00', '2024-01-10T00:00:10.1Z', '2024-01-10 00:00:10.1+01'],
  ['moment', '0001-01-10 BC', '0001-01-10 00:00:00.000 BC', '0001-01-10'],
  ['bytes', '89FF', '\\x89ff', '\\x38394646'],
  ['address', '::1', '::1/128', '::1/32'],
] as const)('takes the %s %s for %s, but not for %s', (family, value, same, other) => {
  expect(spell(same, family)).toBe(spell(value, family));
  expect(spell(other, family)).not.toBe(spell(value, family));
});
