import { COMMENT, ESCAPED_TEXT, STANDARD, TEXT, type Syntax } from '../syntax.ts';

export const syntax: Syntax = {
  quote: STANDARD.quote,
  text: (value) => (value.includes('\\') ? `E${STANDARD.text(value.replaceAll('\\', '\\\\'))}` : STANDARD.text(value)),
  inert: String.raw`${COMMENT}|\b[Ee]${ESCAPED_TEXT}|${TEXT}|(?<![\w$])\$(?<tag>[A-Za-z_]\w*|)\$[^]*?\$\k<tag>\$`,
  hasBooleans: true,
  typesQuotedText: true,
};
