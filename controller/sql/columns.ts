import { z } from 'zod';

export const COLUMN_TYPES = ['string', 'text', 'integer', 'bigint', 'decimal', 'boolean', 'datetime', 'json'] as const;
export type ColumnType = (typeof COLUMN_TYPES)[number];

export interface Column {
  name: string;
  type: ColumnType;
  /** Characters for a string; `precision,scale` for a decimal. */
  size?: number | string;
  nullable?: boolean;
  primaryKey?: boolean;
  /** Meadow's name for the part that an id, GUID or audit column plays. */
  role?: string;

  // The rest is known only of a live column.

  /** The database's own name for the type, in lower case; and the type in full, as in a CREATE TABLE. */
  native?: string;
  declared?: string;
  precision?: number;
  scale?: number;
  /** The digits that it keeps of a second's fraction. */
  fraction?: number;
  unsigned?: boolean;
  /** The most bytes of text that it holds. */
  bytes?: number;
  collation?: string;
  /** Where `collation` does not tell: whether it may take different texts as equal. */
  hasLooseCollation?: boolean;
  /** The session's time zone, where the column is written in that. */
  zone?: string;
  /** What stands for the point in a value that is written to it, where that depends on the session. */
  decimalMark?: string;
  autoIncrement?: boolean;
  /** Whether an update that leaves it out changes it. */
  changesOnUpdate?: boolean;
  /** Whether the database computes it from other columns. */
  computed?: boolean;
  /** The expression that does so, where the catalog tells. */
  computedBy?: string;
  /** In the database's own SQL. */
  defaultSql?: string;
  /** In SQLite, the type that it was declared with, where that does not describe its values. Empty where it has none. */
  nominal?: string;
  /** In SQLite, where its values are of several types: the one that needs most care. `digits` is text like a number. */
  mixes?: 'numbers' | 'digits' | 'bytes';
  /** Set by a run, which then reads these apart from the values that they look like. See `lookalikes.ts`. */
  lookalikes?: 'marked' | 'refused' | undefined;
}

export function idColumnOf(columns: readonly Column[]): Column | undefined {
  const [id, another] = columns.filter(({ primaryKey }) => primaryKey);
  return another ? undefined : id;
}

export function isBinary({ native = '' }: Column): boolean {
  return /blob|binary$|^image|^bytea|raw$/.test(native);
}

export function isZoned({ native = '' }: Column): boolean {
  return /^timestamp.* with (local )?time zone|^datetimeoffset/.test(native);
}

/** The columns that every Meadow table has. */
export function meadowColumns(table: string, guidSize = 255): Column[] {
  return [
    { name: `ID${table}`, type: 'integer', role: 'AutoIdentity', primaryKey: true },
    { name: `GUID${table}`, type: 'string', role: 'AutoGUID', size: guidSize },
    { name: 'CreateDate', type: 'datetime', role: 'CreateDate' },
    { name: 'CreatingIDUser', type: 'integer', role: 'CreateIDUser' },
    { name: 'UpdateDate', type: 'datetime', role: 'UpdateDate' },
    { name: 'UpdatingIDUser', type: 'integer', role: 'UpdateIDUser' },
    { name: 'Deleted', type: 'integer', role: 'Deleted' },
    { name: 'DeleteDate', type: 'datetime', role: 'DeleteDate' },
    { name: 'DeletingIDUser', type: 'integer', role: 'DeleteIDUser' },
  ];
}

const DESCRIPTORS: Record<ColumnType, { Type: string; Size?: string }> = {
  string: { Type: 'String', Size: '255' },
  text: { Type: 'Text' },
  integer: { Type: 'Integer' },
  bigint: { Type: 'Decimal', Size: '19,0' },
  decimal: { Type: 'Decimal', Size: '18,4' },
  boolean: { Type: 'Boolean' },
  datetime: { Type: 'DateTime' },
  json: { Type: 'JSON' },
};

/** A column as `EnsureSchema` takes it. */
export function toDescriptor({ name, type, size, nullable, role }: Column): Record<string, unknown> {
  const { Type, Size = 'Default' } = DESCRIPTORS[type];
  return {
    Column: name,
    Type: role ?? Type,
    Size: String(size ?? Size),
    ...(nullable === false && { Nullable: false }),
  };
}

const NATIVE_TYPES: [RegExp, ColumnType][] = [
  [/^enum|range$|^bit (varying|string)|^reg/, 'text'],
  [/^(bool|bit)/, 'boolean'],
  [/^(bigint|int8|bigserial)/, 'bigint'],
  [/^(tiny|small|medium)?int(eger|[24])?\b|serial|^year$/, 'integer'],
  [/dec|num|real|float|double|money/, 'decimal'],
  [/date|time/, 'datetime'],
  [/jsonb?$/, 'json'],
  [/char/, 'string'],
];

/** A column from what a database says of it. `length` is in characters. */
export function liveColumn(said: Omit<Column, 'type' | 'size'> & { native: string; length?: number }): Column {
  const { length = 0, declared = '', ...rest } = said;
  const native = said.native.toLowerCase();
  const column = { ...rest, native, declared: said.declared };
  const [, digits, places = '0'] = /^\w+\((\d+)(?:,(-?\d+))?\)/.exec(declared) ?? [];
  if (native === 'bit' && Number(digits) > 1)
    return { ...column, type: 'bigint', unsigned: true, precision: Number(digits) };

  const type = NATIVE_TYPES.find(([pattern]) => pattern.test(native))?.[1] ?? 'text';
  if (type === 'string') return length > 0 ? { ...column, type, size: length } : { ...column, type: 'text' };
  const limits = type === 'decimal' && digits ? { precision: Number(digits), scale: Number(places) } : {};
  return { ...column, type, ...limits, unsigned: /^[^']* unsigned/.test(declared) || undefined };
}

/** A column as `Introspect` gives it. */
export const introspectedColumn = z
  .object({
    Name: z.string(),
    NativeType: z.string().nullish(),
    MaxLength: z.coerce.number().nullish(),
    Nullable: z.coerce.boolean(),
    IsPrimaryKey: z.coerce.boolean(),
    IsAutoIncrement: z.boolean().catch(false),
    DefaultValue: z.coerce.string().nullish(),
  })
  .transform((column) =>
    liveColumn({
      name: column.Name,
      native: column.NativeType ?? '',
      length: column.MaxLength ?? undefined,
      nullable: column.Nullable,
      primaryKey: column.IsPrimaryKey,
      autoIncrement: column.IsAutoIncrement,
      defaultSql: column.DefaultValue ?? undefined,
    }),
  );

/** For each type that a manifest can ask for, the live types that hold all its values. */
const HELD_BY: Record<ColumnType, readonly ColumnType[]> = {
  string: ['string', 'text'],
  text: ['text'],
  integer: ['integer', 'bigint', 'decimal'],
  bigint: ['bigint', 'decimal'],
  decimal: ['decimal'],
  boolean: ['boolean', 'integer'],
  datetime: ['datetime'],
  json: ['json', 'text'],
};

/** Whether a live column can serve as the desired one. A wider one can, and so can the type that the database makes for it. */
export function satisfies(live: Column, desired: Column, standIn: ColumnType | undefined): boolean {
  if (desired.role) return !desired.primaryKey || live.primaryKey === true;
  if (desired.nullable !== undefined && desired.nullable !== live.nullable) return false;
  if (standIn === live.type) return true;
  if (!HELD_BY[desired.type].includes(live.type)) return false;
  if (desired.type === 'decimal' && desired.size !== undefined && live.precision !== undefined) {
    const [precision = 0, scale = 0] = String(desired.size).split(',').map(Number);
    return Number(live.scale) >= scale && live.precision - Number(live.scale) >= precision - scale;
  }
  return live.type !== 'string' || Number(live.size) >= Number(desired.size ?? DESCRIPTORS.string.Size);
}

export function describeColumn(column: Column): string {
  const { type, nullable, native, primaryKey, precision, scale } = column;
  const size = scale === undefined ? column.size : `${String(precision)},${scale}`;
  const limits = [primaryKey && 'primary key', nullable === false && 'not null', nullable && 'nullable'];
  return [`${native ?? type}${size === undefined ? '' : `(${size})`}`, ...limits].filter(Boolean).join(' ');
}
