/** How a database spells names and values. */
export interface Syntax {
  quote: (name: string) => string;
  /** Text as a literal, in a form that no setting of the server reads otherwise. */
  text: (value: string) => string;
  /** A pattern for all that is not code in a query: comments, text and quoted names. */
  inert: string;
  /** Whether true and false are a type of their own, and not 1 and 0. */
  hasBooleans?: boolean;
  /** Whether quoted text takes on the type of the column beside it, and so is the exact way to write any value. */
  typesQuotedText?: boolean;
  /** Whether text is never converted where a number is meant, and sorts above all numbers. */
  keepsTextAsText?: boolean;
}

export const COMMENT = String.raw`--[^\n]*|/\*[^]*?\*/`;
export const TEXT = String.raw`'[^']*'|"[^"]*"`;
export const ESCAPED_TEXT = String.raw`'(?:\\[^]|''|[^'\\])*'`;

export const STANDARD: Syntax = {
  quote: (name) => `"${name.replaceAll('"', '""')}"`,
  text(value) {
    if (value.includes('\0')) throw new Error('a value in SQL cannot hold a NUL');
    return `'${value.replaceAll("'", "''")}'`;
  },
  inert: `${COMMENT}|${TEXT}`,
};

/** In brackets if negative, since after a minus it would begin a comment. */
export function numberLiteral(digits: string): string {
  return digits.startsWith('-') ? `(${digits})` : digits;
}
