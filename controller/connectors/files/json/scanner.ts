import { Decimal, numberOf, toJson, type Row, type Struct, type Value } from '../../../rows/value.ts';
import { withCommas } from '../../../support/collections.ts';
import { setMember } from '../records.ts';

const MAX_DEPTH = 500;
/** PostgreSQL's longest has about 150,000 digits. Making a bigint takes more than linear time. */
const MAX_NUMBER_CHARACTERS = 200_000;
const SAFE_DIGITS = 15;
const REMEMBERED_KEYS = 1000;

const codeOf = (character: string): number => character.charCodeAt(0);
export const OPEN_OBJECT = codeOf('{');
export const CLOSE_OBJECT = codeOf('}');
export const OPEN_ARRAY = codeOf('[');
export const CLOSE_ARRAY = codeOf(']');
export const COMMA = codeOf(',');
export const COLON = codeOf(':');
const QUOTE = codeOf('"');
const BACKSLASH = codeOf('\\');
const SPACE = codeOf(' ');
const TAB = codeOf('\t');
const LINE_FEED = codeOf('\n');
const RETURN = codeOf('\r');
const MINUS = codeOf('-');
const PLUS = codeOf('+');
const POINT = codeOf('.');
const ZERO = codeOf('0');
const NINE = codeOf('9');
const SMALL_E = codeOf('e');
const CAPITAL_E = codeOf('E');
/** Stands for a character where the text has no more. */
export const END = -1;

const WORDS = new Map<number, readonly [string, Value]>([
  [codeOf('t'), ['true', true]],
  [codeOf('f'), ['false', false]],
  [codeOf('n'), ['null', null]],
]);

const NEEDS_MORE = new Error('the text so far ends within a value');

export interface ScannedRecord {
  row: Row;
  /** By column, a key that is given twice with different values: its own, or one within it. The last is in `row`. */
  repeatedKeys: Map<string, string> | undefined;
}

/**
 * Reads JSON from a text that arrives in pieces. `JSON.parse` would round numbers and hide repeated keys, and neither it
 * nor lossless-json can say where one value of a longer text ends.
 */
export class JsonScanner {
  line = 1;
  /** Whether no more text will come. */
  hasEnded = false;
  #text = '';
  #at = 0;
  /** How much of the whole text came before `#text`, and before the current line. */
  #dropped = 0;
  #lineOffset = 0;
  #repeatedKey: string | undefined;
  /** Most records have the keys of the one before, in the same order. */
  readonly #lastKeys: string[] = [];
  #keyCount = 0;

  /** In characters, within the whole text. */
  get offset(): number {
    return this.#dropped + this.#at;
  }

  get unread(): number {
    return this.#text.length - this.#at;
  }

  append(text: string): void {
    this.#dropped += this.#at;
    this.#text = [this.#text.slice(this.#at), text].join('');
    this.#at = 0;
  }

  /** What has been read from this offset on, with no `append` between. */
  textFrom(offset: number): string {
    return this.#text.slice(offset - this.#dropped, this.#at);
  }

  /** The next character that is not white space. */
  peek(): number {
    for (;;) {
      const code = this.#codeAt(this.#at);
      if (code > SPACE) return code;
      if (code === LINE_FEED) {
        this.line++;
        this.#lineOffset = this.offset + 1;
      } else if (code !== SPACE && code !== TAB && code !== RETURN) return code;
      this.#at++;
    }
  }

  /** Whether this character is next. If so, it is passed. */
  take(code: number): boolean {
    if (this.peek() !== code) return false;
    this.#at++;
    return true;
  }

  /** Gives undefined, and goes back to where it was, if the text so far is not enough. */
  attempt<T>(read: () => T): T | undefined {
    const { line } = this;
    const at = this.#at;
    const lineOffset = this.#lineOffset;
    try {
      return read();
    } catch (error) {
      if (error !== NEEDS_MORE) throw error;
      this.line = line;
      this.#at = at;
      this.#lineOffset = lineOffset;
      return undefined;
    }
  }

  record(): ScannedRecord {
    if (!this.take(OPEN_OBJECT)) throw this.unexpected('a record, which is an object in { }');
    const record: ScannedRecord = { row: new Map(), repeatedKeys: undefined };
    const { row } = record;
    this.#keyCount = 0;
    if (this.take(CLOSE_OBJECT)) return record;
    do {
      const key = this.key();
      this.#repeatedKey = undefined;
      const value = this.value(1);
      this.#noteIfRepeated(key, row.get(key), value);
      row.set(key, value);
      const repeated = this.#repeatedKey as string | undefined;
      if (repeated !== undefined) (record.repeatedKeys ??= new Map()).set(key, repeated);
    } while (this.take(COMMA));
    if (!this.take(CLOSE_OBJECT)) throw this.unexpected('a comma or }');
    return record;
  }

  /** With its colon. */
  key(): string {
    if (this.peek() !== QUOTE) throw this.unexpected('a key in double quotes');
    const start = this.#at + 1;
    let key = this.#lastKeys[this.#keyCount];
    if (key !== undefined && this.#codeAt(start + key.length) === QUOTE && this.#text.startsWith(key, start))
      this.#at = start + key.length + 1;
    else {
      key = this.#string();
      const hasEscapes = this.#at !== start + key.length + 1;
      if (this.#keyCount < REMEMBERED_KEYS) this.#lastKeys[this.#keyCount] = hasEscapes ? '' : key;
    }
    this.#keyCount++;
    if (!this.take(COLON)) throw this.unexpected('a colon');
    return key;
  }

  /** `depth` is how many arrays and objects it is in. */
  value(depth: number): Value {
    const code = this.peek();
    if (code === QUOTE) return this.#string();
    if (code === MINUS || (code >= ZERO && code <= NINE)) return this.#number();
    if (code === OPEN_OBJECT || code === OPEN_ARRAY) {
      this.requireShallow(depth);
      this.#at++;
      return code === OPEN_OBJECT ? this.#object(depth + 1) : this.#array(depth + 1);
    }
    const [word, value = null] = WORDS.get(code) ?? [];
    if (word && this.#text.startsWith(word, this.#at)) {
      this.#at += word.length;
      return value;
    }
    if (word?.startsWith(this.#text.slice(this.#at))) this.#at = this.#text.length;
    throw this.unexpected('a value');
  }

  requireShallow(depth: number): void {
    if (depth >= MAX_DEPTH) throw this.error(`values are nested more than ${MAX_DEPTH} deep`);
  }

  unexpected(wanted: string): Error {
    if (this.unread > 0) {
      const [found] = /^(\w{1,20}|.)/su.exec(this.#text.slice(this.#at, this.#at + 20)) ?? [];
      const hint = found === '\0' ? '. If the file is UTF-16, set encoding' : '';
      return this.error(`expected ${wanted}, and found ${JSON.stringify(found)}${hint}`);
    }
    return this.hasEnded ? this.error(`expected ${wanted}, but the text ends. Was it cut short?`) : NEEDS_MORE;
  }

  error(cause: string): Error {
    return new Error(`line ${this.line}, column ${this.offset - this.#lineOffset + 1}: ${cause}`);
  }

  #codeAt(index: number): number {
    return index < this.#text.length ? this.#text.charCodeAt(index) : END;
  }

  #object(depth: number): Struct {
    const struct: Struct = {};
    if (this.take(CLOSE_OBJECT)) return struct;
    do {
      const key = this.key();
      const value = this.value(depth);
      if (Object.hasOwn(struct, key)) this.#noteIfRepeated(key, struct[key], value);
      setMember(struct, key, value);
    } while (this.take(COMMA));
    if (!this.take(CLOSE_OBJECT)) throw this.unexpected('a comma or }');
    return struct;
  }

  #noteIfRepeated(key: string, earlier: Value | undefined, value: Value): void {
    if (earlier !== undefined && this.#repeatedKey === undefined && toJson(earlier) !== toJson(value))
      this.#repeatedKey = key;
  }

  #array(depth: number): Value[] {
    const list: Value[] = [];
    if (this.take(CLOSE_ARRAY)) return list;
    do list.push(this.value(depth));
    while (this.take(COMMA));
    if (!this.take(CLOSE_ARRAY)) throw this.unexpected('a comma or ]');
    return list;
  }

  #string(): string {
    const text = this.#text;
    const start = this.#at;
    let hasEscapes = false;
    let at = start + 1;
    for (; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === QUOTE) {
        const string = hasEscapes ? this.#unescaped(text.slice(start, at + 1)) : text.slice(start + 1, at);
        this.#at = at + 1;
        return string;
      }
      if (code < SPACE) break;
      if (code === BACKSLASH) {
        hasEscapes = true;
        at++;
      }
    }
    this.#at = Math.min(at, text.length);
    throw this.unexpected('the closing quote');
  }

  #unescaped(quoted: string): string {
    try {
      return JSON.parse(quoted) as string;
    } catch {
      throw this.error('the string has a backslash that begins no escape. Write \\\\ for a backslash');
    }
  }

  #number(): Value {
    const start = this.#at;
    if (this.#codeAt(this.#at) === MINUS) this.#at++;
    if (this.#codeAt(this.#at) === ZERO) this.#at++;
    else this.#digits();
    const wholeEnd = this.#at;
    if (this.#codeAt(this.#at) === POINT) {
      this.#at++;
      this.#digits();
    }
    const code = this.#codeAt(this.#at);
    if (code === SMALL_E || code === CAPITAL_E) {
      const sign = this.#codeAt(++this.#at);
      if (sign === PLUS || sign === MINUS) this.#at++;
      this.#digits();
    }
    if (this.#at - start > MAX_NUMBER_CHARACTERS)
      throw this.error(`a number has more than ${withCommas(MAX_NUMBER_CHARACTERS)} digits`);
    if (this.unread === 0 && !this.hasEnded) throw NEEDS_MORE;
    const text = this.#text.slice(start, this.#at);
    if (this.#at > wholeEnd) return new Decimal(text);
    return text.length <= SAFE_DIGITS && text !== '-0' ? Number(text) : numberOf(text);
  }

  #digits(): void {
    let at = this.#at;
    for (let code = this.#codeAt(at); code >= ZERO && code <= NINE;) code = this.#codeAt(++at);
    if (at === this.#at) throw this.unexpected('a digit');
    this.#at = at;
  }
}

/** One whole value, which is to be within `depth` arrays and objects. */
export function parseJson(text: string, depth = 0): Value {
  const scanner = new JsonScanner();
  scanner.append(text);
  scanner.hasEnded = true;
  const value = scanner.value(depth);
  if (scanner.peek() !== END) throw scanner.unexpected('the end');
  return value;
}
