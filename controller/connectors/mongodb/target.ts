import { bsonValue, MISSING } from '../../rows/bson/cells.ts';
import { convert } from '../../rows/convert.ts';
import { BadValue, inColumn, type Row } from '../../rows/value.ts';
import { chunks } from '../../support/collections.ts';
import type { ConnectorRun } from '../connector.ts';
import type { Cells, Target, TypedField, UntypedTarget } from '../target.ts';
import type { Driver } from './client.ts';
import { columnsIn } from './columns.ts';
import { documentOf } from './encoding.ts';
import { fixedBy } from './own-documents.ts';
import { cellsIn } from './scanning.ts';
import { ID, MONGODB, NO_STAND_IN, showsWhole, type CollectionTargetSpec } from './spec.ts';
import { CollectionTransaction } from './transaction.ts';
import { CollectionWriter } from './writing.ts';
import { WrittenFields } from './written-fields.ts';

const PAGE_DOCUMENTS = 100;
const LARGEST_DOCUMENT_BYTES = 2 ** 24;
/** No cell of fewer characters makes a document that is too large. */
const SAFE_CHARACTERS = LARGEST_DOCUMENT_BYTES / 16;
/** What a cell has if the driver may not be able to write it. */
const DOUBTFUL = /\\u(0000|d[89a-f])|"\$(unsupported|timestamp|date":\{)/;
const EMPTY_TIMESTAMP = '{"$timestamp":{"t":0,"i":0}}';
const MOST_NAMES_NOTED = 10;

export async function describeCollection(run: ConnectorRun, spec: CollectionTargetSpec): Promise<UntypedTarget> {
  const transaction = await run.sessions.enlist(spec.connection, (connection, patience) => {
    if (connection.engine !== MONGODB) throw new Error(`${spec.connection}: ${NO_STAND_IN}`);
    return CollectionTransaction.begin(connection, spec, patience, run.context.onProgress);
  });
  const { client } = transaction;
  const { collection } = spec;
  const type = await client.typeOf(collection);
  if (!type && !spec.create)
    throw new Error(`there is no collection "${collection}" in ${spec.connection}. Set target.create to make it`);
  if (type && type !== 'collection') throw new Error(`${collection} is a ${type}. Write to an ordinary collection`);
  if (type && (await client.run(() => client.db.collection(collection).isCapped())))
    throw new Error(`${collection} is capped, and so drops documents by itself. Write to an ordinary collection`);
  const copiesAll = run.spec.copyOtherColumns ?? !run.spec.fields.length;
  const written = copiesAll ? await WrittenFields.read(run, client, spec) : undefined;
  return {
    hasTypes: false,
    holdsBson: true,
    writtenBefore: written?.before,
    open: (fields) => openTarget(run, spec, fields, { transaction, isNew: !type, written }),
  };
}

interface Described {
  transaction: CollectionTransaction;
  isNew: boolean;
  /** Present where all fields are copied. */
  written: WrittenFields | undefined;
}

/** A row's id is the cell of its `_id`. */
async function openTarget(
  run: ConnectorRun,
  spec: CollectionTargetSpec,
  fields: readonly TypedField[],
  { transaction, isNew, written }: Described,
): Promise<Target> {
  const { client } = transaction;
  const { destinationTransformers, deletionTransformers } = run.spec;
  const selection = { ...spec, isView: false };
  const fixed = Object.entries(fixedBy(spec));
  const transformers = JSON.stringify(destinationTransformers);
  const own = fields.map(({ target }) => target).filter((name) => !transformers.includes(JSON.stringify(name)));
  const hidden = [ID, ...own].find((name) => !showsWhole(name, spec.projection));
  if (hidden) throw new Error(`target.projection leaves out ${hidden}, or a part of it, which the run must compare`);
  // A transformer may name any field that some document has.
  const hasTransformers = destinationTransformers.length + deletionTransformers.length > 0;
  const others = hasTransformers ? await columnsIn(client, selection) : [];
  const names = [...new Set([...own, ...others.map(({ name }) => name)])];
  const held = new Set<string>();

  return {
    names,
    column: () => ({}),
    isUnique: () => false,
    requireAddressable: (id) => requireWritable({ [ID]: id }, client.driver),

    async *pages(wanted) {
      const read = names.filter((name) => wanted?.has(name) ?? true);
      const unwritten = new Set<string>();
      const known = new Set([ID, ...names, ...fixed.map(([name]) => name)]);
      for await (const documents of cellsIn(client, selection, written ? undefined : new Set(read))) {
        for (const page of chunks(documents, run.spec.batchSize ?? PAGE_DOCUMENTS)) {
          yield page.map((cells) => {
            for (const name of cells.keys())
              if (known.has(name)) held.add(name);
              else if (unwritten.size < MOST_NAMES_NOTED) unwritten.add(name);
            const row: Row = new Map(read.map((name) => [name, bsonValue(cells.get(name) ?? MISSING.cell)]));
            return { row, id: String(cells.get(ID)), softDeleted: false };
          });
        }
      }
      const note = `the target's fields ${[...unwritten].join(', ')} are not copied from the source, and are left alone`;
      if (unwritten.size && !run.report.notes?.includes(note)) (run.report.notes ??= []).push(note);
    },

    encode(row, id) {
      const given = [...row].map(([name, value]) => [name, convert(value, 'bson')] as const);
      const cells = Object.fromEntries(
        id === undefined ? [...fixed, ...given.filter(([, cell]) => cell !== MISSING.cell)] : given,
      );
      if (id !== undefined && ID in cells && cells[ID] !== id)
        throw new BadValue('MongoDB cannot change the _id of a document. Make it the key, or leave it out', ID);
      requireWritable(cells, client.driver);
      return cells;
    },

    async write(writes) {
      const writer = new CollectionWriter(run, spec, transaction);
      await writer.checkFilter(writes);
      if (isNew) await transaction.write(() => client.db.createCollection(spec.collection));
      await written?.save(fields, held);
      await writer.write(writes);
    },
  };
}

/** Throws a `BadValue` for what the driver or the server would change, or refuse without saying which document it was. */
function requireWritable(cells: Cells, driver: Driver): void {
  let characters = 0;
  for (const [name, cell] of Object.entries(cells)) {
    characters += name.length + (cell?.length ?? 0);
    try {
      if (cell === EMPTY_TIMESTAMP) throw new BadValue('MongoDB would put the present time for an empty timestamp');
      if (name.includes('\0') || (cell !== null && DOUBTFUL.test(cell))) documentOf({ [name]: cell }, driver);
    } catch (error) {
      throw inColumn(name, error);
    }
  }
  if (
    characters > SAFE_CHARACTERS &&
    driver.BSON.calculateObjectSize(documentOf(cells, driver)) > LARGEST_DOCUMENT_BYTES
  )
    throw new BadValue('it is larger than the 16 MiB that MongoDB allows a document');
}
