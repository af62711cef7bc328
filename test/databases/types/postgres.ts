import * as shared from './column-type.ts';
import type { ColumnType } from './column-type.ts';

const { AWKWARD_TEXTS, CLOCK_CHANGES, FULL_TEXT, OVERSIZED_TEXT, integers } = shared;

export const POSTGRES_DEFINITIONS = `
  CREATE TYPE mood AS ENUM (${shared.ENUM_LIST});
  CREATE TYPE parcel AS (label text, weight float8, sent timestamptz);
  CREATE DOMAIN price AS numeric(10,2) CHECK (VALUE >= 0);
  CREATE DOMAIN instant AS timestamptz;
  CREATE DOMAIN code AS varchar(5);
  CREATE DOMAIN short_code AS code CHECK (VALUE <> 'no')`;

/** Only the server makes values of these: it takes no text for them. */
export const WITHOUT_INPUT = [
  ...['gtsvector', 'pg_brin_bloom_summary', 'pg_brin_minmax_multi_summary', 'pg_dependencies', 'pg_mcv_list'],
  ...['pg_ndistinct', 'pg_node_tree'],
];

const NOT_FINITE = ['NaN', 'Infinity', '-Infinity'];
const ENDLESS = ['infinity', '-infinity'];
const LONGEST_NUMBER = '9'.repeat(131_072);
const OVERSIZED_BYTES = `\\x${'ab'.repeat(40_000)}`;
const OVERSIZED_JSON = `"${OVERSIZED_TEXT}"`;

/** A type for which MariaDB has only text. */
const own = (type: string, values: string[], key?: ColumnType['key']): ColumnType => ({
  ...{ type, values, key },
  nearest: 'longtext',
});

const numbers: ColumnType[] = [
  { type: 'boolean', family: 'boolean', nearest: 'boolean', values: ['true', 'false'] },
  { type: 'smallint', family: 'number', nearest: 'smallint', values: integers(16) },
  { type: 'integer', family: 'number', nearest: 'int', values: integers(32) },
  { type: 'bigint', family: 'number', nearest: 'bigint', values: integers(64) },
  { type: 'oid', family: 'number', nearest: 'int unsigned', values: integers(32, 'unsigned') },
  {
    type: 'numeric',
    family: 'number',
    nearest: 'decimal(65,30)',
    values: [...shared.WIDE_DECIMALS, '2.500'],
    beyondNearest: [...NOT_FINITE, '1e35', '1e-31', `0.${'1'.repeat(16_383)}`, LONGEST_NUMBER],
    beyondCreated: { mariadb: [LONGEST_NUMBER] },
  },
  {
    type: 'numeric(10,2)',
    family: 'number',
    nearest: 'decimal(10,2)',
    values: ['1.50', '0', '0.01', '-99999999.99', '99999999.99'],
    beyondNearest: ['NaN'],
    beyondCreated: { mariadb: ['NaN'] },
  },
  {
    type: 'numeric(1000,500)',
    family: 'number',
    nearest: 'decimal(65,30)',
    values: ['1.5', shared.WIDEST_DECIMAL],
    beyondNative: [],
    beyondNearest: ['1e-500', `-${'9'.repeat(500)}.${'9'.repeat(500)}`],
  },
  { type: 'numeric(3,-2)', family: 'number', nearest: 'int', values: ['100', '-99900', '99900'] },
  { type: 'numeric(2,5)', family: 'number', nearest: 'decimal(65,30)', values: ['0.0001', '-0.00099', '0.00099'] },
  {
    type: 'real',
    family: 'float',
    nearest: 'float',
    values: [...shared.FLOATS, ...shared.LARGEST_FLOATS],
    beyondNearest: NOT_FINITE,
  },
  {
    type: 'double precision',
    family: 'double',
    nearest: 'double',
    values: shared.DOUBLES,
    beyondNearest: NOT_FINITE,
  },
  {
    type: 'money',
    family: 'number',
    nearest: 'decimal(65,30)',
    values: ['1234.50', '0', '-92233720368547758.08', '92233720368547758.07'],
    asText: (column) => `${column}::numeric`,
  },
];

const texts: ColumnType[] = [
  {
    type: 'text',
    nearest: 'longtext',
    values: [...AWKWARD_TEXTS, FULL_TEXT],
    beyondCreated: { mariadb: [OVERSIZED_TEXT] },
  },
  {
    type: 'varchar',
    nearest: 'text',
    values: ['plain', '', FULL_TEXT, 'plain '],
    beyondNearest: [OVERSIZED_TEXT],
    beyondNative: [],
    beyondCreated: { mariadb: [OVERSIZED_TEXT] },
  },
  { type: 'varchar(20)', nearest: 'varchar(20)', values: [...AWKWARD_TEXTS, '😀'.repeat(20)] },
  {
    type: 'varchar(9)',
    nearest: 'varchar(9) CHARSET latin1',
    values: ['plain', 'ÿ€'],
    beyondNearest: ['猫', 'Ł'],
    beyondNative: [],
  },
  {
    type: 'varchar(8)',
    nearest: 'varchar(9) CHARSET utf8mb3',
    values: ['plain', '猫'],
    beyondNearest: ['😀'],
    beyondNative: [],
  },
  { type: 'char(4)', nearest: 'char(4)', values: ['ab', '', ' a', 'a\t', '😀😀😀😀'] },
  { ...own('bpchar', ['ab', '', 'padded  ']), asText: (column) => `textin(bpcharout(${column}))` },
  own('"char"', ['a', '', '\\', '\\377']),
  own('name', ['plain', '', 'Plain', 'n'.repeat(63)]),
  {
    type: 'bytea',
    family: 'bytes',
    nearest: 'longblob',
    values: ['\\x6162', '\\x', '\\x00', '\\x0000', '\\x5c27', '\\x89ff10'],
    beyondCreated: { mariadb: [OVERSIZED_BYTES] },
  },
  own('bit(4)', ['0101', '0000', '1000', '1111']),
  own('varbit', ['101', '', '0', '00', '0101', '1'.repeat(100)]),
  { type: 'uuid', nearest: 'uuid', values: shared.UUIDS },
  { type: 'json', nearest: 'json', key: 'impossible', values: [...shared.JSON_TEXTS, String.raw`"\u0000"`] },
  { type: 'jsonb', nearest: 'json', values: shared.JSON_TEXTS, beyondCreated: { mariadb: [OVERSIZED_JSON] } },
  own('jsonpath', ['$.a', String.raw`strict $."猫"[*] ? (@ > 1.50 && @ like_regex "\\d")`], 'impossible'),
  own('xml', ['<a/>', '', 'text &amp; <b c="猫">\n</b><!-- d -->'], 'impossible'),
  own('tsvector', ['cat', '', String.raw`'it''s':1A,16383 'a\\b' 猫`]),
  own('tsquery', ['cat', '', `!'it''s':*AB & (a <2> b | 猫)`]),
];

const INSTANTS = {
  family: 'moment',
  nearest: 'timestamp(6)',
  values: ['2024-01-02 03:04:05Z', ...CLOCK_CHANGES, '1970-01-01 00:00:01Z', '2038-01-19 08:44:07.999999+05:30'],
  // In 1800 Berlin's offset had seconds.
  beyondNearest: [...ENDLESS, '4714-11-24 00:00:00Z BC', '1800-01-01 00:00:00Z', '294276-12-31 23:59:59.999999Z'],
  beyondNative: [...ENDLESS, '4714-11-24 00:00:00Z BC', '294276-12-31 23:59:59.999999Z'],
} satisfies Partial<ColumnType>;

const times: ColumnType[] = [
  {
    type: 'date',
    family: 'moment',
    nearest: 'date',
    values: ['2024-01-02', '2024-02-01', '0001-01-01', '0099-12-31', '1582-10-10', '9999-12-31'],
    beyondNearest: [...ENDLESS, '4714-11-24 BC', '0001-12-31 BC', '10000-01-01', '294276-12-31', '5874897-12-31'],
    beyondCreated: { postgres: ['5874897-12-31'] },
  },
  {
    type: 'timestamp',
    family: 'moment',
    nearest: 'datetime(6)',
    values: ['2024-01-02 03:04:05', ...CLOCK_CHANGES, '0001-01-01 00:00:00.000001', '9999-12-31 23:59:59.999999'],
    beyondNearest: [
      ...ENDLESS,
      '4714-11-24 00:00:00 BC',
      '294276-12-31 23:59:59.999998',
      '294276-12-31 23:59:59.999999',
    ],
  },
  {
    type: 'timestamp(3)',
    family: 'moment',
    nearest: 'datetime',
    values: ['2024-01-02 03:04:05', '9999-12-31 23:59:59'],
    beyondNearest: ['2024-01-02 03:04:05.999'],
    beyondNative: [],
  },
  { type: 'timestamptz', ...INSTANTS },
  {
    type: 'time',
    family: 'moment',
    nearest: 'time(6)',
    values: ['09:05:00', '00:00:00', '00:00:00.000001', '23:59:59.999999', '24:00:00'],
  },
  own('timetz', ['09:05:00+00', '10:05:00+01', '00:00:00+15:59:59', '23:59:59.999999+05:30', '24:00:00-15:59:59']),
  own('interval', [
    ...['1 day', '0', '25 hours', '-1 day +2 hours', '-1 day -2 hours', '1 year -1 day 0.000001 seconds'],
    ...['-178000000 years', '178000000 years', '2147483647 days', '2562047788:00:54.775807'],
  ]),
  own('interval year to month', ['1 year 2 months', '-1 year -2 months', '0']),
];

const shapes = [
  own('point', ['(1,2)', '(0.30000000000000004,-0)', '(NaN,-Infinity)', '(5e-324,1e308)'], 'impossible'),
  own('line', ['{1,2,3}', '{0.30000000000000004,-1,1e308}'], 'impossible'),
  own('lseg', ['[(1,2),(3,4)]', '[(0.30000000000000004,0),(1e308,-1e308)]'], 'impossible'),
  own('box', ['(3,4),(1,2)', '(Infinity,0.30000000000000004),(-Infinity,0)'], 'impossible'),
  own('path', ['[(1,2),(3,4)]', '((1,2),(3,4))', '[(0.30000000000000004,0)]'], 'impossible'),
  own('polygon', ['((0,0),(1,1),(1,0))', '((0.30000000000000004,1e308))'], 'impossible'),
  own('circle', ['<(1,2),3>', '<(0,0),0>', '<(0.30000000000000004,0),Infinity>'], 'impossible'),
];

const addresses: ColumnType[] = [
  { ...own('inet', ['192.0.2.1', '192.0.2.1/24', '0.0.0.0/0', '::', '::ffff:192.0.2.1']), family: 'address' },
  own('cidr', ['192.0.2.0/24', '0.0.0.0/0', '255.255.255.255/32', '2001:db8::/32']),
  own('macaddr', ['08:00:2b:01:02:03', '00:00:00:00:00:00', 'ff:ff:ff:ff:ff:ff']),
  own('macaddr8', ['08:00:2b:01:02:03:04:05', '00:00:00:00:00:00:00:00', 'ff:ff:ff:ff:ff:ff:ff:ff']),
];

/** Each range type and its multirange, from a tame range and a wide one that it does not touch. */
const ranges = [
  ['int4', '[1,3)', '[-2147483648,0)'],
  ['int8', '[1,3)', '[9007199254740993,9223372036854775807)'],
  ['num', '[1.50,3]', '(-Infinity,0.000000000000000000001)'],
  ['date', '[2024-01-02,2024-02-01)', '["4714-11-24 BC",0001-01-01)'],
  ['ts', '[2024-01-02,2024-02-01)', '("2024-03-31 02:30:00.000001",infinity]'],
  ['tstz', '[2024-01-02,2024-02-01)', '["2024-10-27 00:30:00Z","2024-10-27 01:30:00.000001Z"]'],
].flatMap(([prefix = '', tame = '', wide = '']) => [
  own(`${prefix}range`, [tame, 'empty', '(,)', wide]),
  own(`${prefix}multirange`, [`{${tame}}`, '{}', '{(,)}', `{${tame},${wide}}`]),
]);

const system = [
  own('regclass', ['pg_class', 'information_schema.tables'], 'blocked'),
  own('regcollation', ['"C"', '"POSIX"'], 'blocked'),
  own('regconfig', ['english', 'simple'], 'blocked'),
  own('regdictionary', ['english_stem', 'simple'], 'blocked'),
  own('regnamespace', ['public', 'pg_catalog'], 'blocked'),
  own('regoper', ['||/', '|/'], 'blocked'),
  own('regoperator', ['+(integer,integer)', '-(NONE,bigint)'], 'blocked'),
  own('regproc', ['now', '-'], 'blocked'),
  own('regprocedure', ['now()', 'sum(integer)'], 'blocked'),
  own('regrole', ['postgres', 'pg_monitor'], 'blocked'),
  own('regtype', ['integer', 'timestamptz[]'], 'blocked'),
  own('aclitem', ['postgres=r/postgres', '=a*rw/postgres'], 'impossible'),
  own('refcursor', ['plain', '', "it's"], 'impossible'),
  own('tid', ['(1,2)', '(0,0)', '(4294967295,65535)']),
  own('cid', ['7', '0', '4294967295'], 'impossible'),
  own('xid', ['7', '0', '4294967295'], 'impossible'),
  own('xid8', integers(64, 'unsigned')),
  own('pg_lsn', ['16/B374D848', '0/0', 'FFFFFFFF/FFFFFFFF']),
  own('pg_snapshot', ['10:20:10,14', '1:1:'], 'impossible'),
  own('txid_snapshot', ['10:20:10,14', '1:1:'], 'impossible'),
  own('int2vector', ['1 2', '', '-32768 32767']),
  own('oidvector', ['1 2', '', '0 4294967295']),
];

const derived: ColumnType[] = [
  own('integer[]', ['{1,2}', '{}', '{NULL}', '{{1,2},{3,4}}', '[-1:0]={-2147483648,2147483647}']),
  own('text[]', ['{a}', '{""}', '{NULL}', '{"NULL"}', String.raw`{"a,b","\"\\","{ }",猫😀}`]),
  own('float8[]', ['{0.5}', '{0.30000000000000004,-0,NaN,Infinity}']),
  own('timestamptz[]', ['{2024-01-02}', '{"2024-10-27 00:30:00Z","2024-10-27 01:30:00Z",infinity}']),
  own('bytea[]', [String.raw`{"\\x61"}`, String.raw`{"\\x00ff","\\x"}`]),
  own('mood[]', ['{sad}', `{it's,"a,b",NULL}`]),
  own('parcel[]', ['{"(a,1,)"}', '{"(,,)",NULL}']),
  { type: 'mood', nearest: `enum(${shared.ENUM_LIST})`, values: shared.ENUM_LABELS },
  // A composite whose parts are all null passes IS NULL, and is not null.
  own(
    'parcel',
    ['(a,1,2024-01-02)', '(,,)', '("",-0,)', '("a,""b",0.30000000000000004,"2024-10-27 01:30:00Z")'],
    'blocked',
  ),
  { type: 'price', family: 'number', nearest: 'decimal(10,2)', values: ['1.50', '0', '99999999.99'] },
  { type: 'instant', ...INSTANTS },
  { type: 'short_code', nearest: 'varchar(20)', values: ['plain', '', 'a ', '😀😀😀😀😀'] },
];

export const POSTGRES_TYPES = [
  ...numbers,
  ...texts,
  ...times,
  ...shapes,
  ...addresses,
  ...ranges,
  ...system,
  ...derived,
];
