import { z } from 'zod';
import { refinement } from '../support/flaw.ts';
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

/** The solver hides its errors: an unknown function gives `false`, and bad syntax assigns nothing. */
export function expressionFlaws(expression: string): string[] {
  const code = withoutText(expression);
  const flaws = [...code.matchAll(/\b([A-Za-z_]\w*)\s*\(/g)]
    .map(([, name = '']) => name)
    .filter((name) => !FUNCTIONS.includes(name.toLowerCase()))
    .map((name) => `"${name}" is not a solver function that meshops allows.${suggest(name, FUNCTIONS)}`);
  if (code.includes('"') || code.split('(').length !== code.split(')').length) {
    flaws.push('has a quote or a bracket that is not closed');
  }
  if (/\bif\s*\(/i.test(code) && /,\s*"!=="?\s*,|,\s*"!="\s*,/.test(expression)) {
    flaws.push('IF reads "!=" as "==". Use "==" and swap the two results');
  }
  return flaws;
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
        return expressionFlaws(expression);
      }),
    ),
);

export function solverTarget(solver: string): string {
  return ASSIGNMENT.exec(solver)?.[1] ?? '';
}

export function solverInputs(solver: string): string[] {
  return [...withoutText(solver).matchAll(/\bRecord\.(\w+)/g)].map(([, column = '']) => column);
}

function withoutText(expression: string): string {
  return expression.replace(/"[^"]*"/g, ' ');
}
