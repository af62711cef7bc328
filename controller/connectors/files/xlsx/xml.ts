import { setImmediate as letOthersRun } from 'node:timers/promises';
import { SaxesParser } from 'saxes';
import { messageOf } from '../../../support/redact.ts';

const CHUNK_BYTES = 2 ** 20;

export type Attributes = Readonly<Record<string, string | undefined>>;

/** Elements are named without their prefix. */
export interface Visitor {
  open(name: string, attributes: Attributes): void;
  /** `text` is what the element holds, if that is only text. */
  close?(name: string, text: string): void;
}

/** Goes through one part of a workbook, with pauses in which the worker can answer its hub. */
export async function visitXml(part: Uint8Array | undefined, visitor: Visitor): Promise<void> {
  if (!part) return;
  const parser = new SaxesParser({ position: false, xmlns: false });
  const decoder = new TextDecoder();
  let text = '';
  parser.on('error', (error) => {
    throw new Error(`the workbook is damaged: ${messageOf(error)}`, { cause: error });
  });
  parser.on('opentag', ({ name, attributes }) => {
    text = '';
    visitor.open(localName(name), attributes);
  });
  parser.on('text', (more) => (text += more));
  parser.on('cdata', (more) => (text += more));
  parser.on('closetag', ({ name }) => visitor.close?.(localName(name), text));
  for (let at = 0; at < part.length; at += CHUNK_BYTES) {
    parser.write(decoder.decode(part.subarray(at, at + CHUNK_BYTES), { stream: true }));
    await letOthersRun();
  }
  parser.close();
}

export function localName(name: string): string {
  return name.slice(name.indexOf(':') + 1);
}

export function isTrue(attribute: string | undefined): boolean {
  return attribute === '1' || attribute === 'true';
}

/** A workbook spells a character that XML cannot hold as `_x000B_`. */
export function unescapeText(text: string): string {
  if (!text.includes('_x')) return text;
  return text.replace(/_x([\dA-Fa-f]{4})_/g, (_escape, code: string) => String.fromCharCode(parseInt(code, 16)));
}

/** Also escapes the characters that the writer would drop without a word. */
export function escapeText(text: string): string {
  return text.replace(/_(?=x[\dA-Fa-f]{4})|[^\P{Cc}\t\n]|\p{Noncharacter_Code_Point}|\uFFFD/gu, (character) =>
    character.replace(/./gs, (unit) => `_x${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`),
  );
}

/** Joins the runs of a cell's text, less the notes on how to pronounce it. */
export class RichText {
  #text = '';
  #phonetic = false;

  open(name: string): void {
    if (name === 'rPh') this.#phonetic = true;
  }

  close(name: string, text: string): void {
    if (name === 'rPh') this.#phonetic = false;
    if (name === 't' && !this.#phonetic) this.#text += unescapeText(text);
  }

  take(): string {
    const text = this.#text;
    this.#text = '';
    return text;
  }
}
