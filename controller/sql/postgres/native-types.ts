import { designOf, typeOnly, wholeNumberType, type NativeTypes } from '../native-types.ts';

const MOST_DIGITS = 1000;
const LONGEST_VARCHAR = 10_485_760;
const PLAIN = { boolean: 'boolean', date: 'date', binary: 'bytea', json: 'json', uuid: 'uuid' };
const MOMENTS = {
  time: ['time', 'without'],
  datetime: ['timestamp', 'without'],
  instant: ['timestamp', 'with'],
} as const;
/** Not money, whose places depend on the locale, nor those whose values name a database's own objects. */
const BUILT_IN = new Set(
  `smallint,integer,bigint,numeric,real,double precision,boolean,text,character,character varying,bpchar,"char",name,bytea,uuid
  ,json,jsonb,jsonpath,xml,date,interval,time without time zone,time with time zone,timestamp without time zone
  ,timestamp with time zone,inet,cidr,macaddr,macaddr8,bit,"bit",bit varying,tsvector,tsquery,oid,pg_lsn,point,line,lseg,box
  ,path,polygon,circle`.split(/\s*,/),
);
const RANGE = /^(int[48]|num|date|ts|tstz)(multi)?range$/;
const INTERVAL_FIELDS = /(?<=^interval)( (year|month|day|hour|minute|second|to))+/;
const WITHOUT_ORDER = /^(json|xml|point|line|lseg|box|path|polygon|circle|jsonpath|\w*_snapshot|[xc]id)$/;

export const nativeTypes: NativeTypes = {
  typeFor(wanted, { keyParts }) {
    switch (wanted.kind) {
      case 'integer':
        return designOf(wholeNumberType(wanted.bits));
      case 'float':
        return designOf(wanted.bits > 32 ? 'double precision' : 'real');
      case 'decimal': {
        const { precision = Infinity, scale = 0 } = wanted;
        return designOf(precision <= MOST_DIGITS ? `numeric(${precision},${scale})` : 'numeric');
      }
      case 'time':
      case 'datetime':
      case 'instant': {
        const [name, zone] = MOMENTS[wanted.kind];
        return designOf(`${name} ${zone} time zone`, { fraction: 6 });
      }
      case 'text': {
        const { length = Infinity } = wanted;
        return length <= LONGEST_VARCHAR ? designOf(`character varying(${length})`, { length }) : designOf('text');
      }
      default:
        return designOf(wanted.kind === 'json' && keyParts ? 'jsonb' : PLAIN[wanted.kind]);
    }
  },

  copyOf(column, { keyParts }) {
    const { declared = '' } = column;
    const element = declared
      .replace(/\(\d+(,-?\d+)?\)/, '')
      .replace(/\[\]$/, '')
      .replace(INTERVAL_FIELDS, '');
    const isBuiltIn = BUILT_IN.has(element) || RANGE.test(element);
    return isBuiltIn && !(keyParts && WITHOUT_ORDER.test(element))
      ? { ...typeOnly(column), collation: undefined }
      : undefined;
  },

  isNameTooLong: (name) => Buffer.byteLength(name) > 63,
  alterColumn: (quoted, { declared, nullable }) =>
    `ALTER COLUMN ${quoted} TYPE ${String(declared)}${nullable ? `, ALTER COLUMN ${quoted} DROP NOT NULL` : ''}`,
  autoIncrementKey: 'serial PRIMARY KEY',
};
