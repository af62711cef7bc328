import { COMMENT, STANDARD, TEXT, type Syntax } from '../syntax.ts';

export const syntax: Syntax = {
  quote: (name) => `[${name.replaceAll(']', ']]')}]`,
  // SQL Server drops a backslash that ends a line, and the line break with it.
  text: (value) => `N${STANDARD.text(value).replace(/\\(?=[\r\n])/g, "\\' + N'")}`,
  inert: String.raw`${COMMENT}|${TEXT}|\[(?:\]\]|[^\]])*\]`,
};
