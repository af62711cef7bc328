import { isRecord, mapValues } from '../support/collections.ts';
import type { Diagnostic, Path } from '../support/diagnostic.ts';
import { suggest } from '../support/suggest.ts';
import { isUnclearNumber } from '../support/unclear-number.ts';
import { exceededLimit } from './limits.ts';

export type Variables = ReadonlyMap<string, unknown>;

const REFERENCE = /\$\$\{|\$\{([^${}]*)(\}?)/g;
const MAX_TEXT_LENGTH = 2 ** 20;
/** In these maps a null means something. Anywhere else it is a field that was left blank, and so left out. */
const MAPS_OF_VALUES = new Set([
  ...['vars', 'Filter', 'Projection', 'Mappings', 'ElementProjection', 'ParentCarry'],
  ...['binds', 'filter', 'mapping', 'value'],
]);

export interface Substituted {
  value: unknown;
  diagnostics: Diagnostic[];
  /** The variables that it read. With none, the result is the same on every mesh. */
  used: Set<string>;
}

/** Fills in `${name}` in parsed values, so that no value can change the shape of the YAML. Null `variables` fills in none. */
export function substitute(root: unknown, variables: Variables | null, rootPath: Path): Substituted {
  const diagnostics: Diagnostic[] = [];
  const used = new Set<string>();
  const path = [...rootPath];
  const diagnostic = (message: string, lacks?: string): void =>
    void diagnostics.push({ path: [...path], message, lacks });

  function lookUp(name: string, known: Variables): unknown {
    used.add(name);
    if (known.has(name)) return known.get(name);
    diagnostic(
      `variable "${name}" is not defined.${suggest(name, known.keys()) || ' For a literal ${, write $${'}`,
      `variable/${name}`,
    );
    return '';
  }

  function fill(text: string, known: Variables): unknown {
    const alone = /^\$\{([^${}]*)\}$/.exec(text)?.[1];
    if (alone !== undefined) return lookUp(alone, known);
    let length = text.length;
    const filled = text.replace(REFERENCE, (_match, name?: string, closed?: string) => {
      if (name === undefined) return '${';
      const value = closed ? lookUp(name, known) : '';
      if (!closed) diagnostic('has a ${ that is not closed. For a literal ${, write $${');
      if (typeof value === 'object') diagnostic(`variable "${name}" is not text or a number, so it has to stand alone`);
      length += String(value).length;
      return length > MAX_TEXT_LENGTH ? '' : String(value);
    });
    if (length > MAX_TEXT_LENGTH) diagnostic('is longer than 1 MiB once its variables are written out');
    return filled;
  }

  function visit(value: unknown): unknown {
    if (typeof value === 'string') {
      if (/[\0\p{Cs}]/u.test(value)) diagnostic('holds a NUL or half of a surrogate pair, which no database stores');
      return variables && value.includes('${') ? fill(value, variables) : value;
    }
    if (Array.isArray(value)) return value.map((item, index) => within(index, item));
    if (!isRecord(value)) return value;
    const filled = mapValues(value, (inner, key) => within(key, inner));
    if (!Object.values(filled).includes(null) || keepsNulls(path)) return filled;
    return Object.fromEntries(Object.entries(filled).filter(([key, inner]) => inner !== null || isTemplate(key)));
  }

  function within(step: string | number, value: unknown): unknown {
    path.push(step);
    const visited = visit(value);
    path.pop();
    return visited;
  }

  const value = visit(root);
  const exceeded = used.size ? exceededLimit(value) : undefined;
  if (exceeded) diagnostic(exceeded);
  return { value: exceeded ? undefined : value, diagnostics, used };
}

function keepsNulls(path: Path): boolean {
  return MAPS_OF_VALUES.has(String(path.at(-1))) || isInQuery(path);
}

/** A filter of a collection has nulls at any depth, as in `{ $ne: null }`. */
function isInQuery(path: Path): boolean {
  return path.some((step, index) => step === 'filter' && /^(source|target|destination)/.test(String(path[index - 1])));
}

/** YAML reads an unquoted `{~D:Record.Title~}` as a map with this one key. */
export function isTemplate(key: string | undefined): boolean {
  return key?.startsWith('~') ?? false;
}

/** A value from the command line is a number or a boolean where it reads as one, unless it replaces text. */
export function typedLike(text: string, replaced: unknown): unknown {
  if (typeof replaced === 'string') return text;
  if (text === 'true' || text === 'false') return text === 'true';
  const isNumber = String(Number(text)) === text || (typeof replaced === 'number' && isUnclearNumber(text));
  return isNumber && Number.isFinite(Number(text)) ? Number(text) : text;
}
