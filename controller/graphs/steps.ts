import { DIALECTS } from '../sql/dialects.ts';
import type { Kind } from '../sql/storage.ts';
import { textOf, type Flow, type Output, type Task } from './flow.ts';
import type { Job } from './job.ts';
import type { Reason } from './reasons.ts';
import { TOO_LARGE, UNREADABLE, type Page, type Select } from './sql/select.ts';
import { queryTask, transformTask } from './tasks.ts';

/** Where the values of a target's column come from, which decides what could go wrong with them. */
export interface Origin {
  /** That of the column or aggregate, if the value is just one. */
  kind?: Kind;
  /** A mean, a sum of floats or a solver's result has no last digit, so the target's column may round it. */
  isInexact?: boolean;
  /** Whether it cannot end in a space. */
  isTrimmed?: boolean;
  madeBy?: 'template' | 'solver';
}

/** Rows that are ready to be written. */
export interface Rows {
  json: Output;
  /** How many the target should hold afterwards. */
  count: Output;
  columns: ReadonlyMap<string, Origin>;
}

/** An SQL condition on the outputs of earlier tasks, under which the run fails. */
export type Refusal = readonly [condition: string, reason: Reason, subject?: string];

/**
 * The part of a graph that comes before a write. To keep graphs small, no step has a check of its own: each leaves its
 * refusals here, and one statement to the target decides on them all.
 */
export class Steps {
  readonly flow: Flow;
  readonly job: Job;
  readonly refusals: Refusal[] = [];
  readonly reads = new Map<string, Task>();
  readonly #page: Page | undefined;

  constructor(flow: Flow, job: Job, page?: Page) {
    this.flow = flow;
    this.job = job;
    this.#page = page;
  }

  /** Gives the task, whose output `Rows` holds them. */
  read(select: Select, side: 'source' | 'related' = 'source'): Task {
    const page = this.#page;
    select.lacksUnicode = unicodeTestFor(select.table.engine, this.job);
    const read = queryTask(this.flow, `read-${side}`, select.table, page ? select.page(page) : select.whole());
    this.reads.set(side, read);
    // Work for an absent beacon goes to another, where a connection of the same id may have a table of the same name.
    const id = `bcn-${select.table.beacon.toLowerCase().replace(/[^a-z0-9]/g, '_')}-${'_'.repeat(13)}`;
    this.refuse(`'${textOf(read('BeaconID'))}' NOT LIKE '${id}'`, 'another-beacon-answered');
    if (!page) this.refuse(`${textOf(read(`Rows[0].${TOO_LARGE}`), '0')} = 1`, 'source-is-too-large');
    if (select.lacksUnicode) this.refuse(`${textOf(read(`Rows[0].${UNREADABLE}`), '0')} = 1`, 'text-is-not-unicode');
    return read;
  }

  transform(name: string, action: string, rows: Output, config: Record<string, unknown>): Task {
    return transformTask(this.flow, this.job, name, action, rows, config);
  }

  /** Folds identical rows into one, as that loses nothing. Keeps only the given columns, with null for absent values. */
  distinct({ json, columns }: Pick<Rows, 'json' | 'columns'>): Rows {
    const GroupBy = [this.job.guidColumn, ...columns.keys()];
    return rowsOf(this.transform('distinct', 'aggregaterecords', json, { GroupBy }), columns);
  }

  refuse(...refusal: Refusal): void {
    this.refusals.push(refusal);
  }
}

function unicodeTestFor(engine: string, { source, related }: Job): Select['lacksUnicode'] {
  const { lacksUnicode } = DIALECTS[engine]?.reading ?? {};
  const columns = [source, related].flatMap((table) => (table.engine === engine ? (table.columns ?? []) : []));
  return columns.map((column) => lacksUnicode?.(column)).find(Boolean);
}

export function rowsOf(task: Task, columns: Rows['columns']): Rows {
  return { json: task('Result'), count: task('RecordCount'), columns };
}
