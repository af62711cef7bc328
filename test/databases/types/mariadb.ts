import * as shared from './column-type.ts';
import type { ColumnType } from './column-type.ts';

const { AWKWARD_TEXTS, CLOCK_CHANGES, FULL_TEXT, OVERSIZED_TEXT, integers } = shared;

/** From https://mariadb.com/kb/en/data-types/ for 10.11, less synonyms, and ROW, which no column can be. */
export const DOCUMENTED_TYPES = [
  ...['tinyint', 'boolean', 'smallint', 'mediumint', 'int', 'bigint', 'decimal', 'float', 'double', 'bit'],
  ...['char', 'varchar', 'tinytext', 'text', 'mediumtext', 'longtext', 'json', 'enum', 'set', 'inet4', 'inet6', 'uuid'],
  ...['binary', 'varbinary', 'tinyblob', 'blob', 'mediumblob', 'longblob'],
  ...['date', 'time', 'datetime', 'timestamp', 'year'],
  ...[
    'point',
    'linestring',
    'polygon',
    'multipoint',
    'multilinestring',
    'multipolygon',
    'geometrycollection',
    'geometry',
  ],
];

const whole = (type: string, nearest: string, values: string[]): ColumnType => ({
  type,
  family: 'number',
  nearest,
  values,
});

const bits = (width: number, values: string[]): ColumnType => ({
  ...whole(`bit(${width})`, 'bigint', values),
  literal: (value) => value,
  asText: (column) => `CAST(${column} AS UNSIGNED)`,
});

const PAST_BIGINT = ['9223372036854775808', '18446744073709551614', '18446744073709551615'];
// A FLOAT prints only six digits of what it stores.
const FLOAT = { family: 'float', nearest: 'real', asText: (column: string) => `CAST(${column} AS DOUBLE)` } as const;

const numbers: ColumnType[] = [
  {
    type: 'boolean',
    family: 'boolean',
    nearest: 'boolean',
    values: ['1', '0'],
    beyondNearest: ['-128', '2', '127'],
    beyondNative: [],
  },
  whole('tinyint', 'smallint', integers(8)),
  whole('tinyint unsigned', 'smallint', integers(8, 'unsigned')),
  whole('smallint', 'smallint', integers(16)),
  whole('smallint unsigned', 'integer', integers(16, 'unsigned')),
  whole('mediumint', 'integer', integers(24)),
  whole('mediumint unsigned', 'integer', integers(24, 'unsigned')),
  whole('int', 'integer', integers(32)),
  whole('int unsigned', 'bigint', integers(32, 'unsigned')),
  whole('int(5) zerofill', 'bigint', integers(32, 'unsigned')),
  whole('bigint', 'bigint', integers(64)),
  { ...whole('bigint unsigned', 'bigint', integers(63, 'unsigned')), beyondNearest: PAST_BIGINT, beyondNative: [] },
  whole('decimal(10,2)', 'numeric(10,2)', ['1.50', '0', '0.01', '-99999999.99', '99999999.99']),
  whole('decimal(65,30)', 'numeric', shared.WIDE_DECIMALS),
  whole('decimal(65,0)', 'numeric', ['7', `-${'9'.repeat(65)}`, '9'.repeat(65)]),
  whole('decimal(38,38)', 'numeric', ['0.5', `0.${'0'.repeat(37)}1`, `-0.${'9'.repeat(38)}`]),
  { type: 'float', ...FLOAT, values: [...shared.FLOATS, ...shared.LARGEST_FLOATS] },
  { type: 'float(7,3)', ...FLOAT, values: ['0.5', '1.1', '-9999.999', '9999.999'] },
  { type: 'double', family: 'double', nearest: 'double precision', values: shared.DOUBLES },
  { ...bits(1, ['1', '0']), family: 'boolean' },
  bits(8, integers(8, 'unsigned')),
  bits(53, integers(53, 'unsigned')),
  { ...bits(54, integers(54, 'unsigned')), blocked: 'always' },
  { ...bits(64, integers(63, 'unsigned')), blocked: 'always', beyondNearest: PAST_BIGINT, beyondNative: [] },
];

const WITH_NUL = { beyondNearest: ['a\0b'], beyondCreated: { postgres: ['a\0b'] } };

const longText = (type: string): ColumnType => ({
  ...{ type, nearest: 'text', key: 'by prefix', ...WITH_NUL },
  values: ['plain', '', FULL_TEXT, ' padded '],
  beyondCreated: { ...WITH_NUL.beyondCreated, mariadb: [OVERSIZED_TEXT] },
});

const texts: ColumnType[] = [
  { type: 'char(4)', nearest: 'char(4)', values: ['ab', '', ' a', 'a\t', '😀😀😀😀'], ...WITH_NUL },
  { type: 'varchar(20)', nearest: 'varchar(20)', values: [...AWKWARD_TEXTS, '😀'.repeat(20)], ...WITH_NUL },
  { type: 'varchar(20) COLLATE utf8mb4_nopad_bin', nearest: 'varchar(20)', values: AWKWARD_TEXTS },
  { type: 'varchar(9) CHARSET latin1', nearest: 'text', values: ['plain', 'å', 'z', 'ÿ€'] },
  { type: 'varchar(9) CHARSET utf8mb3', nearest: 'text', values: ['plain', 'é', '猫\uffff'] },
  { type: 'varchar(9) CHARSET utf16', nearest: 'text', values: ['plain', 'é', '猫😀'] },
  { type: 'tinytext', nearest: 'text', key: 'by prefix', values: ['plain', '', '猫'.repeat(85)], ...WITH_NUL },
  { type: 'text', nearest: 'text', key: 'by prefix', values: [...AWKWARD_TEXTS, FULL_TEXT], ...WITH_NUL },
  longText('mediumtext'),
  longText('longtext'),
  { type: 'json', nearest: 'json', key: 'by prefix', values: shared.JSON_TEXTS },
  { type: `enum(${shared.ENUM_LIST})`, nearest: 'mood', values: shared.ENUM_LABELS },
  { type: `set('z', 'a', '1', 'it''s')`, nearest: 'text', values: ['a', '', 'z', '1', "z,a,1,it's"] },
  { type: 'uuid', nearest: 'uuid', values: shared.UUIDS },
  { type: 'inet4', family: 'address', nearest: 'inet', values: ['192.0.2.1', '0.0.0.0', '9.0.0.0', '255.255.255.255'] },
  {
    type: 'inet6',
    family: 'address',
    nearest: 'inet',
    values: ['2001:db8::1', '::', '::ffff:192.0.2.1', `${'ffff:'.repeat(7)}ffff`],
  },
];

const BYTES = ['6162', '', '00', '0000', '20', '41', '61', '5C27', '80', '81', '89FF10'];
const OVERSIZED_BYTES = { mariadb: ['AB'.repeat(40_000)] };

const bytes = (type: string, rest: Partial<ColumnType>): ColumnType => ({
  ...{ type, family: 'bytes', nearest: 'bytea', blocked: 'always', values: BYTES },
  literal: (hex) => `x'${hex}'`,
  asText: (column) => `HEX(${column})`,
  ...rest,
});

const binaries = [
  bytes('binary(16)', { values: [...BYTES, 'FF'.repeat(16)] }),
  bytes('varbinary(16)', { values: [...BYTES, 'FF'.repeat(16)] }),
  bytes('tinyblob', { key: 'by prefix', values: [...BYTES, 'FF'.repeat(255)] }),
  ...['blob', 'mediumblob', 'longblob'].map((type) =>
    bytes(type, { key: 'by prefix', beyondCreated: OVERSIZED_BYTES }),
  ),
];

const ZERO = '0000-00-00 00:00:00';
const moment = (type: string, nearest: string, values: string[], beyondNearest: string[]): ColumnType => ({
  ...{ type, nearest, values, beyondNearest },
  family: 'moment',
});
const instant = (type: string, last: string): ColumnType => ({
  ...moment(type, 'timestamptz', ['2024-01-02 03:04:05', ...CLOCK_CHANGES, '1970-01-01 00:00:01', last], [ZERO]),
  blocked: 'in a zone with summer time',
});

const times: ColumnType[] = [
  moment(
    'date',
    'date',
    ['2024-01-02', '0001-01-01', '0099-12-31', '1582-10-10', '9999-12-31'],
    ['0000-00-00', '0000-01-01', '2024-00-00', '2024-02-00'],
  ),
  moment('datetime', 'timestamp', ['2024-01-02 03:04:05', ...CLOCK_CHANGES, '9999-12-31 23:59:59'], [ZERO]),
  moment(
    'datetime(6)',
    'timestamp',
    ['2024-01-02 03:04:05', '0001-01-01 00:00:00.000001', '9999-12-31 23:59:59.999998', '9999-12-31 23:59:59.999999'],
    [ZERO, '2024-02-00 01:02:03.5'],
  ),
  instant('timestamp', '2038-01-19 03:14:07'),
  instant('timestamp(6)', '2038-01-19 03:14:07.999999'),
  moment('time', 'time', ['09:05:00', '00:00:00', '24:00:00'], ['37:30:00', '100:00:00', '-838:59:59', '838:59:59']),
  moment('time(6)', 'time', ['09:05:00', '23:59:59.999999'], ['-00:00:00.000001', '838:59:59.999999']),
  whole('year', 'smallint', ['2024', '0000', '1901', '2155']),
];

const shape = (type: string, ...values: string[]): ColumnType => ({
  ...{ type, values, nearest: 'text', blocked: 'always', key: 'by prefix' },
  literal: (text) => `ST_GeomFromText('${text}')`,
  asText: (column) => `ST_AsText(${column})`,
});

const RING = '(0 0,4 0,4 4,0 0)';
const shapes = [
  { ...shape('point', 'POINT(1 2)', 'POINT(0.30000000000000004 -1e308)', 'POINT(0 0)'), key: undefined },
  shape('linestring', 'LINESTRING(1 2,3 4)', 'LINESTRING(0.30000000000000004 0,1e308 0)'),
  shape('polygon', `POLYGON(${RING})`, `POLYGON(${RING},(2 1,3 1,3 2,2 1))`),
  shape('multipoint', 'MULTIPOINT(1 2)', 'MULTIPOINT(1 2,1 2,-3 4)'),
  shape('multilinestring', `MULTILINESTRING(${RING})`, `MULTILINESTRING(${RING},(1 2,3 4))`),
  shape('multipolygon', `MULTIPOLYGON((${RING}))`, `MULTIPOLYGON((${RING}),(${RING}))`),
  shape('geometrycollection', 'GEOMETRYCOLLECTION(POINT(1 2))', 'GEOMETRYCOLLECTION EMPTY'),
  shape('geometry', 'POINT(1 2)', `POLYGON(${RING})`, 'GEOMETRYCOLLECTION(POINT(1 2),LINESTRING(1 2,3 4))'),
];

export const MARIADB_TYPES = [...numbers, ...texts, ...binaries, ...times, ...shapes];
