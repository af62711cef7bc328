import type { Connector, Row } from '../connectors/modules/contract.ts';
import { Calls } from '../connectors/modules/host/calls.ts';
import type { LoadedModule, ModuleRequest } from '../connectors/modules/loader.ts';
import { moduleRow, rowText } from '../connectors/modules/row-text.ts';
import { groupBy } from '../support/collections.ts';

export interface KeptRows {
  rows: Row[];
}

/** A module whose rows are in memory. With `real`, it has the functions and the columns that that one has. */
export function standInModule(kept: KeptRows, { side, dryRun }: ModuleRequest, real?: LoadedModule): LoadedModule {
  const calls = new Calls(() => Promise.resolve({ default: connectorOf(kept) }), { options: {}, side, dryRun });
  return {
    async load() {
      const own = await calls.load();
      return real ? real.load() : own;
    },
    describe: () => (real ?? calls).describe(),
    setFields: (fields) => calls.setFields(fields),
    read: (mostRows) => calls.read(mostRows),
    write: (batch) => calls.write(batch),
    commit: () => calls.commit(),
    close: () => (real ?? calls).close(),
    settle: () => Promise.resolve(),
    end: async () => real?.end(),
  };
}

function connectorOf(kept: KeptRows): Connector {
  const textOf = (row: Row): string => rowText(row, () => undefined);
  /** The same for a row that is kept, and for its copy that a run hands back. */
  const identityOf = (row: Row): string => textOf(moduleRow(textOf(row)));
  function replace(gone: readonly Row[], added: readonly Row[]): void {
    const pool = groupBy(gone, identityOf);
    const staying = gone.length ? kept.rows.filter((row) => !pool.get(identityOf(row))?.pop()) : kept.rows;
    kept.rows = staying.concat(added);
  }
  return {
    read: () => kept.rows,
    insert: (rows) => replace([], rows),
    update: (updates) =>
      replace(
        updates.map(({ old }) => old),
        updates.map(({ row }) => row),
      ),
    delete: (rows) => replace(rows, []),
  };
}
