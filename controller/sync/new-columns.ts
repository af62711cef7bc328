import { cellIn, fitCheck, rulesOf } from '../connectors/column-values.ts';
import { FLOAT_DIGITS } from '../connectors/databeacon/new-table.ts';
import type { Source } from '../connectors/source.ts';
import type { TableDesign } from '../connectors/table-design.ts';
import type { NewColumn, TypedField } from '../connectors/target.ts';
import { convert, digitsOf, isNumeric, type FieldType } from '../rows/convert.ts';
import { isMoment } from '../rows/dates.ts';
import { pipeline } from '../rows/transformers/index.ts';
import { BadValue, Decimal, isNumber, textOf, type Row, type Value } from '../rows/value.ts';
import { dialectOf } from '../sql/dialects.ts';
import type { ColumnDesign } from '../sql/native-types.ts';
import { columnsRead, type SourcedField } from './field-values.ts';
import type { SyncRun } from './run.ts';
import { followsDataBridge } from './spec/naming.ts';

const MAX_PRECISION = 38;
const USUAL_SCALE = 10;
const MAX_SCALE = 30;
const INTEGER_DIGITS = 9;
const BIGINT_DIGITS = 19;
const DATABRIDGE_LENGTH = 255;
const FINER_THAN_MICROSECONDS = /[.,]\d{6}0*[1-9]/;

/** Takes a field's values one by one, and then says how to store them. */
interface Chooser {
  /** Absent where the values do not matter. */
  see?: (value: NonNullable<Value>) => void;
  storage(): ColumnDesign;
}

/** What a new column is chosen from. */
interface Choice {
  spec: SyncRun['spec'];
  source: Source;
  design: TableDesign;
  fields: readonly SourcedField[];
}

/** A column for each field that has none: by its own type, else by that of the source's column, else by all of the data. */
export async function newColumns(
  run: SyncRun,
  source: Source,
  fields: readonly SourcedField[],
  design: TableDesign,
): Promise<NewColumn[]> {
  const existing = new Set(design.shape.existing?.columns.map(({ name }) => name));
  const choosers = fields
    .filter(({ target }) => !existing.has(target))
    .map((field) => ({ field, ...chooserFor(field, { spec: run.spec, source, design, fields }) }));
  await watchValues(run, source, choosers);
  return choosers.map((chooser) => ({ field: chooser.field, storage: chooser.storage() }));
}

export interface Watcher extends Pick<Chooser, 'see'> {
  field: SourcedField;
}

/** Shows each watcher all the values of its field. The source is read only if one wants them. */
export async function watchValues(run: SyncRun, source: Source, watchers: readonly Watcher[]): Promise<void> {
  const watching = watchers.filter(({ see }) => see);
  const transform = pipeline(run.spec.sourceTransformers, 'sourceTransformers');
  const show = (row: Row): void => {
    for (const { field, see } of watching) {
      skippingBadValue(() => {
        const value = field.valueIn(row);
        if (value !== null) see?.(value);
      });
    }
  };
  const watched = watching.map(({ field }) => field);
  for await (const page of watched.length ? source.pages(columnsRead(run, watched, source)) : []) {
    run.progress('looking at the data for the types of new columns');
    for (const { row } of page) skippingBadValue(() => transform(row).forEach(show));
  }
}

/** The comparison meets the value again, and rejects its row. */
function skippingBadValue(work: () => void): void {
  try {
    work();
  } catch (error) {
    if (!(error instanceof BadValue)) throw error;
  }
}

function chooserFor(field: SourcedField, choice: Choice): Chooser {
  const { design, fields } = choice;
  const { type, declared, precision, scale } = field;
  const byDeclaration = declared && design.storageForDeclared({ ...field, declared }, fields);
  if (type === 'decimal' && (precision ?? scale) === undefined && byDeclaration?.storage.type === 'decimal')
    return { storage: () => byDeclaration.storage };
  if (type && (type !== 'decimal' || precision !== undefined))
    return { storage: () => design.storageFor({ ...field, type }, fields) };
  if (type || !byDeclaration) return byData(field, choice);
  if (byDeclaration.holdsAll) return { storage: () => byDeclaration.storage };
  return unlessUnfit(byDeclaration.storage, design.storageFor({ ...field, type: 'text' }, fields), design);
}

/** A few values, such as NaN, are worth a column of text only where they occur. */
function unlessUnfit(usual: ColumnDesign, otherwise: ColumnDesign, design: TableDesign): Chooser {
  const { engine } = design.shape;
  const column = design.asCreated(usual);
  const rules = rulesOf(column, engine);
  const requireFit = fitCheck(column, engine);
  let fits = true;
  return {
    see(value) {
      try {
        if (fits) requireFit(cellIn(rules, value));
      } catch (error) {
        if (!(error instanceof BadValue)) throw error;
        fits = false;
      }
    },
    storage: () => (fits ? usual : otherwise),
  };
}

interface Seen {
  types: Set<FieldType>;
  /** The most digits before and after a point, and the most characters. */
  whole: number;
  scale: number;
  length: number;
}

function byData(field: SourcedField, { spec, source, design, fields }: Choice): Chooser {
  const seen: Seen = { types: new Set(), whole: 0, scale: 0, length: 0 };
  // Anything but a file has numbers of its own, so its text is meant as text.
  const textMayBeNumber = source.editedFile !== undefined;
  return {
    see(given) {
      const value = typeof given === 'string' ? numberOrText(given, field) : given;
      const type = field.type ?? typeOf(value, textMayBeNumber);
      seen.types.add(type);
      seen.length = Math.max(seen.length, textOf(given).length);
      if (!isNumeric(type)) return;
      const { whole, scale } = digitsOf(convert(value, 'decimal') ?? '0');
      seen.whole = Math.max(seen.whole, whole);
      seen.scale = Math.max(seen.scale, scale);
    },
    storage() {
      const typed = withType(field, seen, design.shape.engine);
      const isShort = followsDataBridge(spec) && typed.type === 'text' && seen.length <= DATABRIDGE_LENGTH;
      return design.storageFor(isShort ? { length: DATABRIDGE_LENGTH, ...typed } : typed, fields);
    },
  };
}

/** Text that could mean two numbers makes a column of numbers, so that the comparison names the doubt. */
function numberOrText(text: string, { readNumber }: SourcedField): string {
  try {
    return readNumber?.(text) ?? text;
  } catch (error) {
    if (error instanceof BadValue) return '0.0';
    throw error;
  }
}

/** Text is a number only if it would read the same afterwards, which 007 and +1 would not. */
function typeOf(value: NonNullable<Value>, textMayBeNumber: boolean): FieldType {
  if (typeof value === 'boolean') return 'boolean';
  if (typeof value === 'bigint' && BigInt.asIntN(64, value) !== value) return 'decimal';
  if (isNumber(value)) return value instanceof Decimal ? (/\d/.test(value.text) ? 'decimal' : 'text') : 'integer';
  if (typeof value !== 'string') return 'json';
  if (textMayBeNumber && /^(0|-?[1-9]\d*)$/.test(value)) return 'integer';
  if (textMayBeNumber && /^-?(0|[1-9]\d*)\.\d+$/.test(value)) return 'decimal';
  return isMoment(value) && !FINER_THAN_MICROSECONDS.test(value) ? (value.length > 10 ? 'datetime' : 'date') : 'text';
}

function commonType(types: ReadonlySet<FieldType>): FieldType {
  const all = [...types].sort().join();
  if (all === 'decimal,integer') return 'decimal';
  if (all === 'date,datetime') return 'datetime';
  return types.size === 1 ? (all as FieldType) : 'text';
}

function withType(field: SourcedField, { types, whole, scale }: Seen, engine: string): TypedField {
  let type = field.type ?? commonType(types);
  if (type === 'integer' && whole > INTEGER_DIGITS) type = whole > BIGINT_DIGITS ? 'text' : 'bigint';
  const { numbersAreFloats } = dialectOf(engine).writing;
  if (type === 'bigint' && numbersAreFloats && whole <= FLOAT_DIGITS) type = 'integer';
  if (type !== 'decimal') return { ...field, type };
  if (numbersAreFloats) return { ...field, type: whole + scale > FLOAT_DIGITS ? 'text' : type };
  const places = field.scale ?? Math.max(scale, Math.min(USUAL_SCALE, MAX_PRECISION - whole));
  return { ...field, type: whole + places > MAX_PRECISION || places > MAX_SCALE ? 'text' : type, scale: places };
}
