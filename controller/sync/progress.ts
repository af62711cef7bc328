import type { ConnectorRun } from '../connectors/connector.ts';
import { amount, type Amount } from '../connectors/progress.ts';
import type { Source } from '../connectors/source.ts';
import { parseJson } from '../mesh/http.ts';
import { count } from '../support/collections.ts';

/** What a run is doing. */
export interface Activity {
  message: string;
  amount?: Amount | undefined;
}

/** The hub's record of a run has room for a message, so the amount is its last line. */
export function progressMessage({ message, amount: rows }: Activity): string {
  return rows ? `${message}\n${JSON.stringify(rows)}` : message;
}

export function activityIn(text: string): Activity {
  const end = text.lastIndexOf('\n');
  const rows = amount.safeParse(parseJson(text.slice(end + 1))).data;
  return rows ? { message: text.slice(0, end), amount: rows } : { message: text };
}

/** A read that ends sooner needs no total. */
const ESTIMATE_AFTER_MS = 500;

/** Tells of one read of a source. */
export class ReadProgress {
  readonly #run: Pick<ConnectorRun, 'progress'>;
  /** A read may be set up long before its turn. */
  #firstRowsAt: number | undefined;
  #estimate: Source['estimateRows'];
  #total: Pick<Amount, 'total' | 'isEstimate'> = {};

  constructor(run: Pick<ConnectorRun, 'progress'>, source: Source) {
    this.#run = run;
    this.#estimate = source.estimateRows;
  }

  /** For `ReadOptions`. */
  readonly onTotal = (total: number): void => {
    this.#total = { total };
  };

  /** Throws once the run is to stop. */
  report(done: number): void {
    this.#firstRowsAt ??= performance.now();
    if (this.#estimate && performance.now() - this.#firstRowsAt > ESTIMATE_AFTER_MS) {
      // The rows do not wait for it, and do as well without.
      this.#estimate().then(
        (total) => (this.#total = { total, isEstimate: true }),
        () => undefined,
      );
      this.#estimate = undefined;
    }
    const isPlausible = done <= Number(this.#total.total);
    this.#run.progress(`read ${count(done, 'row')}`, { phase: 'reading', done, ...(isPlausible ? this.#total : {}) });
  }
}
