import { promisify } from 'node:util';
import mysql from 'mysql2';
import pg from 'pg';
import { z } from 'zod';
import type { Row } from '../../contract/mesh.ts';

export interface Result {
  rows: Row[];
  count: number;
  insertId?: unknown;
}

/** A pool with a databeacon's settings, which are the driver's defaults: dates, big numbers and JSON are parsed. */
export interface Driver {
  isPostgres: boolean;
  quote: (name: string) => string;
  /** Meadow leaves most names bare on MySQL. */
  quoteOnPostgres: (name: string) => string;
  /** Parameters are written `:name`. */
  query: (sql: string, parameters?: Row) => Promise<Result>;
  close: () => Promise<void>;
}

/** A databeacon passes on no other key. */
export const Config = z.object({
  host: z.string(),
  port: z.number(),
  user: z.string(),
  password: z.string(),
  database: z.string(),
});
type Config = z.infer<typeof Config>;

export const DRIVERS = { PostgreSQL: postgresDriver, MySQL: mysqlDriver };

function postgresDriver(config: Config): Driver {
  const pool = new pg.Pool(config);
  const quote = (name: string) => `"${name}"`;
  return {
    isPostgres: true,
    quote,
    quoteOnPostgres: quote,
    async query(sql, parameters = {}) {
      const values: unknown[] = [];
      const bind = (value: unknown) => `$${values.push(value)}`;
      const text = sql.replace(/:([a-z_]\w*)/gi, (whole, name: string) =>
        Object.hasOwn(parameters, name) ? [parameters[name]].flat().map(bind).join(', ') : whole,
      );
      const { rows, rowCount } = await pool.query<Row>(text, values);
      return { rows, count: rowCount ?? 0 };
    },
    close: () => pool.end(),
  };
}

function mysqlDriver(config: Config): Driver {
  const pool = mysql.createPool({ ...config, namedPlaceholders: true });
  return {
    isPostgres: false,
    quote: (name) => `\`${name}\``,
    quoteOnPostgres: (name) => name,
    // By callback, since the errors of the driver's promises have other properties, which would show in JSON.
    query: (sql, parameters) =>
      new Promise((resolve, reject) => {
        const values = parameters as mysql.QueryOptions['values'];
        pool.query<mysql.RowDataPacket[] | mysql.ResultSetHeader>({ sql, values }, (error, result) => {
          if (error) reject(error);
          else if (Array.isArray(result)) resolve({ rows: result, count: result.length });
          else resolve({ rows: [], count: result.affectedRows, insertId: result.insertId });
        });
      }),
    close: promisify(pool.end.bind(pool)),
  };
}
