import { z } from 'zod';
import { hasFilter } from '../../sql/query.ts';
import { isRecord } from '../../support/collections.ts';
import { Inexpressible, type Remark } from '../drafts.ts';
import { unless } from '../mapper/records.ts';
import { withoutEmpty } from '../unknown-keys.ts';
import { collectionSettings, collectionSource, collectionTarget } from './beetl-mongodb.ts';
import { beetlSource, placeOf, type Place } from './beetl-sources.ts';
import type { Format } from './conversion.ts';
import { contentOf, originAt } from './input.ts';

/** The Polars types that Beetl casts to. A column of any other keeps the type that it has. */
const TYPES: [RegExp, string][] = [
  [/^(Int(8|16|32)|UInt(8|16))$/i, 'integer'],
  [/^(Int64|UInt32)$/i, 'bigint'],
  [/^(UInt64|Float(32|64))$/i, 'decimal'],
  [/^Boolean$/i, 'boolean'],
  [/^(Utf8|String)$/i, 'text'],
];

const names = z.array(z.string()).default([]);
const transformers = z.array(z.looseObject({ transformer: z.string() })).default([]);
const side = z
  .strictObject({
    table: z.string().optional(),
    query: z.string().optional(),
    ...collectionSettings,
    uniqueColumns: names,
    uniqueFields: names,
    unique_fields: names,
    skipColumns: names,
    soft_delete: z.boolean().optional(),
  })
  .prefault({});
const column = z.strictObject({ name: z.string(), type: z.string().default(''), unique: z.boolean().optional() });

const sync = z.strictObject({
  name: z.string().optional(),
  source: z.string(),
  sourceConfig: side,
  destination: z.string(),
  destinationConfig: side,
  comparisonColumns: z.union([z.array(column).min(1), z.record(z.string(), z.string())]),
  sourceTransformers: transformers,
  destinationTransformers: transformers,
  insertionTransformers: transformers,
  deletionTransformers: transformers,
});
type Sync = z.infer<typeof sync>;

const config = z.strictObject({
  version: z.literal('V1').optional(),
  sources: z.array(beetlSource),
  sync: z.array(sync),
});

export const beetl: Format = {
  name: 'a Beetl config',
  recognises: (value) => isRecord(value) && 'sync' in value,

  draft(input, drafts, settings) {
    const content = contentOf(input, config, drafts);
    const places = new Map(
      content.sources.map((source, index) => {
        const origin = originAt(input, ['sources', index], `source ${source.name}`);
        return [source.name, placeOf(source, origin, drafts, settings)];
      }),
    );
    const place = (name: string): Exclude<Place, string> => {
      const found = places.get(name) ?? `there is no source "${name}"`;
      if (typeof found === 'string') throw new Inexpressible(found);
      return found;
    };
    const steps = content.sync.map((one, index) => {
      const label = one.name ?? `${one.source} to ${one.destination}`;
      const name = drafts.name('Mapping', label);
      drafts.add(originAt(input, ['sync', index], `sync ${label}`), (remark) => ({
        kind: 'Mapping',
        metadata: { name },
        spec: { title: unless(name, one.name), ...mappingOf(one, place(one.source), place(one.destination), remark) },
      }));
      return `Mapping/${name}`;
    });
    if (steps.length < 2) return;
    drafts.add(originAt(input, ['sync'], 'the whole config, in order'), () => ({
      kind: 'Batch',
      metadata: { name: 'all' },
      spec: { steps },
    }));
  },
};

function mappingOf(
  one: Sync,
  from: Exclude<Place, string>,
  to: Exclude<Place, string>,
  remark: Remark,
): Record<string, unknown> {
  const { destinationConfig, sourceTransformers, destinationTransformers, insertionTransformers } = one;
  const whyNot = whyNoDeletes(one);
  if (whyNot) remark(`it only inserts and updates, since ${whyNot}`, 'to do');
  else if (destinationConfig.query)
    remark('it reads the destination table itself, in place of destinationConfig.query');
  return withoutEmpty({
    source: sourceOf(one, from),
    target: targetOf(one, to, !whyNot, remark),
    mode: whyNot ? 'upsert' : 'mirror',
    sourceTransformers,
    destinationTransformers,
    fields: fieldsOf(one, (type) => typeFor(type, from, to), remark),
    insertionTransformers,
    deletionTransformers: whyNot ? undefined : one.deletionTransformers,
  });
}

function sourceOf({ sourceConfig }: Sync, from: Exclude<Place, string>): Record<string, unknown> {
  if ('file' in from) return from;
  return { connection: from.connection, ...(from.isMongo ? collectionSource(sourceConfig) : selection(sourceConfig)) };
}

function targetOf(
  { destinationConfig }: Sync,
  to: Exclude<Place, string>,
  deletes: boolean,
  remark: Remark,
): Record<string, unknown> {
  if ('file' in to) return { file: to.file, sheet: to.sheet, delimiter: to.delimiter };
  const { connection, isMongo } = to;
  if (isMongo) return { connection, ...collectionTarget(destinationConfig) };
  // Beetl deletes every row that the source lacks, however the source is filtered.
  return { connection, table: destinationTable(destinationConfig, remark), where: deletes ? [] : undefined };
}

/** A mirror of the whole table would delete rows that Beetl keeps. */
function whyNoDeletes({ destinationConfig: { query, soft_delete }, deletionTransformers }: Sync): string | undefined {
  const dropped = deletionTransformers.length ? '. Its deletionTransformers were dropped' : '';
  if (soft_delete) return `meshops has no soft_delete, and a mirror would remove the rows${dropped}`;
  if (!query || !(hasFilter(query) || /\bjoin\b/i.test(query))) return undefined;
  return `destinationConfig.query picks its rows. To delete too, say which with target.where, and set mode: mirror${dropped}`;
}

function selection({ query, table }: Sync['sourceConfig']): { query: string } | { table: string } {
  if (query) return { query };
  if (!table) throw new Inexpressible('sourceConfig has no table or query');
  return table.includes('.') ? { query: `SELECT * FROM ${table}` } : { table };
}

function destinationTable({ table }: Sync['destinationConfig'], remark: Remark): string {
  if (!table) throw new Inexpressible('destinationConfig has no table');
  const plain = table.replace(/^(public|dbo)\./, '');
  if (plain !== table) remark(`its target is ${plain}, in the connection's default schema`);
  return plain;
}

/** In a collection, `bigint` would make a Long of each Int32, and `decimal` a Decimal128 of each Double. */
function typeFor(polars: string, from: Exclude<Place, string>, to: Exclude<Place, string>): string | undefined {
  const type = TYPES.find(([pattern]) => pattern.test(polars))?.[1];
  if ('file' in to || !to.isMongo) return type;
  if (type === 'bigint') return 'integer';
  return /^Float/i.test(polars) && !('file' in from) ? undefined : type;
}

function fieldsOf(
  { comparisonColumns: given, destinationConfig }: Sync,
  typeOf: (polars: string) => string | undefined,
  remark: Remark,
): unknown[] {
  const { uniqueFields, unique_fields, skipColumns } = destinationConfig;
  const uniqueColumns = [...destinationConfig.uniqueColumns, ...uniqueFields, ...unique_fields];
  const columns = Array.isArray(given)
    ? given
    : Object.entries(given).map(([name, type], index) => ({ name, type, unique: index === 0 }));
  const marked = columns.filter(({ unique }) => unique).map(({ name }) => name);
  const keys = marked.length ? marked : uniqueColumns;
  if (!keys.length || !keys.every((key) => columns.some(({ name }) => name === key))) {
    throw new Inexpressible('its comparisonColumns do not hold its key');
  }
  if (uniqueColumns.length && uniqueColumns.toSorted().join() !== keys.toSorted().join()) {
    remark(`it finds the rows to change by ${keys.join(', ')}, and not by uniqueColumns`);
  }
  const skippedKeys = keys.filter((key) => skipColumns.includes(key));
  if (skippedKeys.length)
    remark(`it inserts no rows, since skipColumns has the key ${skippedKeys.join(', ')}`, 'to do');
  return columns.map(({ name, type }) => ({
    source: name,
    key: unless(false, keys.includes(name)),
    type: typeOf(type),
    readOnly: unless(false, skipColumns.includes(name)),
  }));
}
