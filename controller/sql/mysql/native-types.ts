import type { Column } from '../columns.ts';
import { designOf, typeOnly, wholeNumberType } from '../native-types.ts';
import type { ColumnDesign, NativeTypes, Placement } from '../native-types.ts';
import { isSpatial, labelsOf } from './types.ts';

const MOST_DIGITS = { precision: 65, scale: 30 };
const MOST_KEY_BYTES = 3072;
/** Less the room for a few numbers beside the text. */
const KEY_BYTES = 3000;
const LONGEST_VARCHAR = 1000;
/** InnoDB keeps a value of so many bytes in the row, and for a longer one a pointer. */
const SHORT_BYTES = 255;
const POINTER_BYTES = 22;
const BUILT_IN =
  /^((tiny|small|medium|big)?int|(tiny|medium|long)?(text|blob)|(var)?(char|binary)|decimal|float|double|bit|date|time|datetime|timestamp|year|json|uuid|inet[46])$/;
const LONG_TEXT_BYTES = 2 ** 32 - 1;

/** A collation by which two texts are equal only if they are the same, so that a key can hold what its source does. */
function exactCollation({ server }: Placement): string {
  return server.release.includes('MariaDB') ? 'utf8mb4_nopad_bin' : 'utf8mb4_0900_bin';
}

function textType(wanted: number | undefined, placement: Placement): ColumnDesign {
  const { keyParts } = placement;
  const collation = keyParts ? exactCollation(placement) : undefined;
  const length = keyParts ? Math.min(wanted ?? Infinity, Math.floor(KEY_BYTES / 4 / keyParts)) : wanted;
  if (length !== undefined && length <= LONGEST_VARCHAR) return designOf(`varchar(${length})`, { length, collation });
  return longText();
}

function shortBytes(bytes: number): ColumnDesign {
  return designOf(`varbinary(${bytes})`, { bytes });
}

function longText(collation?: string): ColumnDesign {
  return designOf('longtext', { bytes: LONG_TEXT_BYTES, collation });
}

/** At most. */
function bytesInRow({ type, native = '', bytes, size, precision }: Column): number {
  if (type === 'string' || native.endsWith('binary')) return (bytes ?? Number(size ?? LONGEST_VARCHAR) * 4) + 2;
  if (type === 'text' || type === 'json') return POINTER_BYTES;
  return native === 'decimal' ? Math.ceil(Number(precision) / 2) + 1 : 8;
}

function bytesInPage(column: Column): number {
  const bytes = bytesInRow(column);
  return bytes - 2 > SHORT_BYTES ? POINTER_BYTES : bytes;
}

/** InnoDB's row has half a page, and the server's own 64 KiB. */
const ROW_LIMITS = [
  { most: 7800, bytesOf: bytesInPage },
  { most: 64_000, bytesOf: bytesInRow },
];

export const nativeTypes: NativeTypes = {
  typeFor(wanted, placement) {
    const { keyParts } = placement;
    switch (wanted.kind) {
      case 'boolean':
        return designOf('tinyint(1)');
      case 'integer':
        return designOf(wholeNumberType(wanted.bits).replace('numeric', 'decimal').replace('integer', 'int'));
      case 'float':
        return designOf(wanted.bits > 32 ? 'double' : 'float');
      case 'decimal': {
        const { precision = MOST_DIGITS.precision, scale = wanted.precision ? 0 : MOST_DIGITS.scale } = wanted;
        const fits = precision <= MOST_DIGITS.precision && scale <= MOST_DIGITS.scale;
        return fits ? designOf(`decimal(${precision},${scale})`) : textType(undefined, placement);
      }
      case 'date':
        return designOf('date');
      case 'time':
      case 'datetime':
      case 'instant':
        // A TIMESTAMP ends in 2038.
        return designOf(`${wanted.kind === 'time' ? 'time' : 'datetime'}(${wanted.fraction})`, {
          fraction: wanted.fraction,
        });
      case 'binary':
        return keyParts ? shortBytes(Math.floor(KEY_BYTES / keyParts)) : designOf('longblob');
      case 'uuid':
        return designOf('char(36)', { length: 36, collation: 'ascii_general_ci' });
      case 'json':
        // MySQL's own JSON rounds numbers and reorders keys.
        return textType(undefined, placement);
      case 'text':
        return textType(wanted.length, placement);
    }
  },

  copyOf(column, { keyParts }) {
    const { native = '', declared = '' } = column;
    const needsPrefix = /text|blob|json/.test(native) || isSpatial(column) || Number(column.bytes) > KEY_BYTES;
    // The types of a query's columns come without their sizes.
    const isSized = !/char|text|blob/.test(native) || column.bytes !== undefined;
    const labels = /^(enum|set)$/.test(native)
      ? labelsOf(column)?.map((label) => `'${label.replaceAll("'", "''")}'`)
      : undefined;
    const [, name = ''] = /^(\w+)(\([\d,]+\))?( unsigned)?( zerofill)?$/.exec(declared) ?? [];
    const isKnown = BUILT_IN.test(name) || isSpatial({ ...column, native: name }) || labels !== undefined;
    // Outside its own key, a column can hold texts that its collation takes as equal.
    const mayCollide = column.type === 'string' && !column.primaryKey;
    if ((keyParts && (needsPrefix || mayCollide)) || !isSized || !isKnown || !/^\w*$/.test(column.collation ?? ''))
      return undefined;
    return { ...typeOnly(column), declared: labels ? `${native}(${labels.join()})` : declared };
  },

  isNameTooLong: (name) => name.length > 64,

  fitInKey(columns) {
    const share = Math.floor(KEY_BYTES / columns.length);
    if (columns.reduce((sum, column) => sum + bytesInRow(column) - 2, 0) <= MOST_KEY_BYTES) return [...columns];
    return columns.map((column) => {
      if (bytesInRow(column) <= share) return column;
      const length = Math.floor(share / 4);
      const { collation } = column;
      const shorter = collation ? designOf(`varchar(${length})`, { length, collation }) : shortBytes(share);
      return { ...column, ...shorter, bytes: share };
    });
  },

  fitInRow(columns, fixed) {
    const fitted = [...columns];
    for (const { most, bytesOf } of ROW_LIMITS) {
      let excess = fitted.reduce((sum, column) => sum + bytesOf(column), -most);
      const movable = fitted.filter(({ type, name }) => type === 'string' && !fixed.includes(name));
      for (const column of movable.sort((a, b) => bytesOf(b) - bytesOf(a))) {
        const long = { ...column, size: undefined, ...longText(column.collation) };
        const saved = bytesOf(column) - bytesOf(long);
        if (excess <= 0 || saved <= 0) break;
        fitted[fitted.indexOf(column)] = long;
        excess -= saved;
      }
    }
    return fitted;
  },

  // It restates the whole column.
  alterColumn(quoted, { declared, collation, nullable, defaultSql, autoIncrement, changesOnUpdate, fraction = 0 }) {
    const parts = [
      `MODIFY COLUMN ${quoted} ${String(declared)}`,
      collation && `COLLATE ${collation}`,
      nullable ? 'NULL' : 'NOT NULL',
      defaultSql !== undefined && `DEFAULT (${defaultSql})`,
      changesOnUpdate && `ON UPDATE CURRENT_TIMESTAMP(${fraction})`,
      autoIncrement && 'AUTO_INCREMENT',
    ];
    return parts.filter(Boolean).join(' ');
  },

  autoIncrementKey: 'int unsigned NOT NULL AUTO_INCREMENT PRIMARY KEY',
  tableOptions: 'ENGINE=InnoDB DEFAULT CHARSET=utf8mb4',
};
