import { isBinary, type Column } from '../columns.ts';
import { designOf, typeOnly, wholeNumberType } from '../native-types.ts';
import type { ColumnDesign, NativeTypes, Placement } from '../native-types.ts';
import { isSpatial, labelsOf } from './types.ts';

const MOST_DIGITS = { precision: 65, scale: 30 };
/** Of an index, less the room for a few numbers beside the text. */
const KEY_BYTES = 3000;
const LONGEST_VARCHAR = 1000;
/** InnoDB keeps a short VARCHAR within the row's half of a page, and the server counts any towards 64 KiB. */
const ROW_BYTES = { short: 7000, all: 60_000 };
const SHORT_BYTES = 255;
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

function longText(collation?: string): ColumnDesign {
  return designOf('longtext', { bytes: LONG_TEXT_BYTES, collation });
}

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
        return designOf(keyParts ? `varbinary(${Math.floor(KEY_BYTES / keyParts)})` : 'longblob');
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
    const isKnown = /^\w+(\([\d,]+\))?( unsigned)?( zerofill)?$/.test(declared) || labels !== undefined;
    if ((keyParts && needsPrefix) || !isSized || !isKnown || !/^\w*$/.test(column.collation ?? '')) return undefined;
    return { ...typeOnly(column), declared: labels ? `${native}(${labels.join()})` : declared };
  },

  isNameTooLong: (name) => name.length > 64,

  fitInRow(columns, key) {
    const used = { short: 0, all: 0 };
    return columns.map((column): Column => {
      if (column.type !== 'string' || isBinary(column)) return column;
      const bytes = column.bytes ?? Number(column.size) * 4;
      const inPage = bytes <= SHORT_BYTES || column.native === 'char' ? bytes : 0;
      const fits = used.all + bytes <= ROW_BYTES.all && used.short + inPage <= ROW_BYTES.short;
      if (!fits && !key.includes(column.name)) return { ...longText(column.collation), name: column.name };
      used.all += bytes;
      used.short += inPage;
      return column;
    });
  },

  autoIncrementKey: 'int unsigned NOT NULL AUTO_INCREMENT PRIMARY KEY',
  tableOptions: 'ENGINE=InnoDB DEFAULT CHARSET=utf8mb4',
};
