import { execFile, spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, openSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { OWNER, PASSWORD, READER, SETTINGS_TABLE, openSession, type Engine } from './sessions.ts';

export interface Server {
  port: number;
  stop: () => Promise<void>;
  /** Ends every session. With `tls`, it then offers that, and asks for the owner's password. */
  restart: (tls?: { cert: Buffer; key: Buffer }) => Promise<void>;
}

interface Recipe {
  engine: Engine;
  /** Neither server runs as root, so root starts it as the account that its package made. */
  account: string;
  timeZone: string;
  install: (data: string) => string[];
  serve: (data: string, port: number) => string[];
  /** More flags for `serve`. `file` writes one that the server can read, and gives its path. */
  withTls: (paths: { cert: string; key: string }, file: (name: string, text: string) => string) => string[];
  /** Has the server shut down without waiting for its clients. */
  shutdown: NodeJS.Signals;
  prepare: string;
}

const POSTGRES_VERSIONS = '/usr/lib/postgresql';
export const START_LIMIT_MS = 120_000;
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
    withTls: ({ cert, key }, file) => [
      '--ssl=on',
      `--ssl_cert_file=${cert}`,
      `--ssl_key_file=${key}`,
      `--hba_file=${file('hba', 'host all postgres all trust\nhostssl all all all scram-sha-256\n')}`,
    ],
    shutdown: 'SIGINT',
    prepare: `CREATE ROLE ${OWNER} LOGIN PASSWORD '${PASSWORD}'; CREATE ROLE ${READER} LOGIN`,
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
    withTls: ({ cert, key }) => [`--ssl-cert=${cert}`, `--ssl-key=${key}`],
    shutdown: 'SIGTERM',
    prepare: `CREATE DATABASE harness;
      CREATE TABLE ${SETTINGS_TABLE} (name varchar(64) PRIMARY KEY, sql_mode text, time_zone text) CHARSET ascii;
      ${users.join('; ')}`,
  });
}

async function start(recipe: Recipe): Promise<Server> {
  const { engine, account, timeZone, install, serve, withTls, shutdown, prepare } = recipe;
  const user = process.getuid?.() === 0 ? await idsOf(account) : undefined;
  const directory = mkdtempSync(join(tmpdir(), `meshops-${engine}-`));
  if (user) chownSync(directory, user.uid, user.gid);
  const [data, log] = [join(directory, 'data'), join(directory, 'log')];
  const output = openSync(log, 'a');
  const env = { PATH: process.env.PATH, TZ: timeZone, TMPDIR: directory };
  const options: SpawnOptions = { ...user, env, cwd: directory, detached: true, stdio: ['ignore', output, output] };
  let server: Awaited<ReturnType<typeof launch>> | undefined;
  async function stop() {
    await server?.stop();
    rmSync(directory, { recursive: true, force: true });
  }
  async function serveOn(port: number, flags: string[] = []) {
    server = await launch([...serve(data, port), ...flags], options);
    return firstSession(engine, port, server.isRunning);
  }
  function file(name: string, content: string | Buffer) {
    const path = join(directory, name);
    writeFileSync(path, content, { mode: 0o600 });
    if (user) chownSync(path, user.uid, user.gid);
    return path;
  }

  try {
    const installer = await launch(install(data), options);
    if ((await installer.ended) !== 0) throw new Error('its data directory could not be made');
    const port = await freePort();
    const session = await serveOn(port);
    await session.exec(prepare).finally(session.close);
    return {
      port,
      stop,
      async restart(tls) {
        await server?.stop(shutdown);
        const flags = tls && withTls({ cert: file('cert', tls.cert), key: file('key', tls.key) }, file);
        await (await serveOn(port, flags)).close();
      },
    };
  } catch (cause) {
    const said = readFileSync(log, 'utf8');
    await stop();
    throw new Error(`${engine} did not start: ${String(cause)}\n${said}`, { cause });
  }
}

/**
 * A real databeacon dies when PostgreSQL ends one of its sessions. So a server is out of the reach of Ctrl-C, and is
 * stopped by SIGTERM, on which PostgreSQL waits for its clients to leave.
 */
export async function launch([program = '', ...args]: string[], options: SpawnOptions) {
  const child = spawn(program, args, options);
  await once(child, 'spawn');
  const ended = once(child, 'exit').then(([code]) => code as number | null);
  const terminate = () => child.kill('SIGTERM');
  // A run that is interrupted cannot wait, so it leaves the clearing up to a shell.
  const clearUp = () => {
    if (!terminate()) return;
    const script = 'tail --pid="$0" -f /dev/null; rm -r "$1"';
    spawn('sh', ['-c', script, String(child.pid), String(options.cwd)], { detached: true, stdio: 'ignore' });
  };
  process.once('exit', clearUp);
  child.once('exit', () => process.off('exit', clearUp));
  return {
    ended,
    isRunning: () => child.exitCode === null && child.signalCode === null,
    stop: async (signal: NodeJS.Signals = 'SIGTERM') => {
      child.kill(signal);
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

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
