import { Lexer, Parser, type CST, type LineCounter } from 'yaml';
import { isRecord } from '../support/collections.ts';

export const MAX_DEPTH = 64;
export const MAX_ALIASES = 1000;
/** Of one document. Until it is read, each takes about 250 bytes. */
const MAX_TOKENS = 2_000_000;
/** Of one document with its aliases and variables written out, in characters. Each value counts for 16 besides. */
const MAX_EXPANDED_SIZE = 16 * 2 ** 20;

export const TOO_DEEP = `is nested more than ${MAX_DEPTH} levels deep`;

/** The syntax trees of a text's documents. They end before one that passes a limit, which `onLimit` is told of. */
export function* syntaxTrees(
  text: string,
  lines: LineCounter,
  onLimit: (offset: number, message: string) => void,
): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  let tokens = 0;
  lines.addNewLine(0);
  for (const token of new Lexer().lex(text)) {
    for (const tree of parser.next(token)) {
      tokens = 0;
      yield tree;
    }
    // The stack holds a little more than the open maps and lists. The exact depth is checked on the finished tree.
    const isTooDeep = parser.stack.length > 2 * MAX_DEPTH;
    if (isTooDeep || ++tokens > MAX_TOKENS) {
      onLimit(parser.offset, isTooDeep ? TOO_DEEP : 'has more than 2,000,000 tokens in one document. Split it');
      return;
    }
  }
  yield* parser.end();
}

/** Which limit a document's value is past, if any. Stops as soon as it knows, so a circular value is safe. */
export function exceededLimit(value: unknown): string | undefined {
  let size = 0;
  const check = (inner: unknown, depth: number): string | undefined => {
    size += 16 + (typeof inner === 'string' ? inner.length : 0);
    if (depth > MAX_DEPTH) return TOO_DEEP;
    if (size > MAX_EXPANDED_SIZE) return 'is larger than 16 MiB once its aliases and variables are written out';
    for (const item of Array.isArray(inner) || isRecord(inner) ? Object.values(inner) : []) {
      const exceeded = check(item, depth + 1);
      if (exceeded) return exceeded;
    }
    return undefined;
  };
  return check(value, 0);
}
