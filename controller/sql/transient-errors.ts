/**
 * `conflict`: the database has refused the statement for another session's sake, and a commit so refused did nothing.
 * `connection`: the session is gone, or could not be had.
 */
export type TransientKind = 'conflict' | 'connection';

/** By code. These serve both a driver and a databeacon. */
export type TransientCodes = Readonly<Record<string, TransientKind | undefined>>;

/** From PostgreSQL's appendix "Error Codes". */
export const POSTGRES_TRANSIENT: TransientCodes = {
  40001: 'conflict', // serialization_failure, also a standby's conflict with recovery
  '40P01': 'conflict', // deadlock_detected
  '55P03': 'conflict', // lock_not_available
  '08000': 'connection', // connection_exception
  '08001': 'connection', // sqlclient_unable_to_establish_sqlconnection
  '08003': 'connection', // connection_does_not_exist
  '08006': 'connection', // connection_failure
  '25P03': 'connection', // idle_in_transaction_session_timeout
  53300: 'connection', // too_many_connections
  '57P01': 'connection', // admin_shutdown, also pg_terminate_backend
  '57P02': 'connection', // crash_shutdown
  '57P03': 'connection', // cannot_connect_now
};

/** By the names in the error references of MySQL and MariaDB, which mysql2 gives as `code`. */
export const MYSQL_TRANSIENT: TransientCodes = {
  ER_LOCK_DEADLOCK: 'conflict',
  ER_LOCK_WAIT_TIMEOUT: 'conflict',
  ER_CHECKREAD: 'conflict',
  ER_TABLE_DEF_CHANGED: 'conflict',
  ER_CON_COUNT_ERROR: 'connection',
  ER_TOO_MANY_USER_CONNECTIONS: 'connection',
  ER_SERVER_SHUTDOWN: 'connection',
  ER_CLIENT_INTERACTION_TIMEOUT: 'connection',
  PROTOCOL_CONNECTION_LOST: 'connection',
};

/** A databeacon passes on only the message of a query's error. */
export const TRANSIENT_MESSAGE = new RegExp(
  [
    'deadlock detected',
    'could not serialize access',
    'canceling statement due to (lock timeout|conflict with recovery)',
    'the database system is (starting up|shutting down|in recovery mode)',
    'terminating connection due to',
    'Deadlock found when trying to get lock',
    'Lock wait timeout exceeded',
    'Server shutdown in progress',
    'Connection lost: The server closed the connection',
    'database is locked',
    'ECONNREFUSED|ECONNRESET',
  ].join('|'),
);
