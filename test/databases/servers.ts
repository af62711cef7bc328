import { execFile, spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, openSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { OWNER, PASSWORD, READER, SETTINGS_TABLE, openSession, type Engine } from './sessions.ts';

export interface Server {
  port: number;
  stop: () => Promise<void>;
}

interface Recipe {
  engine: Engine;
  /** Neither server runs as root, so root starts it as the account that its package made. */
  account: string;
  timeZone: string;
  install: (data: string) => string[];
  serve: (data: string, port: number) => string[];
  prepare: string;
}

const POSTGRES_VERSIONS = '/usr/lib/postgresql';
const START_LIMIT_MS = 120_000;
const run = promisify(execFile);

export function startPostgres() {
  const newest = Math.max(...readdirSync(POSTGRES_VERSIONS).map(Number));
  const bin = join(POSTGRES_VERSIONS, String(newest), 'bin');
  const settings = ['listen_addresses=127.0.0.1', 'unix_socket_directories=', 'max_connections=500', 'fsync=off'];
  return start({
    engine: 'postgres',
    account: 'postgres',
    timeZone: 'UTC',
    install: (data) => [join(bin, 'initdb'), '-D', data, '-Upostgres', '-Atrust', '-EUTF8', '--locale=C.UTF-8', '-N'],
    serve: (data, port) => [join(bin, 'postgres'), '-D', data, `-p${port}`, ...settings.map((one) => `--${one}`)],
    prepare: `CREATE ROLE ${OWNER} LOGIN; CREATE ROLE ${READER} LOGIN`,
  });
}

export const MARIADB_DEFAULTS = { timeZone: 'UTC', flags: ['--collation-server=utf8mb4_general_ci'] };
export const MARIADB_UNUSUAL = {
  timeZone: 'Europe/Berlin',
  flags: ['--collation-server=utf8mb4_danish_ci', '--sql-mode=ANSI_QUOTES,PIPES_AS_CONCAT,PAD_CHAR_TO_FULL_LENGTH'],
};

export function startMariadb({ timeZone, flags }: typeof MARIADB_DEFAULTS) {
  const storage = (data: string) => ['--no-defaults', `--datadir=${data}`, '--innodb-log-file-size=16M'];
  // MariaDB has no settings for one database, so each session looks its own up as it begins.
  const ownSettings = ['sql_mode', 'time_zone'].map(
    (name) => `${name} = COALESCE((SELECT ${name} FROM ${SETTINGS_TABLE} WHERE name = DATABASE()), @@${name})`,
  );
  const users = [OWNER, READER].map(
    (user) => `CREATE USER ${user} IDENTIFIED BY '${PASSWORD}'; GRANT SELECT ON ${SETTINGS_TABLE} TO ${user}`,
  );
  return start({
    engine: 'mariadb',
    account: 'mysql',
    timeZone,
    install: (data) => [
      ...['mariadb-install-db', ...storage(data)],
      ...['--skip-test-db', '--auth-root-authentication-method=normal'],
    ],
    serve: (data, port) => [
      ...['/usr/sbin/mariadbd', ...storage(data), `--socket=${data}/socket`, '--bind-address=127.0.0.1'],
      ...[`--port=${port}`, '--skip-name-resolve', '--max-connections=4000', '--character-set-server=utf8mb4'],
      ...['--innodb-flush-log-at-trx-commit=0', '--innodb-file-per-table=0', '--debug-no-sync', ...flags],
      `--init-connect=SET ${ownSettings.join(', ')}`,
    ],
    prepare: `CREATE DATABASE harness;
      CREATE TABLE ${SETTINGS_TABLE} (name varchar(64) PRIMARY KEY, sql_mode text, time_zone text) CHARSET ascii;
      ${users.join('; ')}`,
  });
}

async function start({ engine, account, timeZone, install, serve, prepare }: Recipe): Promise<Server> {
  const user = process.getuid?.() === 0 ? await idsOf(account) : undefined;
  const directory = mkdtempSync(join(tmpdir(), `meshops-${engine}-`));
  if (user) chownSync(directory, user.uid, user.gid);
  const [data, log] = [join(directory, 'data'), join(directory, 'log')];
  const output = openSync(log, 'a');
  const env = { PATH: process.env.PATH, TZ: timeZone, TMPDIR: directory };
  const options: SpawnOptions = { ...user, env, cwd: directory, detached: true, stdio: ['ignore', output, output] };
  let stopProgram = () => Promise.resolve();
  const stop = () => stopProgram().then(() => rmSync(directory, { recursive: true, force: true }));

  try {
    const installer = await launch(install(data), options);
    if ((await installer.ended) !== 0) throw new Error('its data directory could not be made');
    const port = await freePort();
    const server = await launch(serve(data, port), options);
    stopProgram = server.stop;
    const session = await firstSession(engine, port, server.isRunning);
    await session.exec(prepare).finally(session.close);
    return { port, stop };
  } catch (cause) {
    const said = readFileSync(log, 'utf8');
    await stop();
    throw new Error(`${engine} did not start: ${String(cause)}\n${said}`, { cause });
  }
}

/**
 * A real databeacon dies when PostgreSQL ends one of its sessions. So a server is out of the reach of Ctrl-C, and gets
 * only SIGTERM, on which PostgreSQL waits for its clients to leave.
 */
async function launch([program = '', ...args]: string[], options: SpawnOptions) {
  const child = spawn(program, args, options);
  await once(child, 'spawn');
  const ended = once(child, 'exit').then(([code]) => code as number | null);
  const terminate = () => child.kill('SIGTERM');
  // A run that is interrupted cannot wait, so it leaves the clearing up to a shell.
  process.once('exit', () => {
    if (!terminate()) return;
    const script = 'tail --pid="$0" -f /dev/null; rm -r "$1"';
    spawn('sh', ['-c', script, String(child.pid), String(options.cwd)], { detached: true, stdio: 'ignore' });
  });
  return {
    ended,
    isRunning: () => child.exitCode === null && child.signalCode === null,
    stop: async () => {
      terminate();
      await ended;
    },
  };
}

async function firstSession(engine: Engine, port: number, isRunning: () => boolean) {
  const deadline = Date.now() + START_LIMIT_MS;
  for (;;) {
    try {
      return await openSession(engine, port);
    } catch (error) {
      if (!isRunning() || Date.now() > deadline) throw error;
      await sleep(100);
    }
  }
}

async function idsOf(account: string) {
  const id = async (flag: string) => Number((await run('id', [flag, account])).stdout);
  return { uid: await id('-u'), gid: await id('-g') };
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
