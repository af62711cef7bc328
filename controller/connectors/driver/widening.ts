import type { Column } from '../../sql/columns.ts';
import type { ColumnDesign, PortableType } from '../../sql/native-types.ts';
import type { Widening } from '../table-design.ts';
import type { CopiedConstraints } from '../table-specs.ts';
import type { NewColumn, TargetField } from '../target.ts';
import { nativeTypesOf, type DriverDesign } from './design.ts';
import { portableForColumn } from './portable-types.ts';

/** For `create`: a column follows its source to a type that holds all that it held before. */
export function withWidening(design: DriverDesign, copyOf: CopiedConstraints | undefined): DriverDesign {
  const { engine, server, existing } = design.shape;
  const { typeFor, alterColumn } = nativeTypesOf(engine);
  const present = new Map(existing?.columns.map((column) => [column.name, column]));

  function widening(field: TargetField, fields: readonly TargetField[]): Widening {
    const { declared, target, type, length } = field;
    const column = present.get(target);
    // A database that holds no column to its type has no need of it.
    if (!column || !declared || !alterColumn || (type ?? length) !== undefined || column.computed) return {};
    const { storage } = design.storageForDeclared({ ...field, declared }, fields);
    const now = portableForColumn(column, engine);
    const wanted = portableForColumn({ ...storage, name: target }, engine);
    const union = unionOf(now, wanted) ?? (declared.isInferred ? looseUnionOf(now, wanted) : undefined);
    if (!union)
      return {
        mismatch: `${target} is ${String(column.declared)}, and its source is now ${String(declared.column.declared ?? declared.column.native)}`,
      };
    const isIndexed = existing?.facts?.indexes.find((index) => index.columns.includes(target));
    const wider =
      union === now ? widerOfItsKind(column, storage) : typeFor(union, { server, keyParts: isIndexed?.columns.length });
    const takesNull =
      copyOf !== undefined && declared.column.nullable !== false && column.nullable === false && !column.primaryKey;
    if ((!wider || wider.declared === column.declared) && !takesNull) return {};
    const { primaryKey, autoIncrement, defaultSql, changesOnUpdate, collation } = column;
    const kept = { primaryKey, autoIncrement, defaultSql, changesOnUpdate, nullable: takesNull || column.nullable };
    return { storage: { ...(wider ?? column), ...kept, collation: collation ?? wider?.collation } };
  }

  // A column that took NOT NULL from its source would refuse each new row once it is no longer copied.
  const loosened = (alterColumn && copyOf ? copyOf.unfilled : [])
    .flatMap((name) => present.get(name) ?? [])
    .filter((column) => column.nullable === false && column.defaultSql === undefined)
    .filter((column) => !column.primaryKey && !column.autoIncrement && !column.computed)
    .map((column): Column => ({ ...column, nullable: true }));

  const widenedIn = (added: readonly NewColumn[]): Column[] => [
    ...added
      .filter(({ field }) => present.has(field.target))
      .map(({ field, storage }) => ({ ...storage, name: field.target })),
    ...loosened,
  ];

  return {
    ...design,
    widening,
    additions: (added) => ({ ...design.additions(added), widened: widenedIn(added) }),
    columnsWith(added) {
      const widened = widenedIn(added);
      return design.columnsWith(added).map((column) => widened.find(({ name }) => name === column.name) ?? column);
    },
  };
}

/** For the types that only their own database can compare: a longer TEXT or BLOB, or an ENUM with more labels. */
function widerOfItsKind(column: Column, wanted: ColumnDesign): ColumnDesign | undefined {
  const { native = '', declared = '', bytes = Infinity } = column;
  if (/^(enum|set)$/.test(native)) return wanted.declared?.startsWith(`${declared.slice(0, -1)},`) ? wanted : undefined;
  const isSameKind = ['text', 'blob'].some((kind) => native.endsWith(kind) && wanted.native?.endsWith(kind));
  return isSameKind && Number(wanted.bytes) > bytes ? wanted : undefined;
}

/** The narrowest type that holds the values of both. It is `now` itself where that does. Undefined where there is none. */
function unionOf(now: PortableType, wanted: PortableType): PortableType | undefined {
  if (now.kind === 'text') {
    const length = wanted.kind === 'text' ? wanted.length : now.length;
    return (now.length ?? Infinity) >= (length ?? Infinity) ? now : { kind: 'text', length };
  }
  if ('bits' in now && 'bits' in wanted && now.kind === wanted.kind) return now.bits >= wanted.bits ? now : wanted;
  if ('fraction' in now && 'fraction' in wanted && (now.kind === 'time') === (wanted.kind === 'time'))
    return now.fraction >= wanted.fraction ? now : { ...now, fraction: wanted.fraction };
  if (now.kind === 'date' && wanted.kind === 'datetime') return wanted;
  if (wanted.kind === 'date' && (now.kind === 'datetime' || now.kind === 'instant')) return now;
  if (wanted.kind === 'boolean' && now.kind === 'integer') return now;
  const ours = digitsOf(now);
  const theirs = digitsOf(wanted);
  if (!ours || !theirs) return now.kind === wanted.kind ? now : undefined;
  if (ours.whole >= theirs.whole && ours.scale >= theirs.scale) return now;
  const scale = Math.max(ours.scale, theirs.scale);
  const precision = Math.max(ours.whole, theirs.whole) + scale;
  return Number.isFinite(precision) ? { kind: 'decimal', precision, scale } : { kind: 'decimal' };
}

/** Whole numbers are often followed by fractions. Otherwise the column stays, and rejects a value that it cannot hold. */
function looseUnionOf(now: PortableType, wanted: PortableType): PortableType {
  return now.kind === 'integer' && wanted.kind === 'float' ? { kind: 'decimal' } : now;
}

function digitsOf(type: PortableType): { whole: number; scale: number } | undefined {
  if (type.kind === 'integer') return { whole: Math.ceil((type.bits - 1) * Math.log10(2)), scale: 0 };
  if (type.kind !== 'decimal') return undefined;
  const { precision, scale = 0 } = type;
  return precision === undefined ? { whole: Infinity, scale: Infinity } : { whole: precision - scale, scale };
}
