import { amount, type Amount } from '../connectors/progress.ts';
import { parseJson } from '../mesh/http.ts';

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
