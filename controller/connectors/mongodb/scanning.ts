import type { Document } from 'mongodb';
import { KeyIndex } from '../../rows/key-index.ts';
import type { Client } from './client.ts';
import { RawDocument } from './decoding.ts';
import { driverValue } from './encoding.ts';
import { filterCell, ID, type CollectionSpec } from './spec.ts';

/** The server also ends a batch at 16 MiB. */
const BATCH_DOCUMENTS = 2000;

export interface Selection extends CollectionSpec {
  /** In a view or a time series, an `_id` may repeat. */
  isView: boolean;
}

export function filterOf({ filter }: Pick<CollectionSpec, 'filter'>, { driver }: Client): Document {
  return driverValue(filterCell(filter), driver) as Document;
}

/**
 * In the order in which they are stored. An update moves no document in that order, and an insert goes to its end, so
 * none is missed that is there throughout, or that a new one takes the place of. A walk along an index would miss those.
 */
export async function* documentsIn(client: Client, selection: Selection): AsyncGenerator<RawDocument[]> {
  const { collection, projection } = selection;
  const cursor = client.db.collection(collection).find(filterOf(selection, client), {
    raw: true,
    projection,
    batchSize: BATCH_DOCUMENTS,
    hint: { $natural: 1 },
  });
  const nextBatch = (): Promise<Buffer[]> => {
    const batch = client.run(async () => ((await cursor.hasNext()) ? cursor.readBufferedDocuments() : []));
    // The reader may stop before it awaits this one.
    batch.catch(() => undefined);
    return batch as Promise<unknown[]> as Promise<Buffer[]>;
  };
  try {
    for (let next = nextBatch(), batch = await next; batch.length; batch = await next) {
      next = nextBatch();
      yield batch.map((bytes) => new RawDocument(bytes, client.driver));
    }
  } finally {
    await client.run(() => cursor.close()).catch(() => undefined);
  }
}

/** The cells of each document, and always its `_id`. One that is deleted and inserted again meanwhile comes only once. */
export async function* cellsIn(
  client: Client,
  selection: Selection,
  wanted: ReadonlySet<string> | undefined,
): AsyncGenerator<Map<string, string>[]> {
  const seen = new KeyIndex();
  const isWanted = (name: string): boolean => name === ID || (wanted?.has(name) ?? true);
  const isNew = (id: string | undefined): boolean =>
    selection.isView || id === undefined || seen.claim(id, 0) === undefined;
  for await (const documents of documentsIn(client, selection))
    yield documents.map((document) => document.cells(isWanted)).filter((cells) => isNew(cells.get(ID)));
}
