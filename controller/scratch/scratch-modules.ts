import type { Field, Row } from '../connectors/modules/contract.ts';
import { modulesIn } from '../connectors/modules/directory.ts';
import type { LoadedModule, ModuleLoader, ModuleRequest } from '../connectors/modules/loader.ts';
import { optionsDigest, type Options } from '../connectors/modules/options.ts';
import { USUAL_BATCH_ROWS } from '../connectors/modules/running-module.ts';
import { secretsFrom, type SecretPlaces, type Secrets } from '../secrets/store.ts';
import { standInModule, type KeptRows } from './stand-in-module.ts';

export interface ModuleSettings extends Omit<SecretPlaces, 'env'> {
  modulesDir?: string;
  /** Whether a target module is given the sandbox's rows, which then reach whatever real system it writes to. */
  writeModules?: boolean;
}

/** Stands for each use of the module that has these options, among others. */
export interface ModuleChoice {
  module: string;
  options?: Options | undefined;
}

export interface WrittenModule {
  fields: readonly Field[];
  /** Each as `rowText` gives it. */
  rows: string[];
}

/**
 * The modules of a sandbox. One for which rows stand in is not loaded. Any other source is the real module. Any other
 * target is loaded too, but its rows are kept here.
 */
export class ScratchModules {
  readonly #real: ModuleLoader;
  readonly #secrets: Secrets;
  readonly #writesForReal: boolean;
  readonly #given: (ModuleChoice & KeptRows)[] = [];
  /** These two are by module and options. */
  readonly #kept = new Map<string, KeptRows>();
  readonly #targets = new Map<string, { request: ModuleRequest; fields: Field[] }>();

  constructor({ modulesDir, writeModules = false, secretsDir, ageKey }: ModuleSettings) {
    this.#real = modulesIn(modulesDir);
    this.#secrets = secretsFrom({ env: process.env, secretsDir, ageKey });
    this.#writesForReal = writeModules;
  }

  standIn(choice: ModuleChoice, rows: Row[]): void {
    this.#given.push({ ...choice, rows });
  }

  readonly loader: ModuleLoader = async (request) => {
    const module = await this.#start(request);
    return {
      ...module,
      setFields: (fields) => {
        this.#targets.set(useOf(request.spec), { request, fields });
        return module.setFields(fields);
      },
    };
  };

  /** What each such target that a run has opened holds now. */
  async written(choice: ModuleChoice): Promise<WrittenModule[]> {
    const found: WrittenModule[] = [];
    for (const { request, fields } of this.#targets.values()) {
      if (!isChosen(request.spec, choice)) continue;
      const module = await this.#start({ ...request, dryRun: true, signal: new AbortController().signal });
      found.push({ fields, rows: await rowsOf(module, fields).finally(() => module.end()) });
    }
    return found;
  }

  async #start(request: ModuleRequest): Promise<LoadedModule> {
    const { spec, side } = request;
    const given = this.#given.filter((choice) => isChosen(spec, choice));
    const real = given.length ? undefined : await this.#real({ ...request, secrets: this.#secrets });
    if (real && (side === 'source' || this.#writesForReal)) return real;
    const kept = this.#kept.get(useOf(spec)) ?? { rows: given.flatMap(({ rows }) => rows) };
    this.#kept.set(useOf(spec), kept);
    return standInModule(kept, request, real);
  }
}

export function isChosen(use: ModuleChoice, { module, options = {} }: ModuleChoice): boolean {
  const own = Object.fromEntries(Object.keys(options).map((name) => [name, use.options?.[name]]));
  return use.module === module && optionsDigest(own) === optionsDigest(options);
}

function useOf({ module, options }: ModuleChoice): string {
  return `${module} ${optionsDigest(options)}`;
}

async function rowsOf(module: LoadedModule, fields: Field[]): Promise<string[]> {
  await module.load();
  await module.describe();
  await module.setFields(fields);
  const rows: string[] = [];
  for (;;) {
    const page = await module.read(USUAL_BATCH_ROWS);
    rows.push(...page.rows);
    if (page.isLast) return module.close().then(() => rows);
  }
}
