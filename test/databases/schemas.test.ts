import { describe, expect, it } from 'vitest';
import { doc, table } from '../support/manifests.ts';
import { databases, ENGINES } from './harness.ts';

describe.each(ENGINES)('a Schema on %s', (engine) => {
  const schema = (scale: number) => [
    doc('Schema', 's', {
      connection: 'lake',
      tables: [
        table(
          'item',
          { code: 'integer', price: { type: 'decimal', precision: 9, scale } },
          { indexes: [{ columns: ['code'], unique: true }] },
        ),
      ],
    }),
  ];

  it('makes an index again that was dropped by hand, and names one that was replaced', async () => {
    const { lake, project } = await databases({ shop: engine, lake: engine });
    await project.apply(schema(2));
    const [[name] = []] = await lake.rows(
      engine === 'postgres'
        ? `SELECT quote_ident(indexname) FROM pg_indexes WHERE indexname LIKE 'UX%'`
        : `SELECT index_name FROM information_schema.statistics WHERE table_schema = database() AND index_name LIKE 'UX%'`,
    );
    const drop = `DROP INDEX ${String(name)}${engine === 'postgres' ? '' : ' ON item'}`;
    await lake.exec(drop);
    expect((await project.plan(schema(2))).changes).toMatchObject([
      { type: 'index', action: 'create', cause: 'drift' },
    ]);
    await project.apply(schema(2));
    await lake.exec(`${drop}; CREATE INDEX ${String(name)} ON item (code)`);
    expect((await project.plan(schema(2))).reasons['Schema/s']).toContain('is on (code): drop it in the database');
  });

  it('names a decimal column that would round', async () => {
    const { project } = await databases({ shop: engine, lake: engine });
    await project.apply(schema(2));
    expect((await project.plan(schema(4))).reasons['Schema/s']).toMatch(
      /price is (numeric|decimal)\(9,2\) nullable, not decimal\(9,4\)/,
    );
  });
});
