import { createConnection as openSocket } from 'node:net';
import mysql from 'mysql2';
import { isNetworkFailure } from '../../support/transient.ts';
import type { DriverConfig } from '../driver-config.ts';
import { CONNECT_MS } from '../driver.ts';

const USUAL_PORT = 3306;

/** One connection, with promises. */
export interface Client {
  connection: mysql.Connection;
  /** With parameters, as a prepared statement. */
  send: (sql: string, parameters?: readonly (string | Buffer)[]) => Promise<mysql.QueryResult>;
  rows: (sql: string, parameters?: readonly string[]) => Promise<Record<string, unknown>[]>;
  /** Why the connection was lost, if it was. */
  loss: () => Error | undefined;
  destroy: () => void;
}

function isLoss(error: unknown): error is Error {
  return (
    isNetworkFailure(error) || (error instanceof Error && 'code' in error && error.code === 'PROTOCOL_CONNECTION_LOST')
  );
}

export async function openClient({
  host,
  port = USUAL_PORT,
  database,
  user,
  password,
  ssl,
}: DriverConfig): Promise<Client> {
  // For an IP address the library names no host to TLS, which would then verify the certificate against "localhost".
  const socket = Object.assign(openSocket({ host, port, noDelay: true, keepAlive: true }), { _host: host });
  const connection = mysql.createConnection({
    host,
    port,
    database,
    user,
    password,
    stream: socket,
    ssl: ssl && { ...ssl, rejectUnauthorized: true, verifyIdentity: true },
    connectTimeout: CONNECT_MS,
    flags: ['-LOCAL_FILES', '-IGNORE_SPACE'],
    supportBigNumbers: true,
    bigNumberStrings: true,
    dateStrings: true,
    jsonStrings: true,
    maxPreparedStatements: 16,
  });
  let loss: Error | undefined;
  connection.on('error', (error: Error) => (loss ??= error));
  const promised = connection.promise();
  await promised.connect().catch((error: unknown) => {
    socket.destroy();
    throw error;
  });

  const send: Client['send'] = async (sql, parameters = []) => {
    try {
      const [result] = await (parameters.length ? promised.execute(sql, [...parameters]) : promised.query(sql));
      return result;
    } catch (error) {
      // Only the statement under way is told why. Later ones hear just that the connection is closed.
      if (isLoss(error)) loss ??= error;
      throw error;
    }
  };
  return {
    connection,
    send,
    async rows(sql, parameters) {
      const result = await send(sql, parameters);
      return Array.isArray(result) ? (result as mysql.RowDataPacket[]) : [];
    },
    loss: () => loss,
    destroy: () => void socket.destroy(),
  };
}
