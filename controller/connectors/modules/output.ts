import type { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { count } from '../../support/collections.ts';
import { redact } from '../../support/redact.ts';

const MOST_LINES = 10_000;
const LONGEST_LINE = 2 ** 16;
const TOO_LONG = '(a line of more than 64 KiB)';

/** Calls `onLine` with each line that is not empty. A secret is hidden only when it is whole, so no line is cut. */
export function forEachLine(stream: Readable, onLine: (line: string) => void): void {
  let begun: string | undefined = '';
  const extend = (text: string): void => {
    begun = begun === undefined || begun.length + text.length > LONGEST_LINE ? undefined : begun + text;
  };
  const finish = (): void => {
    if (begun !== '') onLine(begun ?? TOO_LONG);
    begun = '';
  };
  stream.setEncoding('utf8').on('end', finish);
  stream.on('data', (text: string) => {
    for (const [index, part] of text.split('\n').entries()) {
      if (index > 0) finish();
      extend(part);
    }
  });
}

/** Passes on the first lines of one run of a module, without its secrets. */
export function limitedPrinter(print: (line: string) => void): (line: string) => void {
  let lines = 0;
  return (line) => {
    if (++lines <= MOST_LINES) print(redact(stripVTControlCharacters(line)).trimEnd());
    else if (lines === MOST_LINES + 1) print(`(what follows the first ${count(MOST_LINES, 'line')} is left out)`);
  };
}
