import type * as Fs from 'node:fs';
import { createRequire } from 'node:module';
import { Script } from 'node:vm';
import { largeBuffer } from '../../support/large-buffer.ts';

const require = createRequire(import.meta.url);
// An `import` would also load the streams and promises that this module offers lazily.
const fs = require('node:fs') as typeof Fs;

/** The build writes it in ASCII. */
const BUNDLE = new URL('bundle.js', import.meta.url);
/** V8's bytecode for the bundle. That of another platform could crash it, so a build that was copied goes without. */
const CACHE = new URL(`bundle-${process.version}-${process.platform}-${process.arch}.cache`, import.meta.url);

/** What the build makes of main.ts. */
type Bundle = (load: NodeJS.Require, url: string) => void;

/** Starts the command that the process's arguments name. */
export function runWithCache(): void {
  run(fs.existsSync(CACHE) ? readLarge(CACHE) : undefined);
}

/** The cache gets each function that the command calls. V8 takes it only under the same flags, so that must set none. */
export function runAndWriteCache(): void {
  const script = run(undefined);
  process.on('exit', () => fs.writeFileSync(CACHE, script.createCachedData()));
}

function run(cachedData: Buffer | undefined): Script {
  const script = new Script(readLarge(BUNDLE).toString('latin1'), { filename: 'dist/cli/bundle.js', cachedData });
  (script.runInThisContext() as Bundle)(require, BUNDLE.href);
  return script;
}

function readLarge(file: URL): Buffer {
  const descriptor = fs.openSync(file, 'r');
  const { size } = fs.fstatSync(descriptor);
  const bytes = largeBuffer(size);
  fs.readSync(descriptor, bytes);
  fs.closeSync(descriptor);
  return bytes;
}
