import { DIALECTS } from './dialects.ts';
import { numberLiteral, STANDARD, type Syntax } from './syntax.ts';

export type Scalar = string | number | boolean | null;

/** Puts text into a statement: as a literal, or as a parameter that is bound to it. */
export type TextWriter = (value: string) => string;

/** Standard SQL, while the type of a connection is not known. */
export function syntaxOf(engine: string): Syntax {
  return DIALECTS[engine]?.syntax ?? STANDARD;
}

export function quote(engine: string, identifier: string): string {
  return syntaxOf(engine).quote(identifier);
}

export function literal(engine: string, value: Scalar, text: TextWriter = syntaxOf(engine).text): string {
  if (value === null) return 'NULL';
  if (typeof value === 'boolean') return String(syntaxOf(engine).hasBooleans ? value : Number(value));
  return typeof value === 'number' ? numberLiteral(String(value)) : text(value);
}
