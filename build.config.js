import { cpSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

// Nearly every command loads these, and Node takes far longer over their hundreds of files than over one.
const BUNDLED = ['undici', 'yaml', 'zod'];

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: ['./controller/cli/main.ts'],
  outdir: 'dist/cli',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  plugins: [
    {
      name: 'other packages',
      setup: (plugin) =>
        plugin.onResolve({ filter: /^[^.]/ }, ({ path }) => (BUNDLED.includes(path) ? null : { external: true })),
    },
  ],
  // Those that are CommonJS require Node's own modules.
  banner: {
    js: `import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);`,
  },
});
for (const name of BUNDLED) cpSync(`node_modules/${name}/LICENSE`, `dist/licenses/${name}.txt`);
cpSync('controller/page/static', 'dist/page', { recursive: true });
