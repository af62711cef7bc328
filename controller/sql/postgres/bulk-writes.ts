import type pg from 'pg';
import type { Cell } from '../../rows/convert.ts';
import { cellsOfLine } from '../../rows/lines.ts';
import { inTurn } from '../../support/collections.ts';
import type { Column } from '../columns.ts';
import type { AddressedRows, Insert, JointWrite, Link, WrittenTable } from '../driver.ts';
import { runScript } from './script.ts';
import { syntax } from './syntax.ts';

/** Each sends all its rows in one statement. */
export function bulkWrites(client: pg.Client): Pick<Link, JointWrite['kind'] | 'insertAll' | 'together'> {
  async function send(write: JointWrite): Promise<number> {
    const arrays: Cell[][] = [];
    return (await client.query(statementFor(write, arrays), arrays)).rowCount ?? 0;
  }

  async function insertAll(inserts: readonly Insert[]): Promise<number[]> {
    if (inserts.every(canBeCopied))
      return runScript(client, {
        statements: inserts.map(({ table, columns }) => `COPY ${into(table, columns)} FROM STDIN`),
        inputs: inserts.map(({ lines }) => lines),
      });
    return inTurn(inserts, send);
  }

  return {
    insertAll,
    insert: async (table, columns, lines) => (await insertAll([{ kind: 'insert', table, columns, lines }]))[0] ?? 0,
    update: (table, rows) => send({ kind: 'update', table, rows }),
    delete: (table, rows) => send({ kind: 'delete', table, rows }),

    // Foreign keys are checked at the end of a statement.
    async together(writes) {
      const arrays: Cell[][] = [];
      const parts = writes.map((write, index) => `meshops_write_${index} AS (${statementFor(write, arrays)})`);
      await client.query(`WITH ${parts.join(', ')} SELECT`, arrays);
    },
  };
}

/** COPY is refused where rows have policies, and reads money as the locale writes it. */
function canBeCopied({ table, columns }: Insert): boolean {
  return !table.hasRowSecurity && !columns.some(({ native }) => native === 'money');
}

function into({ sql }: WrittenTable, columns: readonly Column[]): string {
  return `${sql} (${columns.map(({ name }) => syntax.quote(name)).join(', ')})`;
}

/** Adds its parameters to `arrays`: for each column, the cells of all rows. */
function statementFor(write: JointWrite, arrays: Cell[][]): string {
  const rows = write.kind === 'insert' ? write.lines.map(cellsOfLine) : write.rows.rows;
  const positions = [...(rows[0] ?? []).keys()];
  const lists = positions.map(
    (position) => `(SELECT $${arrays.push(rows.map((row) => row[position] ?? null))}::text[])`,
  );
  const names = positions.map((position) => `c${position}`);
  // The subqueries and the limit of null make the planner expect one row, and so look each up by its key. Otherwise, with
  // statistics from when the table was empty, it goes through all of these for each row of the table.
  const given = `(SELECT * FROM unnest(${lists.join(', ')}) v (${names.join(', ')}) LIMIT (SELECT NULL::int)) v`;
  const { table } = write;
  if (write.kind === 'insert') {
    const { columns } = write;
    return `INSERT INTO ${into(table, columns)} OVERRIDING SYSTEM VALUE SELECT ${columns.map(cellAs).join(', ')} FROM ${given}`;
  }
  const { address, columns } = write.rows;
  if (write.kind === 'delete') return `DELETE FROM ${table.sql} t USING ${given} WHERE ${matching(address)}`;
  const sets = columns.map(
    (column, index) => `${syntax.quote(column.name)} = ${cellAs(column, address.length + index)}`,
  );
  return `UPDATE ${table.sql} t SET ${sets.join(', ')} FROM ${given} WHERE ${matching(address)}`;
}

function matching(address: AddressedRows['address']): string {
  return address.map(({ sql, column }, index) => `${sql} = ${cellAs(column, index)}`).join(' AND ');
}

/** A cast to a type with a size would cut the value. Without one, the column refuses what it cannot hold. */
function cellAs({ native, declared = 'text' }: Column, position: number): string {
  if (native === 'money') return `v.c${position}::numeric::money`;
  const unsized = declared.includes('"') ? declared : declared.replace(/\(\d+(,-?\d+)?\)/, '');
  const type = unsized.replace(/^character(?=$|\[)/, 'bpchar').replace(/^bit(?=$|\[)/, '"bit"');
  return `v.c${position}::${type}`;
}
