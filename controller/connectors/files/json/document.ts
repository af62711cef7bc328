import { TOP_LEVEL } from '../formats.ts';
import { BYTE_ORDER_MARK } from '../text.ts';
import {
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COMMA,
  END,
  JsonScanner,
  OPEN_ARRAY,
  OPEN_OBJECT,
  type ScannedRecord,
} from './scanner.ts';

export const MAX_RECORD_CHARACTERS = 32 * 2 ** 20;
const SUGGESTED_PATHS = 5;
const SUGGESTED_DEPTH = 4;

export interface JsonRecord extends ScannedRecord {
  /** Both are counted from 1. */
  number: number;
  line: number;
  text: string;
}

/** A step of reading, which yields whenever it needs more text. */
type Step<T = void> = Generator<void, T>;

/** One reading of the records in a JSON text. It holds only the record that it is at, and checks all that is around. */
export class JsonDocument {
  /** Once it has been read, the offsets of the text between the brackets of the records' array. */
  readonly span = { start: 0, end: Infinity };
  lineEnd = '\n';
  /** Of the records so far. */
  count = 0;
  readonly #scanner = new JsonScanner();
  readonly #recordPath: string | undefined;
  readonly #readRecord = (): ScannedRecord => this.#scanner.record();
  /** The paths of the arrays that were passed over. */
  readonly #otherArrays: string[] = [];
  #hasFoundPath = false;
  #records: JsonRecord[] = [];

  constructor(recordPath: string | undefined) {
    this.#recordPath = recordPath;
  }

  async *pages(texts: AsyncIterable<string>): AsyncGenerator<JsonRecord[]> {
    const scanner = this.#scanner;
    const steps = this.#whole();
    let waiting = '';
    for await (const text of texts) {
      const isFirst = scanner.offset + scanner.unread === 0;
      waiting += text;
      // A long record is begun again only when its text has doubled, so that the time stays linear.
      if (waiting.length < Math.min(scanner.unread, MAX_RECORD_CHARACTERS - scanner.unread)) continue;
      scanner.append(waiting);
      waiting = '';
      if (isFirst && text.includes('\r\n')) this.lineEnd = '\r\n';
      if (isFirst && scanner.take(BYTE_ORDER_MARK.charCodeAt(0))) this.span.start = scanner.offset;
      steps.next();
      if (scanner.unread > MAX_RECORD_CHARACTERS) throw this.#tooLong();
      yield this.#records.splice(0);
    }
    scanner.append(waiting);
    scanner.hasEnded = true;
    steps.next();
    yield this.#records;
  }

  *#whole(): Step {
    const path = this.#recordPath;
    if (path === TOP_LEVEL) {
      if ((yield* this.#next()) === OPEN_ARRAY)
        throw new Error('it holds an array, and not one object after another. Name it .json, and set no recordPath');
      while ((yield* this.#next()) !== END) while (!this.#takeRecord()) yield;
      return;
    }
    const first = yield* this.#next();
    if (first === END) throw new Error('it is empty. A file with no records needs at least []');
    if (path === undefined && first !== OPEN_OBJECT) yield* this.#arrayOfRecords();
    else yield* this.#search(undefined, 0);
    const next = yield* this.#next();
    if (!this.#hasFoundPath) throw new Error(this.#whyNoRecords(first, next));
    if (next !== END) throw this.#scanner.unexpected('the end');
  }

  #whyNoRecords(first: number, next: number): string {
    const arrays = this.#otherArrays.join(' or ');
    if (this.#recordPath !== undefined) {
      const advice = first === OPEN_ARRAY ? '. It is itself an array, so leave that out' : arrays && `. Try ${arrays}`;
      return `it has nothing at the recordPath ${this.#recordPath}${advice}`;
    }
    if (next === OPEN_OBJECT) return 'it holds one object after another. Set recordPath to ".", or name it .jsonl';
    return `it holds an object, and not an array. Set recordPath to ${arrays && `${arrays}, or to `}"." if the object is itself a record`;
  }

  *#arrayOfRecords(): Step {
    const scanner = this.#scanner;
    if (!(yield* this.#take(OPEN_ARRAY))) throw scanner.unexpected('an array of records');
    if (this.#hasFoundPath) throw scanner.error(`${String(this.#recordPath)} is given twice`);
    this.#hasFoundPath = true;
    this.span.start = scanner.offset;
    if (!(yield* this.#take(CLOSE_ARRAY))) {
      do {
        yield* this.#next();
        while (!this.#takeRecord()) yield;
      } while (yield* this.#take(COMMA));
      if (!scanner.take(CLOSE_ARRAY)) throw scanner.unexpected('a comma or ]');
    }
    this.span.end = scanner.offset - 1;
  }

  /** False if the text so far is not enough. */
  #takeRecord(): boolean {
    const { line, offset } = this.#scanner;
    const record = this.#scanner.attempt(this.#readRecord);
    if (!record) return false;
    const { row, repeatedKeys } = record;
    const text = this.#scanner.textFrom(offset);
    if (text.length > MAX_RECORD_CHARACTERS) throw this.#tooLong();
    this.#records.push({ row, repeatedKeys, number: ++this.count, line, text });
    return true;
  }

  #tooLong(): Error {
    return this.#scanner.error(`a record or a value is over ${MAX_RECORD_CHARACTERS / 2 ** 20} MiB`);
  }

  /** Passes over a value of any size, and reads the records if they are in it. `path` is null within an array. */
  *#search(path: string | null | undefined, depth: number): Step {
    const scanner = this.#scanner;
    const code = yield* this.#next();
    if (path && path === this.#recordPath) return yield* this.#arrayOfRecords();
    if (code !== OPEN_OBJECT && code !== OPEN_ARRAY) {
      yield* this.#read(() => scanner.value(depth));
      return;
    }
    scanner.requireShallow(depth);
    scanner.take(code);
    const isObject = code === OPEN_OBJECT;
    if (!isObject && path && depth <= SUGGESTED_DEPTH && this.#otherArrays.length < SUGGESTED_PATHS)
      this.#otherArrays.push(path.slice(0, 200));
    const close = isObject ? CLOSE_OBJECT : CLOSE_ARRAY;
    if (yield* this.#take(close)) return;
    do {
      yield* this.#next();
      const key = isObject ? yield* this.#read(() => scanner.key()) : undefined;
      const inner = key === undefined || path === null ? null : path === undefined ? key : `${path}.${key}`;
      yield* this.#search(inner, depth + 1);
    } while (yield* this.#take(COMMA));
    if (!scanner.take(close)) throw scanner.unexpected(`a comma or ${String.fromCharCode(close)}`);
  }

  *#next(): Step<number> {
    while (this.#scanner.peek() === END && !this.#scanner.hasEnded) yield;
    return this.#scanner.peek();
  }

  *#take(code: number): Step<boolean> {
    yield* this.#next();
    return this.#scanner.take(code);
  }

  *#read<T>(read: () => T): Step<T> {
    for (;;) {
      const value = this.#scanner.attempt(read);
      if (value !== undefined) return value;
      yield;
    }
  }
}
