import { bsonValue, MISSING, whyUnsupported } from '../../rows/bson/cells.ts';
import { lineOf } from '../../rows/lines.ts';
import { plainOf, textOf } from '../../rows/value.ts';
import { maskedColumn, maskerFor, type Masking } from '../driver/masking.ts';
import type { OpenRelation, Reader } from '../driver/reader.ts';
import type { Client } from './client.ts';
import { columnsIn } from './columns.ts';
import { cellsIn } from './scanning.ts';
import { MONGODB, type CollectionSpec } from './spec.ts';

/** Gives documents as lines of the cells of `rows/bson/cells.ts`, so that another worker can read them too. */
export function documentReader(client: Client, masking: Masking): Reader {
  const hasNoTables = (): Promise<never> =>
    Promise.reject(new Error(`${client.name} is MongoDB, which has collections and no tables`));
  return {
    engine: MONGODB,
    open: (spec) => ('collection' in spec ? openCollection(client, spec, masking) : hasNoTables()),
    tables: hasNoTables,
    close: () => client.close(),
  };
}

async function openCollection(client: Client, spec: CollectionSpec, masking: Masking): Promise<OpenRelation> {
  const type = await client.typeOf(spec.collection);
  if (!type) throw new Error(`there is no collection "${spec.collection}" in ${client.name}`);
  const selection = { ...spec, isView: type !== 'collection' };
  const maskers = new Map<string, (text: string) => string>();
  for (const { column, mask } of masking.columns) maskers.set(column, await maskerFor(mask, masking.key));
  const columns = (await columnsIn(client, selection)).map((column) => {
    const mask = masking.columns.find((one) => one.column === column.name)?.mask;
    return mask ? maskedColumn(column, mask) : column;
  });

  function cellIn(cells: ReadonlyMap<string, string>, name: string): string {
    const cell = cells.get(name) ?? MISSING.cell;
    const masker = maskers.get(name);
    if (!masker || whyUnsupported(cell)) return cell;
    const value = plainOf(bsonValue(cell));
    return value === null ? cell : JSON.stringify(masker(textOf(value)));
  }

  return {
    columns,
    isQuery: false,
    uniqueKeys: [],
    async *lines(wanted) {
      const names = wanted.map(({ name }) => name);
      for await (const documents of cellsIn(client, selection, new Set(names)))
        if (documents.length) yield documents.map((cells) => lineOf(names.map((name) => cellIn(cells, name))));
    },
  };
}
