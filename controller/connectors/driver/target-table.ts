import type { Cell } from '../../rows/convert.ts';
import { concatenated, mapBatches } from '../../rows/lines.ts';
import type { CatalogTable } from '../../sql/catalog-rows.ts';
import type { Column } from '../../sql/columns.ts';
import { fullName } from '../../sql/describe.ts';
import type { Selected } from '../../sql/dialect.ts';
import { dialectOf } from '../../sql/dialects.ts';
import type { Reading, TableTraits } from '../../sql/driver.ts';
import { fromWhere, inKeyOrder, selectedFrom, tableRelation, uniqueKeysOf } from '../../sql/relation.ts';
import { isDeletedFlag } from '../../sql/soft-delete.ts';
import { equalities, type Condition } from '../../sql/where.ts';
import { chunks, uniqueBy } from '../../support/collections.ts';
import type { ConnectorRun } from '../connector.ts';
import type { NewTable } from '../databeacon/new-table.ts';
import { sharesTwinCodes, showingLookalikes } from '../lookalikes.ts';
import { conditionsFor } from '../sql-source.ts';
import type { SummedLines } from '../summing.ts';
import type { TableTargetSpec } from '../table-specs.ts';
import type { Cells, NewColumn, TargetField } from '../target.ts';
import { isFullyChecked, takesAsItIs } from './as-it-is.ts';
import { additionTo, type TableAddition } from './creating.ts';
import type { DriverDesign } from './design.ts';
import { meadowStamps, WritableColumns } from './encoding.ts';
import { VALID_FROM, VALID_TO } from './history.ts';
import { Layout } from './layout.ts';
import { ReadBack } from './read-back.ts';
import { parametersFor } from './reader.ts';
import type { Session } from './session.ts';
import { summedLines } from './summed-lines.ts';
import type { Transaction } from './transaction.ts';

const VALUES_IN_A_LIST = 5000;

export interface PlannedTable {
  run: ConnectorRun;
  spec: TableTargetSpec;
  transaction: Transaction;
  design: DriverDesign;
  /** Both are absent until `create` has made it. */
  existing: CatalogTable | undefined;
  traits: TableTraits | undefined;
  fields: readonly TargetField[];
  added: readonly NewColumn[];
  /** Whether the rows are the versions that hold now, and a change closes one and adds another. */
  keepsHistory: boolean;
}

/** A Mapping's rows in a table: which they are, what is read of them, and how each is found again. */
export class TargetTable {
  readonly planned: PlannedTable;
  readonly name: string;
  readonly columns: WritableColumns;
  readonly layout: Layout;
  readonly stamps: ReturnType<typeof meadowStamps>;
  /** Whether a delete only sets the column `Deleted`. Where a field fills that, it is data. */
  readonly deletesSoftly: boolean;
  /** Whether each field is a column that is written, with no transformer in between. */
  readonly holdsJustTheFields: boolean;
  /** Whether a line has only the fields, and its key finds its row. */
  readonly isAddressedByKey: boolean;
  /** Whether rows are found by their place or their contents, for want of a key. */
  readonly hasNoKey: boolean;
  /** Those of a line that `BulkTarget.encode` gives. */
  readonly insertColumns: readonly Column[];
  /** Whether a column could store a value as another, and say nothing. */
  readonly hasUncheckedColumn: boolean;
  readonly additions: NewTable;
  readonly #session: Session;
  readonly #fixed: readonly string[];
  readonly #order: readonly Column[];
  #table: CatalogTable | undefined;
  #readBack: ReadBack | undefined;
  /** The Mapping's rows are read in one part for each of these lists of further conditions. */
  #parts: readonly Condition[][] = [[]];

  constructor(planned: PlannedTable) {
    const { run, spec, design, existing, fields } = planned;
    const { session } = planned.transaction;
    const { engine } = session.connection;
    this.planned = planned;
    this.name = fullName(spec);
    this.additions = design.additions(planned.added);
    this.#session = session;
    this.#table = existing;
    this.#fixed = equalities(spec.where).map(({ column }) => column);

    const uniqueKeys = existing ? uniqueKeysOf(existing) : [];
    const columns = design.columnsWith(planned.added);
    const isColumn = (name: string): boolean => columns.some((column) => column.name === name);
    const key = fields.flatMap((field) => (field.key && isColumn(field.target) ? [field.target] : []));
    const byKey = uniqueKeys.find(
      (unique) =>
        key.length > 0 &&
        this.#isCovered(
          unique.map(({ name }) => name),
          key,
        ),
    );
    const address = byKey ?? uniqueKeys[0];
    const isAddress = ({ name }: Column): boolean => address?.some((one) => one.name === name) ?? false;
    const all = columns.map((column) =>
      showingLookalikes(design.asFilled(column, fields), engine, fields, isAddress(column)),
    );
    this.columns = new WritableColumns(this.name, all, engine, session.driver);
    const own = fields.filter(({ target }) => this.columns.has(target));
    const isFilled = (name: string): boolean =>
      this.#fixed.includes(name) || own.some(({ target, readOnly }) => target === name && !readOnly);
    this.deletesSoftly = all.some(isDeletedFlag) && !isFilled('Deleted') && !planned.keepsHistory && !spec.copyOf;
    const isStamped = (column: Column): boolean =>
      isDeletedFlag(column) || (design.fills(column) && !column.autoIncrement);
    const stamps = meadowStamps(
      spec.table,
      (name) => !isFilled(name) && all.some((one) => one.name === name && isStamped(one)),
    );

    const now = (name: string): Cells => ({ [name]: this.columns.cellFor(name, planned.transaction.startedAt) });
    const [opening, closing] = planned.keepsHistory ? [now(VALID_FROM), now(VALID_TO)] : [];
    this.stamps = closing
      ? { ...stamps, insert: () => ({ ...stamps.insert(), ...opening }), delete: () => closing }
      : stamps;

    const { destinationTransformers, insertionTransformers, deletionTransformers } = run.spec;
    const hasTransformers = [destinationTransformers, insertionTransformers, deletionTransformers].some(
      ({ length }) => length,
    );
    const names = [...own.map(({ target }) => target), ...(this.deletesSoftly ? ['Deleted'] : [])];
    const wanted = [...new Set([...names, ...(hasTransformers ? this.columns.names : [])])];
    const selected = (column: Column): Selected => selectedFrom(engine, this.columns.named(column.name).column);
    const rowAddress = address?.map(selected) ?? (existing ? session.driver.rowAddress(existing.columns) : []);
    this.#order = address ?? [];
    this.hasNoKey = !address;
    this.layout = new Layout(
      engine,
      wanted.map((name) => selected(this.columns.named(name).column)),
      rowAddress,
      key,
    );

    this.holdsJustTheFields = !hasTransformers && fields.every(({ readOnly }) => !readOnly);
    this.isAddressedByKey = byKey !== undefined && this.layout.values.length === fields.length;
    const inserted = [...own.map(({ target }) => target), ...this.#fixed, ...Object.keys(this.stamps.insert())];
    this.insertColumns = uniqueBy(inserted, String).map((name) => this.columns.named(name).column);
    // Such a column is taken to be like the source's, and would change a value that is not, where another refuses it.
    const isLaxCopy = ({ declared }: TargetField): boolean =>
      existing !== undefined && declared?.engine === engine && dialectOf(engine).writing.holdsAnything === true;
    this.hasUncheckedColumn =
      own.some(isLaxCopy) ||
      own.some(
        (field) =>
          !isFullyChecked(this.columns.named(field.target).column) && (hasTransformers || !this.takesAsItIs(field)),
      );
  }

  /** Present where the table is to be read again before the commit. Ask only once all of the run's tables are described. */
  get readBack(): ReadBack | undefined {
    const { run, transaction } = this.planned;
    if (!run.options.show && (transaction.mayHaveSideEffects || this.hasUncheckedColumn))
      this.#readBack ??= new ReadBack(run);
    return this.#readBack;
  }

  isUnique(names: readonly string[]): boolean {
    const { existing } = this.planned;
    return existing?.facts.indexes.some(({ unique, columns }) => unique && this.#isCovered(columns, names)) ?? false;
  }

  takesAsItIs(field: TargetField): boolean {
    const { target, declared } = field;
    const to = { column: this.columns.named(target).column, engine: this.#session.connection.engine };
    return declared !== undefined && takesAsItIs(to, declared) && !sharesTwinCodes(field, to.column, to.engine);
  }

  isMarked(flag: Cell): boolean {
    const value = Number(flag);
    if (value === 0 || value === 1 || this.planned.design.auditColumns.length) return value !== 0;
    throw new Error(`${this.name}.Deleted holds ${value}, and is taken for a mark of 0 or 1, as no field fills it`);
  }

  async isEmpty(): Promise<boolean> {
    const reading = this.#reading([], []);
    if (!reading) return true;
    const known = reading.table && this.planned.transaction.isEmpty(reading.table);
    if (known || (known === false && !this.#conditions().length)) return known;
    return (
      (await this.#session.query(`SELECT 1 AS found FROM ${reading.rest} LIMIT 1`, reading.parameters)).length === 0
    );
  }

  /** The rows before any write. */
  firstRead(): AsyncGenerator<string[]> {
    const { readBack } = this;
    return mapBatches(this.lines(), (lines) => {
      if (readBack) for (const line of lines) readBack.before.push(line);
      return lines;
    });
  }

  lines(): AsyncGenerator<string[]> {
    const readings = this.#parts.flatMap((part) => this.#reading(this.#order, part) ?? []);
    return concatenated(readings.map((reading) => this.#session.lines(reading)));
  }

  /** In the place of `firstRead`, where that is the whole table and is not kept for a read-back. */
  summedLines(): SummedLines | undefined {
    const isWhole = !this.#conditions().length && this.#parts[0]?.length === 0;
    if (!this.#table || !isWhole || this.readBack) return undefined;
    return summedLines(
      this.#session,
      this.#table,
      this.layout.values.map(({ column }) => column.name),
    );
  }

  /** The column with the most values is split into lists, so that no row is in two parts. */
  narrowTo(values: ReadonlyMap<string, ReadonlySet<string>>): void {
    const [[column, most] = ['', []], ...others] = [...values].sort(([, a], [, b]) => b.size - a.size);
    const also = others
      .filter(([, { size }]) => size <= VALUES_IN_A_LIST)
      .map(([name, some]): Condition => ({ column: name, op: 'in', value: [...some] }));
    this.#parts = chunks([...most], VALUES_IN_A_LIST).map((value) => [{ column, op: 'in', value }, ...also]);
  }

  /** What `create` adds. From now on the table is taken to have it, so the statements must be run next. */
  async create(): Promise<TableAddition> {
    const addition = await additionTo(this.#session, this.planned.spec, this.#table, this.additions);
    this.#table = addition.table;
    return addition;
  }

  #isCovered(columns: readonly string[], names: readonly string[]): boolean {
    return columns.every((name) => names.includes(name) || this.#fixed.includes(name));
  }

  /** What tells the Mapping's rows from the table's others. */
  #conditions(): Condition[] {
    const current: Condition[] = this.planned.keepsHistory ? [{ column: VALID_TO, op: 'is null' }] : [];
    return [...(this.planned.spec.where ?? []), ...current];
  }

  /** Undefined where there can be no rows. No row has a value in a column that is still to be added. */
  #reading(order: readonly Column[], part: readonly Condition[]): Reading | undefined {
    const table = this.#table;
    const where = [...this.#conditions(), ...part];
    const isToCome = (name: string): boolean =>
      this.columns.has(name) && !table?.columns.some((one) => one.name === name);
    if (!table || where.some(({ column, op }) => isToCome(column) && op !== 'is null')) return undefined;
    const { driver, connection } = this.#session;
    const { engine } = connection;
    const { values: parameters, text } = parametersFor(driver);
    const conditions = conditionsFor(
      engine,
      table.columns,
      where.filter(({ column }) => !isToCome(column)),
      text,
    );
    const values = this.layout.values.map((value): Selected => (isToCome(value.column.name) ? NOTHING : value));
    const rest = inKeyOrder(engine, fromWhere(tableRelation(engine, table), conditions), order);
    return { values, rest, parameters, isComputed: false, table: table.facts };
  }
}

const NOTHING: Selected = { sql: 'NULL', column: { name: '', type: 'text', native: 'text' } };
