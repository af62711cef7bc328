import { tagOf } from '../../rows/bson/cells.ts';
import { isRecord } from '../../support/collections.ts';
import type { Cells, PendingWrite } from '../target.ts';
import type { Client } from './client.ts';
import { RawDocument } from './decoding.ts';
import { documentOf, driverValue } from './encoding.ts';
import { filterOf } from './scanning.ts';
import { filterCell, ID, type CollectionTargetSpec } from './spec.ts';

/** The values that a filter asks of top-level fields, which a new document is given. */
export function fixedBy({ filter = {} }: CollectionTargetSpec): Cells {
  const tests = Object.entries(filter).filter(([name]) => !/^\$|\./.test(name));
  const cells = tests.map(
    ([name, test]) => [name, filterCell(isRecord(test) && '$eq' in test ? test.$eq : test)] as const,
  );
  const isValue = (cell: string): boolean => {
    const parsed: unknown = JSON.parse(cell);
    return isRecord(parsed) ? ![undefined, '$regularExpression'].includes(tagOf(parsed)) : parsed !== null;
  };
  return Object.fromEntries(cells.filter(([, cell]) => isValue(cell)));
}

/** The inserts and updates whose documents would not meet the filter. The server judges that, and writes nothing. */
export async function outsideFilter<Write extends PendingWrite>(
  client: Client,
  spec: CollectionTargetSpec,
  writes: readonly Write[],
): Promise<Write[]> {
  const stored = await storedDocuments(client, spec, writes);
  const isOutside = async (some: readonly Write[]): Promise<Write[]> => {
    const documents = some.map(({ id = '', cells }) => documentOf({ ...stored.get(id), ...cells }, client.driver));
    const stages = [{ $documents: { $literal: documents } }, { $match: filterOf(spec, client) }, { $count: 'inside' }];
    const [found] = await client.run(() => client.db.aggregate<{ inside: number }>(stages).toArray());
    if (found?.inside === some.length) return [];
    if (!found) return [...some];
    const half = Math.ceil(some.length / 2);
    return [...(await isOutside(some.slice(0, half))), ...(await isOutside(some.slice(half)))];
  };
  return isOutside(writes);
}

/** By `_id`, with just the fields that the filter could name. */
async function storedDocuments(
  client: Client,
  spec: CollectionTargetSpec,
  writes: readonly PendingWrite[],
): Promise<Map<string | undefined, Cells>> {
  const ids = writes.flatMap(({ id }) => (id === undefined ? [] : [driverValue(id, client.driver)]));
  const filter = JSON.stringify(spec.filter);
  const isNamed = (name: string): boolean => name === ID || filter.includes(JSON.stringify(name).slice(1, -1));
  const stored = new Map<string | undefined, Cells>();
  if (!ids.length) return stored;
  await client.run(async () => {
    const collection = client.db.collection<Record<string, unknown>>(spec.collection);
    for await (const bytes of collection.find({ $and: [{ [ID]: { $in: ids } }] } as object, { raw: true })) {
      const cells = new RawDocument(bytes as unknown as Buffer, client.driver).cells(isNamed);
      stored.set(cells.get(ID), Object.fromEntries(cells));
    }
  });
  return stored;
}
