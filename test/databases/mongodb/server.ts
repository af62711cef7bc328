import { mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { MongoClient } from 'mongodb';
import { freePort, launch, START_LIMIT_MS } from '../servers.ts';

export const USER = { username: 'etl', password: 'p@ss/w0rd?of#mongo' };

export interface Secured {
  ca: string;
  tls: { cert: Buffer; key: Buffer };
}

/** A standalone server. With `secured`, a replica set of one that asks for TLS and a password. */
export async function startMongod(secured?: Secured) {
  const directory = mkdtempSync(join(tmpdir(), 'meshops-mongodb-'));
  const file = (name: string, content: string | Buffer) => {
    writeFileSync(join(directory, name), content, { mode: 0o600 });
    return join(directory, name);
  };
  const port = await freePort();
  const flags = secured && [
    ...['--replSet=one', `--keyFile=${file('members', 'membersecret')}`, '--tlsMode=requireTLS'],
    `--tlsCertificateKeyFile=${file('server.pem', Buffer.concat([secured.tls.cert, secured.tls.key]))}`,
    ...[`--tlsCAFile=${file('ca.pem', secured.ca)}`, '--tlsAllowConnectionsWithoutCertificates'],
  ];
  const log = join(directory, 'log');
  const output = openSync(log, 'a');
  const server = await launch(
    [
      ...['mongod', `--dbpath=${directory}`, '--bind_ip=127.0.0.1', `--port=${port}`, '--nounixsocket', '--quiet'],
      ...['--wiredTigerCacheSizeGB=0.5', '--setParameter=diagnosticDataCollectionEnabled=false', ...(flags ?? [])],
    ],
    { cwd: directory, detached: true, stdio: ['ignore', output, output] },
  ).catch((cause: unknown) => {
    throw new Error('The MongoDB tests need mongod, which .ci/install-tools installs.', { cause });
  });
  const connect = (auth?: typeof USER) =>
    new MongoClient(`mongodb://127.0.0.1:${port}`, {
      directConnection: true,
      serverSelectionTimeoutMS: START_LIMIT_MS,
      ...(secured && { tls: true, ca: secured.ca, auth }),
    }).connect();
  async function stop() {
    await server.stop('SIGKILL');
    rmSync(directory, { recursive: true, force: true });
  }

  try {
    if (secured) await initiate(await connect(), port);
    const judge = await connect(USER);
    const access = secured && { user: USER.username, password: USER.password, ssl: { ca: secured.ca } };
    return { judge, port, config: { host: '127.0.0.1', port, ...access }, stop: () => judge.close().finally(stop) };
  } catch (cause) {
    const said = readFileSync(log, 'utf8').slice(-4000);
    await stop();
    throw new Error(`mongod did not start: ${String(cause)}\n${said}`, { cause });
  }
}

export type Mongod = Awaited<ReturnType<typeof startMongod>>;

async function initiate(client: MongoClient, port: number) {
  const admin = client.db('admin');
  await admin.command({ replSetInitiate: { _id: 'one', members: [{ _id: 0, host: `127.0.0.1:${port}` }] } });
  while (!(await admin.command({ hello: 1 })).isWritablePrimary) await sleep(100);
  await admin.command({ createUser: USER.username, pwd: USER.password, roles: ['root'] });
  await client.close();
}
