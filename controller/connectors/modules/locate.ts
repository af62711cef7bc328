import { existsSync } from 'node:fs';
import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join, parse, relative, sep } from 'node:path';
import { isRecord } from '../../support/collections.ts';
import { messageOf } from '../../support/redact.ts';
import { suggest } from '../../support/suggest.ts';

const EXTENSIONS = ['.js', '.mjs', '.cjs'];
const CONDITIONS = ['.', 'node', 'import', 'module-sync', 'require', 'default'];

export interface Located {
  /** The real paths of the modules directory, and of the file to import. */
  root: string;
  entry: string;
}

/** Finds a module's file. Neither a link nor a package's own `main` or `exports` can lead out of the directory. */
export async function locate(directory: string | undefined, name: string): Promise<Located> {
  if (directory === undefined) throw new Error('modules can be used only with --modules-dir');
  if (!(await stat(directory).catch(() => undefined))?.isDirectory())
    throw new Error(`--modules-dir ${directory} is not a directory`);
  const root = await realpath(directory);
  const has = (path: string): boolean => existsSync(join(root, path));
  const isScript = EXTENSIONS.includes(parse(name).ext);
  const packages = [name, join('node_modules', name)].filter(
    (folder) => has(join(folder, 'package.json')) || has(join(folder, 'index.js')),
  );
  const files = (isScript ? [name] : EXTENSIONS.map((extension) => name + extension)).filter(
    (file) => has(file) && !packages.includes(file),
  );

  const [found, other] = [...files, ...packages];
  if (found === undefined) {
    const known = (await readdir(root)).map((file) => (isScript ? file : parse(file).name));
    const advice = suggest(
      name,
      known.filter((one) => one !== name),
    );
    throw new Error(`--modules-dir has no JavaScript file or package of that name.${advice}`);
  }
  if (other !== undefined) throw new Error(`it could be ${found} or ${other}. Remove one, or name it in full`);

  const inside = async (path: string): Promise<string> => {
    const real = await realpath(path);
    if (relative(root, real).split(sep)[0] === '..') throw new Error('it leads out of --modules-dir');
    return real;
  };
  const path = await inside(join(root, found));
  return { root, entry: packages.includes(found) ? await inside(await entryOf(path, found)) : path };
}

async function entryOf(folder: string, shown: string): Promise<string> {
  const manifest = join(folder, 'package.json');
  try {
    const described: unknown = existsSync(manifest) ? JSON.parse(await readFile(manifest, 'utf8')) : {};
    const { exports, main } = isRecord(described) ? described : {};
    const named = exports === undefined ? (main ?? 'index.js') : exported(exports);
    if (typeof named !== 'string') throw new Error('its exports have no entry for "."');
    // A main may leave out the extension.
    return createRequire(manifest).resolve(join(folder, named));
  } catch (error) {
    const [cause] = messageOf(error).split('\n');
    throw new Error(`${join(shown, 'package.json')}: ${String(cause)}`, { cause: error });
  }
}

/** Node resolves a package's `exports` only from a file that could import it by name, and only for one sort of import. */
function exported(exports: unknown): string | undefined {
  if (typeof exports === 'string') return exports;
  const conditional = Object.entries(isRecord(exports) ? exports : {}).filter(([key]) => CONDITIONS.includes(key));
  const choices: unknown[] = Array.isArray(exports) ? exports : conditional.map(([, choice]) => choice);
  return choices.map(exported).find(Boolean);
}
