import type { TestProject } from 'vitest/node';
import { MARIADB_DEFAULTS, MARIADB_UNUSUAL, startMariadb, startPostgres, type Server } from './servers.ts';

declare module 'vitest' {
  interface ProvidedContext {
    databasePorts: { postgres: number; mariadb: number; unusualMariadb: number };
  }
}

/** Starts the servers on loopback, once for all the database tests. */
export default async function setup(project: TestProject) {
  const servers: Server[] = [];
  const stop = () => Promise.all(servers.map((server) => server.stop()));
  async function portOf(start: () => Promise<Server>) {
    const server = await start();
    servers.push(server);
    return server.port;
  }

  const starting = [
    portOf(startPostgres),
    portOf(() => startMariadb(MARIADB_DEFAULTS)),
    portOf(() => startMariadb(MARIADB_UNUSUAL)),
  ] as const;
  await Promise.allSettled(starting);
  const [postgres, mariadb, unusualMariadb] = await Promise.all(starting).catch(async (cause: unknown) => {
    await stop();
    throw new Error('The database tests need Debian’s postgresql and mariadb-server.', { cause });
  });
  project.provide('databasePorts', { postgres, mariadb, unusualMariadb });

  return async () => {
    await stop();
    failOnSkips(project);
  };
}

function failOnSkips({ vitest }: TestProject) {
  // `-t` skips the tests that it does not name.
  if (vitest.config.testNamePattern) return;
  for (const file of vitest.state.getTestModules()) {
    for (const test of file.children.allTests('skipped')) {
      vitest.logger.error(`A database test may not be skipped: ${test.fullName}`);
      process.exitCode = 1;
    }
  }
}
