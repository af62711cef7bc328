import { ESCAPED_TEXT, STANDARD, type Syntax } from '../syntax.ts';

/** Whether a backslash escapes and whether '' is null are settings, and a databeacon looks for ? and :name itself. */
const NEEDS_HEX = /^$|[\\'"?:\0]/;

export const syntax: Syntax = {
  quote: (name) => `\`${name.replaceAll('`', '``')}\``,
  text: (value) => (NEEDS_HEX.test(value) ? `_utf8mb4 X'${Buffer.from(value).toString('hex')}'` : STANDARD.text(value)),
  inert: String.raw`--\s[^\n]*|#[^\n]*|/\*[^]*?\*/|${ESCAPED_TEXT}|"(?:\\[^]|[^"\\])*"|\x60[^\x60]*\x60`,
};
