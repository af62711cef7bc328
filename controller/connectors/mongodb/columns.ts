import { liveColumn, type Column } from '../../sql/columns.ts';
import type { Client } from './client.ts';
import { TYPES } from './decoding.ts';
import { documentsIn, type Selection } from './scanning.ts';
import { ID } from './spec.ts';

/** A collection's fields are described as columns of this database, whose types the others know how to hold. */
export const DESCRIBED_AS = 'PostgreSQL';

const MOST_FIELDS = 2000;
const UUID = -1;

type Described = Omit<Parameters<typeof liveColumn>[0], 'name'>;

const plain = (native: string): Described => ({ native, declared: native });

/** The first that holds all the types of a field's values is its column. */
const HOLDERS: [types: readonly number[], Described][] = [
  [[TYPES.objectId], { native: 'character varying', declared: 'character varying(24)', length: 24 }],
  [[TYPES.string, TYPES.objectId, TYPES.symbol, TYPES.code, TYPES.regex], plain('text')],
  [[TYPES.boolean], plain('boolean')],
  [[TYPES.int32], plain('integer')],
  [[TYPES.int32, TYPES.long], plain('bigint')],
  [[TYPES.int32, TYPES.double], plain('double precision')],
  [[TYPES.int32, TYPES.long, TYPES.double, TYPES.decimal], plain('numeric')],
  [[TYPES.date], { native: 'timestamp with time zone', declared: 'timestamp(3) with time zone', fraction: 3 }],
  [[UUID], plain('uuid')],
  [[TYPES.binary], plain('bytea')],
  [[TYPES.document, TYPES.array, TYPES.timestamp], plain('json')],
];

/** One for each top-level field that any document has, for which all are read. */
export async function columnsIn(client: Client, selection: Selection): Promise<Column[]> {
  const types = new Map<string, Set<number>>();
  const order: string[] = [];
  for await (const documents of documentsIn(client, selection)) {
    for (const document of documents) {
      let previous: string | undefined;
      for (const element of document.elements()) {
        const { name, type } = element;
        let own = types.get(name);
        if (!own) {
          if (types.size >= MOST_FIELDS) throw tooMany(selection);
          types.set(name, (own = new Set()));
          order.splice(previous === undefined ? 0 : order.indexOf(previous) + 1, 0, name);
        }
        if (type !== TYPES.null) own.add(document.isUuid(element) ? UUID : type);
        previous = name;
      }
    }
  }
  return order.map((name) => ({
    ...columnFor(name, [...(types.get(name) ?? [])]),
    primaryKey: name === ID && !selection.isView,
  }));
}

/** It has no native type where the values have none in common, or there are no values. */
function columnFor(name: string, types: readonly number[]): Column {
  const [, described] = HOLDERS.find(([held]) => types.length && types.every((type) => held.includes(type))) ?? [];
  return described ? liveColumn({ name, ...described }) : { name, type: 'text' };
}

function tooMany({ collection }: Selection): Error {
  return new Error(
    `the documents of ${collection} have more than ${MOST_FIELDS} different top-level fields. Choose some with projection`,
  );
}
