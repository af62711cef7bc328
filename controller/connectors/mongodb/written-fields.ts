import { digest } from '../../support/digest.ts';
import type { ConnectorRun } from '../connector.ts';
import type { TargetField, WrittenField } from '../target.ts';
import type { Client } from './client.ts';
import { ID, showsWhole, type CollectionTargetSpec } from './spec.ts';

const RECORDS = 'meshops_fields';

interface FieldsRecord {
  _id: string;
  /** Each name, with a digest of the manifest under which the source last had it. */
  fields: [name: string, manifest: string][];
}

/** The fields that a Mapping which copies all has written to a collection. They tell its own from other writers'. */
export class WrittenFields {
  readonly #client: Client;
  readonly #spec: CollectionTargetSpec;
  readonly #id: string;
  readonly #manifest: string;
  #stored: FieldsRecord['fields'] = [];

  private constructor(run: ConnectorRun, client: Client, spec: CollectionTargetSpec) {
    const { source, sourceTransformers, fields, excludeColumns } = run.spec;
    this.#client = client;
    this.#spec = spec;
    this.#id = `${run.name} ${spec.collection}`;
    this.#manifest = digest([source, sourceTransformers, fields, excludeColumns]);
  }

  static async read(run: ConnectorRun, client: Client, spec: CollectionTargetSpec): Promise<WrittenFields> {
    const own = new WrittenFields(run, client, spec);
    const record = await client.run(() => client.db.collection<FieldsRecord>(RECORDS).findOne({ _id: own.#id }));
    own.#stored = record?.fields ?? [];
    return own;
  }

  /** Without those that `target.projection` leaves out, and those that `target.filter` tests. */
  get before(): WrittenField[] {
    const { projection, filter = {} } = this.#spec;
    return this.#stored
      .filter(([name]) => showsWhole(name, projection) && !Object.hasOwn(filter, name))
      .map(([name, manifest]) => ({ name, isManifestSame: manifest === this.#manifest }));
  }

  /** Before the documents are written, so that it holds after a run that is cut off. `held` are the names that they have. */
  async save(fields: readonly TargetField[], held: ReadonlySet<string>): Promise<void> {
    const written = fields.filter(({ target, readOnly, isAbsent }) => target !== ID && !readOnly && !isAbsent);
    const next = new Map(this.#stored.filter(([name]) => held.has(name) || !showsWhole(name, this.#spec.projection)));
    for (const { target } of written) next.set(target, this.#manifest);
    const sorted = [...next].sort(([a], [b]) => (a < b ? -1 : 1));
    if (digest(sorted) === digest(this.#stored)) return;
    const records = this.#client.db.collection<FieldsRecord>(RECORDS);
    await this.#client.run(() => records.replaceOne({ _id: this.#id }, { fields: sorted }, { upsert: true }));
  }
}
