import { defineConfig } from 'vitest/config';

const everywhere = {
  include: ['test/**/*.test.ts'],
  exclude: ['test/cluster/**', 'test/databases/**'],
  testTimeout: 60_000,
  hookTimeout: 60_000,
};

// These need etcd, kube-apiserver, kubectl, helm and promtool, which may be running under emulation.
const cluster = {
  include: ['test/cluster/**/*.test.ts'],
  globalSetup: 'test/cluster/servers.ts',
  maxWorkers: 2,
  testTimeout: 600_000,
  hookTimeout: 600_000,
};

// These need Debian's PostgreSQL and MariaDB.
const databases = {
  include: ['test/databases/**/*.test.ts'],
  globalSetup: 'test/databases/setup.ts',
  maxWorkers: 2,
  testTimeout: 600_000,
  hookTimeout: 60_000,
  // PostgreSQL waits for a real databeacon's idle sessions to end.
  teardownTimeout: 60_000,
};

export default defineConfig(({ mode }) => ({ test: { cluster, databases }[mode] ?? everywhere }));
