import { hash } from 'node:crypto';
import { z } from 'zod';
import { decode, type RawReply } from './http.ts';

const QUOTE = '"'.charCodeAt(0);
const BACKSLASH = '\\'.charCodeAt(0);
const OPEN = '{'.charCodeAt(0);
const CLOSE = '}'.charCodeAt(0);

/**
 * A list of objects that the hub only gives whole, though few of them change. Only those that have are parsed.
 *
 * At 4,000 mesh objects, parsing the whole list each time takes two thirds more processor time for a pass, and two fifths
 * more memory. Parsing it in one piece only after a change, without `split`, costs nearly as much in that pass.
 */
export class LongList<T> {
  #digest = '';
  #items: readonly T[] = [];
  #byDigest = new Map<string, T>();

  read(reply: RawReply, schema: z.ZodType<T>, what: string): readonly T[] {
    if (reply.status >= 300) return decode(reply, z.array(schema), what);
    const { status, bytes } = reply;
    const whole = hash('sha256', bytes);
    if (whole === this.#digest) return this.#items;

    const { objects, outline } = split(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
    decode({ status, text: outline }, z.array(z.strictObject({})), what);
    const entries = objects.map((object): [string, T] => {
      const digest = hash('sha256', object);
      return [digest, this.#byDigest.get(digest) ?? decode({ status, text: object.toString() }, schema, what)];
    });
    this.#digest = whole;
    this.#items = entries.map(([, item]) => item);
    this.#byDigest = new Map(entries);
    return this.#items;
  }
}

/** The outermost objects in JSON text, and the text with each of them emptied. */
function split(json: Buffer): { objects: Buffer[]; outline: string } {
  const objects: Buffer[] = [];
  let outline = '';
  let depth = 0;
  let from = 0;
  for (let at = 0; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) {
      at = closingQuote(json, at);
    } else if (byte === OPEN) {
      depth++;
      if (depth !== 1) continue;
      outline += json.toString('utf8', from, at);
      from = at;
    } else if (byte === CLOSE) {
      depth--;
      if (depth !== 0) continue;
      objects.push(json.subarray(from, at + 1));
      outline += '{}';
      from = at + 1;
    }
  }
  return { objects, outline: outline + json.toString('utf8', from) };
}

function closingQuote(json: Buffer, opening: number): number {
  let at = opening + 1;
  while (at < json.length && json[at] !== QUOTE) at += json[at] === BACKSLASH ? 2 : 1;
  return at;
}
