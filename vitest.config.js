import { defineConfig } from 'vitest/config';

const everywhere = {
  include: ['test/**/*.test.ts'],
  exclude: ['test/cluster/**'],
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

export default defineConfig(({ mode }) => ({ test: mode === 'cluster' ? cluster : everywhere }));
