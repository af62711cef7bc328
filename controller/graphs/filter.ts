import { z } from 'zod';
import { IDENTIFIER } from '../mesh/names.ts';
import { chunks } from '../support/collections.ts';
import { refinement } from '../support/diagnostic.ts';
import { suggest } from '../support/suggest.ts';
import { uses, type ColumnUse, type CommonConfig } from './job.ts';
import type { Term } from './sql/conditions.ts';

const OPERATORS: Record<string, string> = {
  EQ: '=',
  NE: '<>',
  GT: '>',
  GE: '>=',
  LT: '<',
  LE: '<=',
  LK: 'LIKE',
  NLK: 'NOT LIKE',
  IN: 'IS NULL',
  NN: 'IS NOT NULL',
  INN: 'IN',
  NIN: 'NOT IN',
};
const LISTS = ['INN', 'NIN'];
const COMPARISONS = Object.keys(OPERATORS).filter((operator) => !LISTS.includes(operator));
const BRACKETS = ['FOP', 'FOPOR', 'FCP'];

type Grammar = Record<string, readonly string[]>;
const IN_SQL: Grammar = { FBV: COMPARISONS, FBVOR: COMPARISONS, FBL: LISTS, FBLOR: LISTS };
const IN_URL: Grammar = {
  ...IN_SQL,
  FBD: COMPARISONS,
  FBDOR: COMPARISONS,
  FBJV: COMPARISONS,
  FBJVOR: COMPARISONS,
  FBJD: COMPARISONS,
  FBJL: LISTS,
  FBJLOR: LISTS,
};

/** Meadow skips a stanza that it does not know, and reads an unknown operator as "equals". */
function stanzaDiagnostics(
  [instruction = '', field = '', operator = '', value = '']: string[],
  grammar: Grammar,
): string[] {
  if (BRACKETS.includes(instruction)) return [];
  const operators = Object.hasOwn(grammar, instruction) ? grammar[instruction] : undefined;
  if (!operators) {
    const known = [...Object.keys(grammar), ...BRACKETS];
    return [`"${instruction}" is not one of the filter instructions ${known.join(', ')}`];
  }
  if (!field.split('.').every((part) => IDENTIFIER.test(part))) return [`"${field}" is not a column name`];
  if (field.includes('.') !== instruction.startsWith('FBJ')) {
    return [`${instruction} takes ${field.includes('.') ? 'a column' : 'a path into a JSON column'}, not "${field}"`];
  }
  if (!operators.includes(operator)) {
    return [
      `${instruction} takes the operators ${operators.join(', ')}, not "${operator}".${suggest(operator, operators)}`,
    ];
  }
  if (operator === 'IN' && !/^(0|1|null)?$/i.test(value))
    return [`IN means "is null". For a list write FBL~${field}~INN~${value}`];
  if (/%2[05]/.test(value) && !/%(?![0-9A-F]{2})/i.test(value)) {
    return [`"${value}" looks URL-encoded. Write the value as plain text: it is not decoded`];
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
        const countOf = (bracket: string): number => stanzas.filter(([first]) => first?.startsWith(bracket)).length;
        return countOf('FOP') === countOf('FCP')
          ? stanzas.flatMap((stanza) => stanzaDiagnostics(stanza, grammar))
          : ['has a bracket that is not closed'];
      }),
    );
}

export const sqlFilter = filterExpression(IN_SQL);

/** The keys of the types for which the Data Mapper reads the source through its endpoint. */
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

export function termsOf(expression: string | undefined): Term[] {
  return chunks(expression ? expression.split('~') : [], 4).map(
    ([instruction = '', field = '', code = '', value = '']) => {
      const Connector = instruction.endsWith('OR') ? 'OR' : 'AND';
      if (BRACKETS.includes(instruction)) return { Operator: instruction === 'FCP' ? ')' : '(', Connector };
      const [Column, ...path] = field.split('.');
      const Value = LISTS.includes(code) ? value.split(',') : value;
      return { Column, path, byDay: /^FBJ?D/.test(instruction), Operator: OPERATORS[code] ?? '=', Value, Connector };
    },
  );
}

export function filterAndSortColumns(config: CommonConfig): ColumnUse[] {
  const filtered = termsOf(config.FilterExpression).map(({ Column }) => Column);
  return [...uses('source', ['FilterExpression'], filtered), ...uses('source', ['SortField'], sortColumns(config))];
}
