import { z } from 'zod';
import { FIELD_TYPES } from '../../rows/convert.ts';
import { KeyIndex } from '../../rows/key-index.ts';
import { count, withCommas } from '../../support/collections.ts';
import { messageOf } from '../../support/redact.ts';
import type { ConnectorRun } from '../connector.ts';
import type { Column, Context, FieldType } from './contract.ts';
import { modulesIn } from './directory.ts';
import type { FoundColumn, LoadedModule, Page } from './loader.ts';
import type { ModuleSpec } from './spec.ts';

export const USUAL_BATCH_ROWS = 1000;
/** A module that pages in a circle must not fill the disk before its time is up. */
const MOST_CHARACTERS = 2 ** 33;

const described = z.array(z.strictObject({ name: z.string().min(1), type: z.enum(FIELD_TYPES).optional() }));

/** The first rows are enough, once they are so many and have named these columns. */
export interface Sample {
  rows: number;
  columns: readonly string[];
}

/** A module, as one side of one run. It ends with the run at the latest. */
export class RunningModule {
  /** Such as `source module crm`. */
  readonly label: string;
  readonly #run: ConnectorRun;
  readonly #loading: Promise<LoadedModule>;
  #isBusy = false;
  #isClosed = false;

  constructor(run: ConnectorRun, spec: ModuleSpec, side: Context['side']) {
    const { secrets, context, options } = run;
    this.label = `${side} module ${spec.module}`;
    if (!secrets)
      throw new Error(
        `${this.label}: a worker loads a module only for manifests of its own, not for a plan it is sent`,
      );
    this.#run = run;
    const { modules = modulesIn(undefined), signal } = context;
    this.#loading = modules({ spec, side, dryRun: options.show !== undefined, secrets, signal });
    run.onClose(() => this.#end());
  }

  /** An error is put under the module's name. */
  async call<T>(work: (module: LoadedModule) => Promise<T>): Promise<T> {
    this.#isBusy = true;
    try {
      return await work(await this.#loading);
    } catch (error) {
      this.#run.context.signal.throwIfAborted();
      throw new Error(`${this.label}: ${messageOf(error)}`, { cause: error });
    } finally {
      this.#isBusy = false;
    }
  }

  /** Gives the names of its functions, and the columns that it declares. */
  load(): Promise<{ functions: string[]; declared: Column[] }> {
    return this.call(async (module) => {
      const functions = await module.load();
      const { data, error } = described.safeParse(await module.describe());
      if (!error) return { functions, declared: data };
      throw new Error(`describe must give a list of { name, type }. ${z.prettifyError(error).replaceAll('\n', '')}`);
    });
  }

  /** Gives `keep` the rows a page at a time, and then their columns. Rejects unless those were all, or `sample` ended it. */
  read(keep: (rows: string[]) => void, sample?: Sample): Promise<Pick<Page, 'columns' | 'isLast'>> {
    return this.call(async (module) => {
      const seen = new KeyIndex();
      let rows = 0;
      let repeated = 0;
      let characters = 0;
      for (;;) {
        const page = await module.read(sample?.rows ?? this.#run.spec.batchSize ?? USUAL_BATCH_ROWS);
        for (const text of page.rows) {
          // Pages that overlap make up the total with the same rows again.
          if (page.total !== undefined && seen.claim(text, rows) !== undefined) repeated++;
          rows++;
          characters += text.length;
        }
        if (characters > MOST_CHARACTERS) throw new Error('it gave more than 8 GiB of rows');
        if (page.rows.length) keep(page.rows);
        this.#run.progress(`${this.label} gave ${count(rows, 'row')}`);
        if (page.isLast) requireTotal(rows, repeated, page.total ?? 0);
        if (page.isLast || (sample && isFilled(sample, rows, page.columns))) return page;
      }
    });
  }

  /** With `settles`, it also waits for what the module began and did not wait for. */
  close({ settles }: { settles: boolean }): Promise<void> {
    this.#isClosed = true;
    return this.call(async (module) => {
      await module.close();
      if (settles) await module.settle();
      await module.end();
    });
  }

  async #end(): Promise<void> {
    const module = await this.#loading.catch(() => undefined);
    // The run has its outcome already.
    if (!this.#isClosed && !this.#isBusy) await module?.close().catch(() => undefined);
    await module?.end();
  }
}

export function typesOf(columns: readonly Column[]): Map<string, FieldType> {
  return new Map(columns.flatMap(({ name, type }) => (type ? [[name, type] as const] : [])));
}

function isFilled(sample: Sample, rows: number, found: readonly FoundColumn[]): boolean {
  return rows >= sample.rows && sample.columns.every((column) => found.some(({ name }) => name === column));
}

function requireTotal(rows: number, repeated: number, total: number): void {
  if (rows - repeated >= total) return;
  const twice = repeated ? `, of which ${withCommas(repeated)} repeat an earlier one` : '';
  throw new Error(`it stated a total of ${count(total, 'row')}, and gave ${withCommas(rows)}${twice}`);
}
