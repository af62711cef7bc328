import { describe, expect, it } from 'vitest';
import { tableDiagnostics } from '../../controller/graphs/check-tables.ts';
import type { Job } from '../../controller/graphs/job.ts';
import { solverHazards } from '../../controller/graphs/solvers.ts';
import { OPERATION_TYPES } from '../../controller/graphs/types/index.ts';
import { meadowColumns } from '../../controller/sql/columns.ts';
import { UNKNOWN_SERVER } from '../../controller/sql/catalog-rows.ts';
import { of } from '../support/manifests.ts';
import { anyMesh } from '../support/mesh.ts';
import { shopOn } from '../support/shop.ts';

const GUIDTemplate = `book-${of('IDBook')}`;

it.each([
  ['MSSQL', 'PostgreSQL', []],
  ['PostgreSQL', 'MSSQL', ['changes values that it writes to MSSQL']],
  ['PostgreSQL', 'Oracle', ['changes values that it writes to Oracle']],
  ['MongoDB', 'PostgreSQL', ['only in a SQL database']],
])('a clone from %s to %s has the diagnostics %j', (from, to, causes) => {
  const on = (engine: string, table: string) => ({
    beacon: 'b',
    slug: 's',
    table,
    engine,
    connectionId: 1,
    server: UNKNOWN_SERVER,
    live: undefined,
    columns: meadowColumns(table).slice(0, 2),
    key: [`ID${table}`],
  });
  const job: Job = {
    config: { GUIDTemplate },
    source: on(from, 'Book'),
    related: on(from, 'Book'),
    target: on(to, 'Copy'),
    guidColumn: 'GUIDCopy',
    mapper: 'm',
    otherRows: 'keep',
    concurrency: 1,
    keepNulls: true,
    allowDamagedText: false,
    allowDeletedRows: false,
    allowBlankColumns: true,
  };
  expect(tableDiagnostics(OPERATION_TYPES.PassthroughClone, job).map(({ message }) => message)).toEqual(
    causes.map((cause) => expect.stringContaining(cause) as unknown),
  );
});

describe('a solver', () => {
  const CASES = [
    { solver: 'Title = CONCAT(Record.Genre, "!")', good: ['a', '7', '1.2.3'], bad: ['007', '1.50', '1e3'] },
    { solver: 'Title = ROUND(Record.Genre * 2)', good: ['007', '-1.5'], bad: ['a', null] },
    { solver: 'Title = ROUND(2 / Record.Genre)', good: ['0.5'], bad: ['0', '0.0'] },
    { solver: 'Title = Record.Genre == Record.Genre', good: ['1'], bad: ['a'] },
    { solver: 'Title = WHEN(Record.Genre, Record.Genre * 2, 0)', good: ['1', null], bad: ['a'] },
  ];

  it.each(CASES)('$solver would misread $bad', ({ solver, good, bad }) => {
    const isMisread = (value: string | null) =>
      solverHazards(solver).some(({ pattern }) => new RegExp(`^(?:${pattern})`).test(JSON.stringify(value ?? '')));
    expect([...good, ...bad].filter(isMisread)).toEqual(bad);
  });

  // The sandbox has no solver.
  it.runIf(process.env.MESH_URL).each(CASES)('$solver then fails the run', async ({ solver, good, bad }) => {
    const shop = shopOn(await anyMesh());
    await shop.apply([
      shop.operation('copy', { config: { GUIDTemplate, Projection: { Year: of('Year') }, Solvers: [solver] } }),
    ]);
    const books = (genres: (string | null)[]) => genres.map((Genre) => ({ Genre }));
    await shop.insert('shop', 'Book', books(good));
    expect((await shop.run('Operation/copy')).status).toBe('Complete');
    await shop.insert('shop', 'Book', books(bad));
    expect((await shop.run('Operation/copy')).reason).toContain('a solver would misread');
    expect(await shop.rows('Copy', 'Title')).toHaveLength(good.length);
  });
});
