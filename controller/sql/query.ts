import { z } from 'zod';
import { isUnclearNumber } from '../support/unclear-number.ts';
import { DIALECTS } from './dialects.ts';
import { literal, syntaxOf, type TextWriter } from './literals.ts';

const scalar = z.union([z.string(), z.number(), z.boolean(), z.null()]);

/** A list fills `IN (:name)`. */
export const binds = z.record(
  z.string().regex(/^[A-Za-z_]\w*$/, 'a bind variable is named with letters, digits and "_"'),
  z.union([scalar, z.array(scalar).min(1).max(1000)]),
);
export type Binds = z.infer<typeof binds>;

const ENGINES = Object.keys(DIALECTS);
const BIND = /(?<![:\w]):([A-Za-z_]\w*)/g;

/** The query with its texts, quoted names and comments blanked out, and everything else where it was. With no engine, as the first reads it. */
function codeOf(query: string, engine: string): string {
  const inert = new RegExp(syntaxOf(engine || String(ENGINES[0])).inert, 'g');
  return query.replace(inert, (found) => (/^[-/#]/.test(found) ? ' ' : '~').repeat(found.length));
}

/** The names of a query's `:name` variables. */
export function bindsIn(query: string, engine = ''): string[] {
  return [...new Set(Array.from(codeOf(query, engine).matchAll(BIND), ([, name]) => String(name)))];
}

/** Those that the query has for no engine. */
export function unusedBinds(query: string, given: Binds = {}): string[] {
  const used = new Set(ENGINES.flatMap((engine) => bindsIn(query, engine)));
  return Object.keys(given).filter((name) => !used.has(name));
}

export function queryDiagnostics(query: string): string[] {
  const isSound = (engine: string): boolean => /^[\s(]*(select|with)\b[^;]*(;\s*)?$/i.test(codeOf(query, engine));
  return ENGINES.some(isSound) ? [] : ['must be one SELECT statement'];
}

export function hasFilter(query: string): boolean {
  return /\b(where|having|limit|top|fetch)\b/i.test(codeOf(query, ''));
}

/** A manifest's 1.50 is text. Other databases convert that where a number is meant; to SQLite it is above any number. */
function requireClear(name: string, values: readonly unknown[], engine: string): void {
  const text = values.find((value): value is string => typeof value === 'string' && isUnclearNumber(value));
  if (text === undefined) return;
  const remedy = `Give ${Number(text)} for a number, or write CAST(:${name} AS TEXT)`;
  throw new Error(
    `:${name} is ${text}, which ${engine} would take for text and compare wrongly with a number. ${remedy}`,
  );
}

export interface BoundQuery {
  /** With its variables filled in, and fit to stand in brackets. */
  sql: string;
  /** Where in `sql` the list of its own ORDER BY ends, if it has one. */
  orderEnd: number | undefined;
  /** Whether it limits its own rows. */
  limited: boolean;
}

export function boundQuery(query: string, engine: string, binds: Binds, text?: TextWriter): BoundQuery {
  const sql = `${withValues(query, engine, binds, text)}\n`;
  const top = topLevelOf(codeOf(sql, engine));
  const order = /\border\s+by\b[^]*?(?=\b(limit|offset|fetch|for|lock)\b|$)/i.exec(top);
  return {
    sql,
    orderEnd: order ? order.index + order[0].length : undefined,
    limited: /\b(limit|offset|top|fetch)\b/i.test(top),
  };
}

function withValues(query: string, engine: string, binds: Binds, text: TextWriter | undefined): string {
  const code = codeOf(query, engine).replace(/\s*;\s*$/, '');
  let sql = '';
  let from = 0;
  for (const { 0: whole, 1: name = '', index } of code.matchAll(BIND)) {
    const value = Object.hasOwn(binds, name) ? binds[name] : undefined;
    if (value === undefined) throw new Error(`the bind variable :${name} has no value`);
    const values = [value].flat();
    const isCast = /\bcast\s*\(\s*$/i.test(code.slice(from, index));
    if (syntaxOf(engine).keepsTextAsText && !isCast) requireClear(name, values, engine);
    sql += `${query.slice(from, index)} ${values.map((one) => literal(engine, one, text)).join(', ')} `;
    from = index + whole.length;
  }
  return sql + query.slice(from, code.length);
}

/** With all that is in brackets, and every name after a dot, blanked out. */
function topLevelOf(code: string): string {
  let depth = 0;
  return code.replace(/[()]|\.\w+|[^().]+/g, (part) => {
    depth += Number(part === '(') - Number(part === ')');
    return depth || part.startsWith('.') ? '~'.repeat(part.length) : part;
  });
}
