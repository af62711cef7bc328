import { literal } from '../sql/literals.ts';
import { isNumeric, isStructured, isWhole } from '../sql/storage.ts';
import { textOf, type Task } from './flow.ts';
import { isKey, type JobTable } from './job.ts';
import { anyColumn } from './type-mismatches.ts';
import { solverHazards, solverInputs } from './solvers.ts';
import { engineOf, storageIn } from './sql/engines.ts';
import type { Select } from './sql/select.ts';
import { columnValue, exact, forGuid } from './sql/values.ts';
import type { Steps } from './steps.ts';
import { find } from './tasks.ts';
import {
  columnsIn,
  expressionsIn,
  hasOnlyDataTags,
  literalOf,
  literalsAround,
  readsIn,
  soleColumn,
  token,
  WHOLE_ROW,
  withColumnAs,
} from './templates.ts';

/** Within JSON that is itself in a JSON string, a number that a float does not hold. */
const SPACE = String.raw`(?: |\\[nrt])*`;
const LONG_NUMBER = String.raw`([[:,])${SPACE}-?(?:9\d{15}|\d{17,}|[0.]*[1-9](?:\.?\d){16}[\d.]*[1-9]0*)${SPACE}[,\]}]`;

/** Templates and solvers for the Data Mapper to render: selects what they read, and refuses what they would get wrong. */
export class Rendering {
  readonly #select: Select;
  /** Columns that an action adds to each row, and that are not to be selected. */
  readonly #added: ReadonlySet<string>;
  readonly #expressions: string[] = [];
  readonly #parsed = new Set<string>();
  #canThrow = false;

  constructor(select: Select, added: ReadonlySet<string> = new Set()) {
    this.#select = select;
    this.#added = added;
  }

  /** Gives the template as it is to be rendered. */
  template(text: string): string {
    for (const { column, goesInside } of readsIn(text)) this.column(column, goesInside);
    this.#expressions.push(...expressionsIn(text));
    this.#canThrow ||= !hasOnlyDataTags(text);
    return text.replace(WHOLE_ROW, () => token(this.#wholeRow()));
  }

  guid(text: string): string {
    const { table, engine } = this.#select;
    let guid = this.template(text);
    for (const column of columnsIn(text).filter((name) => !this.#added.has(name))) {
      const value = columnValue(table, column);
      const sql = forGuid(engine, value);
      if (sql !== exact(engine, value)) guid = withColumnAs(guid, column, this.#select.add(sql, value.kind));
    }
    return guid;
  }

  solver(text: string): void {
    for (const address of solverInputs(text)) this.template(`{~D:${address}~}`);
    this.#expressions.push(text);
    this.#canThrow = true;
  }

  /** Selects a column under its own name. The driver parses an array, and JSON that is to be looked into. */
  column(name: string, goesInside = false): void {
    if (this.#added.has(name) || this.#parsed.has(name)) return;
    const { table, engine } = this.#select;
    const value = columnValue(table, name);
    const isParsed = value.kind === 'array' || (goesInside && isStructured(value.kind));
    this.#select.addAs(name, isParsed ? value.raw : exact(engine, value), value.kind);
    if (isParsed) this.#parsed.add(name);
  }

  /** Selects, as text, the JSON that the driver parses. Gives the names. */
  parsedJson(): string[] {
    const { table, engine } = this.#select;
    const values = [...this.#parsed].map((name) => columnValue(table, name)).filter(({ kind }) => kind === 'json');
    return values.map((value) => this.#select.add(exact(engine, value), value.kind));
  }

  /** Further columns to render, in which `refuseFaults` sees what the solvers were given. */
  probes(): Record<string, string> {
    return Object.fromEntries(this.#hazards().map(({ probe, address }) => [probe, `{~D:${address}~}`]));
  }

  refuseFaults(steps: Steps, rendered: Task): void {
    // A row whose template or solver throws is dropped without a word. Plain `{~D:…~}` tags never throw.
    if (this.#canThrow) steps.refuse(`${textOf(rendered('Errors[0].Index'), '-1')} >= 0`, 'rows-could-not-be-rendered');
    const rules = this.#hazards().map(({ probe, pattern }) => [probe, [pattern]] as const);
    if (!rules.length) return;
    const misread = find(steps.flow, 'misread', rendered('Result'), anyColumn(rules));
    steps.refuse(`'${textOf(misread)}' <> ''`, 'solver-would-misread');
  }

  #hazards(): { probe: string; address: string; pattern: string }[] {
    const isNumber = (address: string): boolean =>
      isNumeric(storageIn(this.#select.table, address.replace('Record.', '')).kind);
    return this.#expressions
      .flatMap(solverHazards)
      .filter(({ address, isOperand }) => isOperand || !isNumber(address))
      .map((hazard, index) => ({ ...hazard, probe: `_mInput${index}` }));
  }

  /** The row as the Data Mapper gets it has columns of meshops's own, so the database writes this JSON. */
  #wholeRow(): string {
    const { table, engine } = this.#select;
    const members = (table.columns ?? []).map(({ name }) => {
      const value = columnValue(table, name);
      const sql = isStructured(value.kind) || isNumeric(value.kind) ? value.sql : exact(engine, value);
      return [literal(table.engine, name), sql] as const;
    });
    return this.#select.add(engine.jsonObject(members), 'json');
  }
}

/** `columns` hold JSON text that is going to be parsed. */
export function refuseLongNumbers(steps: Steps, read: Task, columns: readonly string[]): void {
  if (!columns.length) return;
  const json = steps.transform('json', 'aggregaterecords', read('Rows'), { GroupBy: columns });
  const found = find(steps.flow, 'long-number', json('Result'), LONG_NUMBER);
  steps.refuse(`'${textOf(found)}' <> ''`, 'json-number-is-too-long');
}

/** SQL for a column, if it is its table's key and an integer. */
export function integerKey(table: JobTable, column: string | undefined, alias = 's'): string | undefined {
  if (column === undefined || !isKey(table, column)) return undefined;
  const { raw, kind } = columnValue(table, column, alias);
  return isWhole(kind) ? raw : undefined;
}

/** SQL that gives what the Data Mapper would render, for a template that is plain text around an integer key. */
export function guidSql(table: JobTable, template: string): string | undefined {
  const engine = engineOf(table);
  const column = soleColumn(template);
  const key = integerKey(table, column);
  // Other characters may not survive a connection's character set.
  const isPlain = /^[\w .:-]*$/.test(literalOf(template));
  if (column === undefined || key === undefined || !isPlain || engine.hasUntypedColumns) return undefined;
  // A driver drops the zeros of ZEROFILL where it makes a number, and so does arithmetic.
  const digits = engine.exact[storageIn(table, column).kind]?.(key) ?? engine.text(`(${key} - 0)`);
  const [before, after] = literalsAround(template).map((text) => text && literal(table.engine, text));
  return [before, digits, after].filter((part): part is string => Boolean(part)).reduce(engine.concat);
}
