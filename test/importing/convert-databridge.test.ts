import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratch } from '../sources/scratch.ts';
import { sandboxMesh } from '../support/mesh.ts';
import { handMade } from './hand-made.ts';
import { converted, managed } from './support.ts';

const bridge = (source: string, table: string, destination: string, rest = {}) => ({
  source,
  table,
  destination,
  ...rest,
});

it('a schedule converts and runs, with its batches, queries, binds and naming rules', async () => {
  const mesh = await sandboxMesh();
  const made = await handMade(mesh);
  await made.connection('lake-databeacon', 'postgresql');
  const local = scratch({
    'config.json': JSON.stringify({ logto: 'console', defaultBindVars: { least: 2 } }),
    'batches/nightly.json': JSON.stringify([
      bridge('csv', 'school.students', 'postgresql'),
      bridge('postgresql', 'older', 'csv', { binds: true }),
    ]),
    'input/csv/school.students.csv': 'ID_IND,NAME,FEE_DEC\n1,Ann,1.50\n2,Bo,20.25\n',
    'input/postgresql/older.sql': 'SELECT "NAME", "FEE"\r\nFROM "school_students"\r\nWHERE "ID" >= :least;\r\n',
  });
  const { files, specs } = await converted(
    { 'schedule.json': JSON.stringify([{ type: 'batch', name: 'nightly', cron: '0 0 2 * * *' }]) },
    { project: made.id, databridgeDir: local, databridgeConfig: join(local, 'config.json') },
  );
  expect(specs['Batch/nightly']).toEqual({
    steps: ['Mapping/csv-school-students-to-postgresql', 'Mapping/postgresql-older-to-csv'],
    schedule: '0 0 2 * * *',
  });
  const project = managed(files, mesh.url);
  await project.startWorker(join(local, 'input'));
  await project.apply();
  expect(await project.run('Batch/nightly')).toMatchObject({ status: 'Complete' });
  expect(readFileSync(join(local, 'input/output/older.csv'), 'utf8').trim().split(/\r?\n/)).toEqual([
    'NAME,FEE',
    'Bo,20.25',
  ]);
});

it('a batch file is a Batch, and finds its queries beside its directory', async () => {
  const { specs } = await converted({
    'batches/Term start.json': JSON.stringify([
      bridge('oracle', 'terms', 'mssql', { binds: { term: '0123', unused: 1 } }),
    ]),
    'input/oracle/terms.sql': 'select * from terms where code = :term',
  });
  expect(specs).toMatchObject({
    'Batch/term-start': { steps: ['Mapping/oracle-terms-to-mssql'] },
    'Mapping/oracle-terms-to-mssql': {
      source: { connection: 'oracle', query: 'select * from terms where code = :term', binds: { term: '0123' } },
      target: { connection: 'mssql', table: 'terms', create: true, naming: 'databridge' },
    },
  });
});

it('nothing runs by itself on a guess, and what is missing is named', async () => {
  const job = (source: string, table: string, rest = {}) =>
    bridge(source, table, 'mssql', { type: 'bridge', cron: '0 1 * * *', ...rest });
  const { specs, said } = await converted({
    'schedule.json': JSON.stringify([
      job('oracle', 'lost'),
      job('oracle', 'bound', { binds: true }),
      job('xlsx', 'lost'),
      job('xlsx', 'lost', { cron: '0 2 * * *' }),
      job('ldap', 'people', { binds: { unit: 'hr' } }),
      job('csv', 'people', { destination: 'sftp' }),
      job('csv', 'log', { update: true }),
      { type: 'batch', name: 'absent', cron: '0 1 * * *' },
    ]),
    'input/oracle/bound.sql': 'select * from t where y = :year',
  });
  expect(specs).toMatchObject({
    'Mapping/oracle-lost-to-mssql': { suspend: true, target: { table: 'lost' } },
    'Mapping/xlsx-lost-to-mssql': { schedule: '0 1 * * *', target: { table: 'lost_xlsx' } },
    'Mapping/ldap-people-to-mssql': {
      suspend: true,
      source: { module: 'ldap', options: { table: 'people', binds: { unit: 'hr' } } },
    },
    'Mapping/csv-people-to-sftp': {
      suspend: true,
      target: { module: 'sftp-destination', options: { table: 'people' } },
    },
    'Batch/xlsx-lost-to-mssql': { schedule: '0 2 * * *' },
  });
  expect(specs['Mapping/oracle-bound-to-mssql']).not.toHaveProperty('schedule');
  for (const reason of [
    /write ldap.mjs in the worker's --modules-dir/,
    /write sftp-destination.mjs .* \{ read, insert, delete \}/,
    /adds to its destination/,
    /no batches\/absent.json/,
    /no input\/oracle\/lost.sql/,
    /no value for :year/,
  ]) {
    expect(said).toMatch(reason);
  }
});
