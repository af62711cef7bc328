import { z } from 'zod';
import { refinement } from '../support/flaw.ts';
import { chunks } from '../support/collections.ts';
import { suggest } from '../support/suggest.ts';
import { IDENTIFIER, uses, type ColumnUse, type CommonConfig } from './job.ts';

const COMPARISONS = ['EQ', 'NE', 'GT', 'GE', 'LT', 'LE', 'LK', 'NLK', 'IN', 'NN'];
const LISTS = ['INN', 'NIN'];
const BRACKETS = ['FOP', 'FOPOR', 'FCP'];

type Grammar = Record<string, readonly string[]>;
const IN_SQL: Grammar = { FBV: COMPARISONS, FBVOR: COMPARISONS, FBL: LISTS, FBLOR: LISTS };
const IN_URL: Grammar = {
  ...IN_SQL,
  ...{ FBD: COMPARISONS, FBDOR: COMPARISONS, FBJV: COMPARISONS, FBJVOR: COMPARISONS, FBJD: COMPARISONS },
  ...{ FBJL: LISTS, FBJLOR: LISTS },
};

/** Meadow skips a stanza that it does not know, and reads an unknown operator as "equals". */
function stanzaFlaws([instruction = '', field = '', operator = '', value = '']: string[], grammar: Grammar): string[] {
  if (BRACKETS.includes(instruction)) return [];
  const operators = Object.hasOwn(grammar, instruction) ? grammar[instruction] : undefined;
  if (!operators) {
    const known = [...Object.keys(grammar), ...BRACKETS];
    return [`"${instruction}" is not one of the filter instructions ${known.join(', ')}`];
  }
  if (!field.split('.').every((part) => IDENTIFIER.test(part))) return [`"${field}" is not a column name`];
  if (!operators.includes(operator)) {
    return [
      `${instruction} takes the operators ${operators.join(', ')}, not "${operator}".${suggest(operator, operators)}`,
    ];
  }
  if (operator === 'IN' && !/^(0|1|null)?$/i.test(value))
    return [`IN means "is null". For a list write FBL~${field}~INN~${value}`];
  if (/%2[05]/.test(value) && !/%(?![0-9A-F]{2})/i.test(value)) {
    return [`"${value}" looks URL-encoded. Write the value as plain text: meshops encodes it`];
  }
  return [];
}

function filterExpression(grammar: Grammar): z.ZodString {
  return z
    .string()
    .max(4000)
    .superRefine(
      refinement((expression) => {
        if (expression === '') return [];
        const parts = expression.split('~');
        if (parts.length % 4 !== 0)
          return ['must be groups of INSTRUCTION~Column~OPERATOR~value. A value cannot hold ~'];
        if (expression.includes('{~')) return ['cannot hold {~, which the hub reads as a template'];
        const stanzas = chunks(parts, 4);
        const [opened, closed] = ['FOP', 'FCP'].map(
          (kind) => stanzas.filter(([first]) => first?.startsWith(kind)).length,
        );
        return opened === closed
          ? stanzas.flatMap((stanza) => stanzaFlaws(stanza, grammar))
          : ['has a bracket that is not closed'];
      }),
    );
}

export const sqlFilter = filterExpression(IN_SQL);

/** The keys of the types that read their source through its endpoint. */
export const endpointKeys = {
  FilterExpression: filterExpression(IN_URL).optional(),
  SortField: z
    .string()
    .regex(/^\s*\w+(\s*,\s*\w+)*\s*$/, 'must be column names, separated by commas')
    .optional(),
};

export function sortColumns({ SortField }: CommonConfig): string[] {
  return SortField?.split(',').map((column) => column.trim()) ?? [];
}

export function filterAndSortColumns(config: CommonConfig): ColumnUse[] {
  const filtered = chunks(config.FilterExpression ? config.FilterExpression.split('~') : [], 4)
    .filter(([instruction = '']) => !BRACKETS.includes(instruction))
    .map(([, field]) => field?.split('.')[0]);
  return [...uses('source', ['FilterExpression'], filtered), ...uses('source', ['SortField'], sortColumns(config))];
}

/** The Data Mapper puts a filter into a URL as it is given. */
export function encodeFilter(expression: string | undefined): string | undefined {
  if (!expression) return undefined;
  // Meadow adds "AND Deleted = 0" with no brackets, so a bare OR would let deleted rows in.
  const hasOr = chunks(expression.split('~'), 4).some(([instruction]) => instruction?.endsWith('OR'));
  return encodeURIComponent(hasOr ? `FOP~0~(~0~${expression}~FCP~0~)~0` : expression);
}
