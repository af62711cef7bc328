import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from './redact.ts';

/** A spool up to this size never touches the disk. */
const HELD_CHARACTERS = 2 ** 21;
const WRITTEN_CHARACTERS = 2 ** 16;
const READ_AHEAD_BYTES = 2 ** 15;

/** A list of texts that only grows, and moves to a temporary file when it gets large. */
export class Spool {
  #held: string[] = [];
  #heldCharacters = 0;
  /** Where each text in the file begins, and where the last one ends. */
  readonly #offsets = [0];
  #file: number | undefined;
  #window = { from: 0, bytes: Buffer.alloc(0) };

  get length(): number {
    return this.#offsets.length - 1 + this.#held.length;
  }

  /** The text must be well-formed, as JSON is. */
  push(text: string): void {
    this.#held.push(text);
    this.#heldCharacters += text.length;
    if (this.#heldCharacters > (this.#file === undefined ? HELD_CHARACTERS : WRITTEN_CHARACTERS)) this.#spill();
  }

  at(position: number): string {
    const from = this.#offsets[position];
    const to = this.#offsets[position + 1];
    if (from === undefined || to === undefined) return this.#held[position + 1 - this.#offsets.length] ?? '';
    if (from < this.#window.from || to > this.#window.from + this.#window.bytes.length) {
      // Reading ahead pays only while the texts are asked for in order.
      const inOrder = from >= this.#window.from && from <= this.#window.from + this.#window.bytes.length;
      const bytes = Buffer.allocUnsafe(to - from + (inOrder ? READ_AHEAD_BYTES : 0));
      this.#window = { from, bytes: bytes.subarray(0, readSync(Number(this.#file), bytes, 0, bytes.length, from)) };
    }
    return this.#window.bytes.toString('utf8', from - this.#window.from, to - this.#window.from);
  }

  *[Symbol.iterator](): Generator<string> {
    for (let position = 0; position < this.length; position++) yield this.at(position);
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
  }

  #spill(): void {
    try {
      this.#file ??= openNameless();
      writeFileSync(this.#file, this.#held.join(''));
    } catch (cause) {
      const remedy = 'Make room there, or set TMPDIR to another directory';
      throw new Error(`the run could not keep its rows in ${tmpdir()}: ${messageOf(cause)}. ${remedy}`, { cause });
    }
    for (const text of this.#held) this.#offsets.push(Number(this.#offsets.at(-1)) + Buffer.byteLength(text));
    this.#held = [];
    this.#heldCharacters = 0;
  }
}

/** With its name gone at once, nobody else can open it, and a worker that is killed leaves no rows behind. */
function openNameless(): number {
  const path = join(tmpdir(), `meshops-${randomUUID()}`);
  const file = openSync(path, 'wx+', 0o600);
  unlinkSync(path);
  return file;
}
