import { unique } from '../../contract/mesh.ts';
import type { RunOptions } from '../../../controller/sync/plan.ts';
import { runSync } from '../../../controller/sync/pipeline.ts';
import type { Spec } from '../../support/manifests.ts';
import { aloneIn, directly, directPlan, type Openable } from '../../worker/driver-harness.ts';
import type { Mongod } from './server.ts';

export const FROM = { connection: 'shop', collection: 'a' };
export const TO = { connection: 'lake', collection: 'b', create: true };
export const COPY = { source: FROM, target: TO, mode: 'mirror', maxDeletePercent: 100 };

/** A new database, which the test reads and edits with the driver alone. */
export function mongoDatabase({ judge, config }: Mongod) {
  const database = unique('test');
  const db = judge.db(database);
  const named = (name: string) => db.collection<{ _id: number | string; v?: unknown; rank?: number }>(name);
  return {
    type: 'MongoDB',
    config: { ...config, database },
    db,
    a: named('a'),
    b: named('b'),
    fill: (name: string, documents: object[]) =>
      db.collection(name).insertMany(documents, { forceServerObjectId: true }),
    all: (name: string) => named(name).find().sort('_id').toArray(),
    /** Each document's BSON, as the server has it. */
    bytes: async (name: string) =>
      (await named(name).find({}, { raw: true }).sort('_id').toArray()).map((raw) =>
        (raw as unknown as Buffer).toString('latin1'),
      ),
  };
}

/** For Mappings from the collection `a` to the collection `b` of one database. */
export function twoCollections(server: Mongod) {
  const database = mongoDatabase(server);
  return { ...directly({ shop: database, lake: database }), ...database };
}

/** A run that the test can stop, and meddle with as it goes. */
export function watchedRun(
  database: Openable,
  spec: Spec,
  onProgress: (message: string, stop: () => void) => void,
  options: RunOptions = {},
) {
  const stopping = new AbortController();
  return runSync(directPlan({ shop: database, lake: database }, spec), options, {
    ...aloneIn(stopping.signal),
    onProgress: (message) => onProgress(message, () => stopping.abort(new Error('stopped'))),
  });
}

export const numbered = (length: number) => Array.from({ length }, (_, _id) => ({ _id, v: `value ${_id}` }));
