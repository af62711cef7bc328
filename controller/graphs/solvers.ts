import { z } from 'zod';
import { refinement } from '../support/diagnostic.ts';
import { suggest } from '../support/suggest.ts';

/** The solver's functions that make sense on one row. GETVALUE and SETVALUE are left out: they reach beyond it. */
const FUNCTIONS = `abs addcommas arrayconcat avg ceil compare concat concatraw cos count countset countsetelements
  dateadddays dateaddhours dateaddmilliseconds dateaddminutes dateaddmonths dateaddseconds dateaddweeks dateaddyears
  datedaydifference dateformat datefromparts datehourdifference datemathadd datemilliseconddifference
  dateminutedifference datemonthdifference dateseconddifference dateweekdifference dateyeardifference entryinset euler
  exp flatten floor generateguid if isnumeric join joinraw largestinset log ltrim match max mean median min mode
  objectkeystoarray objectvaluestoarray percent pi rad randomfloat randomfloatbetween randomfloatupto randominteger
  randomintegerbetween randomintegerupto resolvehtmlentities round rtrim sin slice smallestinset sortset sqrt stdev
  stdeva stdevp stringcountsegments stringgetsegments sum tan ternary tofixed tonumber trim var vara varp when`.split(
  /\s+/,
);

const ASSIGNMENT = /^\s*([A-Za-z_]\w*)\s*\??=(?!=)(.+)$/s;
const ADDRESS = /\bRecord(?:\.\w+)+/g;
const OPERATOR = /[-+*/%^<>=!]/;
const NUMBER = String.raw`-?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?`;
/** Text that is a number, but not as the solver would write it. */
const REWRITTEN = String.raw`"(?=${NUMBER}")(?!-?(?:0|[1-9]\d{0,20})(?:\.\d*[1-9])?")`;

/** The solver hides its errors: an unknown function gives `false`, and bad syntax assigns nothing. */
export function expressionDiagnostics(expression: string): string[] {
  const code = withoutText(expression);
  const diagnostics = [...code.matchAll(/\b([A-Za-z_]\w*)\s*\(/g)]
    .map(([, name = '']) => name)
    .filter((name) => !FUNCTIONS.includes(name.toLowerCase()))
    .map((name) => `"${name}" is not a solver function that meshops allows.${suggest(name, FUNCTIONS)}`);
  if (code.includes('"') || code.split('(').length !== code.split(')').length) {
    diagnostics.push('has a quote or a bracket that is not closed');
  }
  if (/\bif\s*\(/i.test(code) && /,\s*"!=="?\s*,|,\s*"!="\s*,/.test(expression)) {
    diagnostics.push('IF reads "!=" as "==". Use "==" and swap the two results');
  }
  if (/""\s*([=!]=|[<>])|([=!]=|[<>]=?)\s*""/.test(expression.replace(/"[^"]*"/g, '""'))) {
    diagnostics.push('a comparison takes any two words for equal. Write IF(a, "===", b, then, else)');
  }
  return diagnostics;
}

export const solvers = z.array(
  z
    .string()
    .max(10_000)
    .superRefine(
      refinement((solver) => {
        const expression = ASSIGNMENT.exec(solver)?.[2];
        if (expression === undefined) return ['must have the form Column = expression'];
        if (/^\s*Record\.\w+\s*$/.test(expression)) {
          return ['a solver that only copies a column strips its leading zeros. Copy it in the projection'];
        }
        return expressionDiagnostics(expression);
      }),
    ),
);

export function solverTarget(solver: string): string {
  return ASSIGNMENT.exec(solver)?.[1] ?? '';
}

/** The addresses that an expression reads, such as `Record.Price`. */
export function solverInputs(expression: string): string[] {
  return withoutText(expression).match(ADDRESS) ?? [];
}

/** In a Solve tag, columns go by their bare names. */
export function onRecord(expression: string): string {
  return expression.replace(/"[^"]*"|(?<![\w.])([A-Za-z_][\w.]*)(?![\w.]|\s*\()/g, (found, name?: string) =>
    name ? `Record.${name}` : found,
  );
}

/**
 * What an expression would get wrong without a word: for each address that it reads, a pattern of the values. It takes
 * a word or a null for 0, calls any two words equal, and rewrites text that looks like a number, 007 as 7.
 */
export function solverHazards(expression: string): { address: string; pattern: string; isOperand: boolean }[] {
  const code = withoutText(ASSIGNMENT.exec(expression)?.[2] ?? expression);
  const decidesItself = /\?|\b(if|when|ternary|tonumber|isnumeric)\s*\(/i.test(code);
  return [...code.matchAll(ADDRESS)].map(({ 0: address, index }) => {
    const before = code.slice(0, index).trimEnd().slice(-1);
    const after = code
      .slice(index + address.length)
      .trimStart()
      .charAt(0);
    if (!OPERATOR.test(before + after)) return { address, pattern: REWRITTEN, isOperand: false };
    const notNumber = `"(?!${NUMBER}"${decidesItself ? '|"' : ''})`;
    const isDivisor = /[/%]/.test(before) && !decidesItself;
    return { address, pattern: isDivisor ? `${notNumber}|"-?[0.]+"` : notNumber, isOperand: true };
  });
}

function withoutText(expression: string): string {
  return expression.replace(/"[^"]*"/g, ' ');
}
