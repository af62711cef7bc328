import { setImmediate } from 'node:timers/promises';
import { convert, valueOf } from '../../rows/convert.ts';
import { BadValue } from '../../rows/value.ts';
import { uniqueBy } from '../../support/collections.ts';
import type { Spool } from '../../support/spool.ts';
import type { ConnectorRun } from '../connector.ts';
import type { Source, SourceRow } from '../source.ts';
import type { Column, FieldType } from './contract.ts';
import { engineRow } from './row-text.ts';
import { RunningModule, typesOf } from './running-module.ts';
import type { ModuleSpec } from './spec.ts';

interface Reading {
  /** Each page as its rows' texts, a line for each. */
  pages: Spool;
  rows: number;
  declared: Column[];
  found: Column[];
}

/**
 * The module is read to its end at once, into a spool. So a column that only its last row has is known in time, nothing
 * is written if it fails, and the engine's several passes cost it one. Only a check of deletes runs it a second time.
 */
export async function openModuleSource(run: ConnectorRun, spec: ModuleSpec): Promise<Source> {
  const first = await read(run, spec);
  const { declared, found } = first;
  const isEmpty = first.rows === 0;
  const types = typesOf(declared);
  const named = uniqueBy([...declared, ...found, ...(isEmpty ? columnsNamedIn(run) : [])], ({ name }) => name);
  const foundTypes = typesOf(found);
  const headings = named.map(({ name }) => ({ name, type: types.get(name) ?? foundTypes.get(name) }));
  let second: Promise<Reading> | undefined;

  return {
    headings,
    hasUnknownColumns: isEmpty,
    hasPlainText: true,
    ignoresAmong: true,
    async *pages(wanted, { steady, onTotal } = {}) {
      const { pages, rows } = steady ? await (second ??= read(run, spec)) : first;
      const names = headings.map(({ name }) => name).filter((name) => wanted?.has(name) ?? true);
      onTotal?.(rows);
      let number = 0;
      for (const page of pages) {
        // Nothing else here would let the worker answer the hub.
        await setImmediate();
        yield page.split('\n').map((text) => typed({ ...engineRow(text, names), place: `row ${++number}` }, types));
      }
    },
  };
}

async function read(run: ConnectorRun, spec: ModuleSpec): Promise<Reading> {
  const running = new RunningModule(run, spec, 'source');
  const pages = run.spool();
  const { functions, declared } = await running.load();
  if (!functions.includes('read'))
    throw new Error(`${running.label}: its default export must be a function that gives rows, or an object with read`);
  let rows = 0;
  const found = await running.readAll((page) => {
    rows += page.length;
    pages.push(page.join('\n'));
  });
  await running.close({ settles: false });
  return { pages, rows, declared, found };
}

/** With no rows, nothing says that a column is missing. */
function columnsNamedIn({ spec: { fields } }: ConnectorRun): Column[] {
  const used = fields.flatMap(({ source, lookup }) => source ?? Object.values(lookup?.match ?? {}));
  return used.map((name) => ({ name }));
}

function typed(given: SourceRow, types: ReadonlyMap<string, FieldType>): SourceRow {
  const { row } = given;
  let { faults } = given;
  for (const [name, type] of types) {
    const value = row.get(name) ?? null;
    try {
      if (value !== null && type !== 'json') row.set(name, valueOf(convert(value, type), type));
    } catch (error) {
      if (!(error instanceof BadValue)) throw error;
      row.set(name, null);
      faults = new Map(faults).set(name, error.message);
    }
  }
  return { ...given, faults };
}
