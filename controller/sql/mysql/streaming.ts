import { escapedCell } from '../../rows/lines.ts';
import { isBinary } from '../columns.ts';
import type { Selected } from '../dialect.ts';
import { DRAINING_MS, type Reading } from '../driver.ts';
import type { Client } from './connection.ts';
import { asJson, exact } from './reading.ts';

const BATCH_CHARACTERS = 2 ** 16;
const RESULT_OVER_PACKET_SIZE = 1301;

type Received = string | number | Buffer | null;

/** These come exactly as they are. A function of one would give null for a result over `max_allowed_packet`. */
function expressionFor({ sql, column, json }: Selected, isPrepared: boolean): string {
  if (json) return asJson(sql);
  const { native = '' } = column;
  const isPlainDate = !isPrepared && /^date(time)?$/.test(native);
  const isPlain =
    isPlainDate || isBinary(column) || /^(tiny|small|medium|big)?int$|^decimal$|^varchar$|text$/.test(native);
  return isPlain ? sql : exact(sql, column);
}

function textOf(value: Received): string | number {
  if (typeof value === 'number') return value;
  return typeof value === 'string' || value === null ? escapedCell(value) : value.toString('hex').toUpperCase();
}

export async function* streamLines(
  { connection, rows }: Client,
  { values, rest, parameters }: Reading,
  cancel: () => Promise<void>,
): AsyncGenerator<string[]> {
  const isPrepared = parameters.length > 0;
  const list = values.map((value, index) => `${expressionFor(value, isPrepared)} AS c${index}`);
  const statement = { sql: `SELECT ${list.join(', ')} FROM ${rest}`, rowsAsArray: true };
  const command = isPrepared ? connection.execute(statement, [...parameters]) : connection.query(statement);

  const state = {
    lines: [] as string[],
    characters: 0,
    isWanted: true,
    hasEnded: false,
    error: undefined as Error | undefined,
  };
  let wake = (): void => undefined;
  const woken = (): Promise<void> => new Promise((resolve) => (wake = resolve));
  const end = (error?: Error): void => {
    state.error ??= error;
    state.hasEnded = true;
    wake();
  };
  connection.on('error', end);
  command.on('error', end).on('end', end);
  command.on('result', (row) => {
    if (!state.isWanted) return;
    const line = (row as unknown as Received[]).map(textOf).join('\t');
    state.lines.push(line);
    state.characters += line.length + 1;
    if (state.characters < BATCH_CHARACTERS) return;
    connection.pause();
    wake();
  });

  try {
    while (!state.hasEnded || state.lines.length) {
      if (!state.hasEnded && state.characters < BATCH_CHARACTERS) await woken();
      const { lines, error } = state;
      if (error) throw error;
      state.lines = [];
      state.characters = 0;
      connection.resume();
      if (lines.length) yield lines;
    }
    if (state.error) throw state.error;
  } finally {
    state.isWanted = false;
    connection.resume();
    let cancelling: Promise<unknown> | undefined;
    // A KILL that comes after the end of the query can hit the next one, so that is one that does not matter.
    const cancelAndClear = (): Promise<unknown> => cancel().then(() => rows('DO 0'));
    const timer = setTimeout(() => void (cancelling = cancelAndClear().catch(() => undefined)), DRAINING_MS);
    while (!state.hasEnded) await woken();
    clearTimeout(timer);
    await cancelling;
    connection.off('error', end);
  }
  const cut = (await rows('SHOW WARNINGS')).find(({ Code }) => Number(Code) === RESULT_OVER_PACKET_SIZE);
  if (cut) throw new Error(String(cut.Message));
}
