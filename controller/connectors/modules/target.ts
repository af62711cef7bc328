import { setImmediate } from 'node:timers/promises';
import type { Cell } from '../../rows/convert.ts';
import { toJson, type Row } from '../../rows/value.ts';
import { withCommas } from '../../support/collections.ts';
import type { Spool } from '../../support/spool.ts';
import type { ConnectorRun } from '../connector.ts';
import { parseWrite, type PendingWrite, type Target, type TypedField, type UntypedTarget } from '../target.ts';
import type { Batch } from './loader.ts';
import { engineRow, moduleRow } from './row-text.ts';
import { RunningModule, typesOf, USUAL_BATCH_ROWS } from './running-module.ts';
import type { ModuleSpec } from './spec.ts';
import { TargetCells } from './target-cells.ts';

const BATCH_CHARACTERS = 2 ** 22;

/** Deletes come last, so that a module that fails before them has deleted nothing. */
const STEPS = [
  { action: 'insert', counted: 'inserted' },
  { action: 'update', counted: 'updated' },
  { action: 'delete', counted: 'deleted' },
] as const;

export async function describeModuleTarget(run: ConnectorRun, spec: ModuleSpec): Promise<UntypedTarget> {
  const running = new RunningModule(run, spec, 'target');
  const { functions, declared } = await running.load();
  return {
    hasTypes: false,
    keptTypes: { stored: typesOf(declared), areFixed: true },
    async open(fields) {
      await running.call((module) => {
        requireFunctions(functions, run, fields);
        return module.setFields(fields.map(({ target, type, key = false }) => ({ name: target, type, key })));
      });
      return targetOf(run, running, fields, functions.includes('commit'));
    },
  };
}

function requireFunctions(
  has: readonly string[],
  { spec: { mode } }: ConnectorRun,
  fields: readonly TypedField[],
): void {
  const updates = mode !== 'insertOnly' && fields.some(({ key }) => key);
  const needed = ['read', 'insert', ...(updates ? ['update'] : []), ...(mode === 'mirror' ? ['delete'] : [])];
  const lacking = needed.filter((name) => !has.includes(name));
  if (lacking.length)
    throw new Error(
      `mode ${mode} needs a default export with ${needed.join(', ')}, and it lacks ${lacking.join(', ')}`,
    );
}

/** A row's id is its position among those that the module gave. */
function targetOf(run: ConnectorRun, running: RunningModule, fields: readonly TypedField[], commits: boolean): Target {
  const { batchSize = USUAL_BATCH_ROWS } = run.spec;
  const jsonColumns = fields.filter(({ type }) => type === 'json').map(({ target }) => target);
  const names = fields.map(({ target }) => target);
  const cells = new TargetCells(fields);
  const stored = run.spool();
  let reading: Promise<void> | undefined;

  async function readStored(): Promise<void> {
    const { columns } = await running.read((rows) => rows.forEach((text) => stored.push(text)));
    const given = columns.map(({ name }) => name);
    const lacking = fields.find(({ key, target }) => key && !given.includes(target));
    // Each run would insert all rows again.
    if (lacking && stored.length && !run.spec.destinationTransformers.length)
      throw new Error(`${running.label}: no row that it reads has the key column ${lacking.target}`);
    names.push(...given.filter((name) => !names.includes(name)));
  }

  function rowAt(position: number): Row {
    const { row, faults = [] } = engineRow(stored.at(position), names);
    for (const [name, cause] of faults)
      throw new Error(`${running.label}: row ${position + 1}, column ${name}: ${cause}`);
    for (const name of jsonColumns) {
      const value = row.get(name);
      // The engine takes text in a column of JSON for the whole document.
      if (typeof value === 'string') row.set(name, toJson(value));
    }
    return row;
  }

  function batchOf(action: Batch['action'], writes: readonly PendingWrite[]): Batch {
    const oldRow = ({ id }: PendingWrite): ReturnType<typeof moduleRow> => moduleRow(stored.at(Number(id)));
    if (action === 'insert') return { action, rows: writes.map((write) => cells.decode(write.cells)) };
    if (action === 'delete') return { action, rows: writes.map(oldRow) };
    const updates = writes.map((write) => {
      const old = oldRow(write);
      const changed = cells.decode(write.cells);
      return { old, changed, row: { ...old, ...changed } };
    });
    return { action, rows: updates };
  }

  function* batchesIn(spool: Spool): Generator<PendingWrite[]> {
    let batch: PendingWrite[] = [];
    let characters = 0;
    for (const text of spool) {
      const write = parseWrite(text);
      characters += text.length + (write.id === undefined ? 0 : stored.at(Number(write.id)).length);
      if (batch.push(write) < batchSize && characters < BATCH_CHARACTERS) continue;
      yield batch;
      batch = [];
      characters = 0;
    }
    if (batch.length) yield batch;
  }

  return {
    names,
    column: (name) => (jsonColumns.includes(name) ? { type: 'json', normalize: withoutJsonNull } : {}),
    isUnique: () => false,
    requireAddressable: () => undefined,
    encode: (row) => cells.encode(row),

    async *pages() {
      await (reading ??= readStored());
      for (let from = 0; from < stored.length; from += batchSize) {
        await setImmediate();
        const positions = Array.from({ length: Math.min(batchSize, stored.length - from) }, (_, n) => from + n);
        yield positions.map((position) => ({ row: rowAt(position), id: String(position), softDeleted: false }));
      }
    },

    async write(writes) {
      const done = { inserted: 0, updated: 0, deleted: 0 };
      for (const { action, counted } of STEPS) {
        for (const batch of batchesIn(writes[`${action}s`])) {
          run.progress(`${counted} ${withCommas(done[counted])}`);
          await running.call((module) => module.write(batchOf(action, batch)));
          done[counted] += batch.length;
          if (!commits) Object.assign(run.report, done);
        }
      }
      const hasWritten = Object.values(done).some(Boolean);
      if (hasWritten) await running.call((module) => module.commit());
      Object.assign(run.report, done);
      await running.close({ settles: hasWritten });
    },
  };
}

/** JavaScript has one null for both. */
function withoutJsonNull(cell: string): Cell {
  return cell.trim() === 'null' ? null : cell;
}
