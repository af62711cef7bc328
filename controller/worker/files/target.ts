import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { chmod, mkdir, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { NamedField } from '../../graphs/sync-naming.ts';
import type { FileTargetSpec } from '../../graphs/file-spec.ts';
import { convert, readsAsNumber, type Cell, type FieldType } from '../../rows/convert.ts';
import { messageOf } from '../../support/redact.ts';
import type { Run } from '../run.ts';
import { pendingIn, type Cells, type Target, type TargetRow, type Writes } from '../target.ts';
import { confined } from './confine.ts';
import { formatOf, isWorkbook } from './format.ts';
import { openFile } from './reading.ts';

/** Also text that is escaped already, so that taking one apostrophe off gives back any text. */
const FORMULA = /^'*[=+\-@\t\r]/;

/** A file is compared as a table is, and replaced in one step when something differs. */
export async function openFileTarget(
  run: Run,
  spec: FileTargetSpec,
  fields: readonly (NamedField & { type: FieldType })[],
): Promise<Target> {
  const path = await confined(run.surroundings.filesDir, spec.file);
  const previous = existsSync(path) ? await stat(path) : undefined;
  const file = previous?.size ? await openFile(run, { ...spec, totals: 'keep' }) : undefined;
  const escaping = spec.escapeFormulas !== false && !isWorkbook(spec);
  const escape = (cell: Cell): Cell =>
    escaping && cell && FORMULA.test(cell) && !readsAsNumber(cell) ? `'${cell}` : cell;
  const unescape = (text: string): string => (escaping && text[0] === "'" && FORMULA.test(text) ? text.slice(1) : text);
  const names = new Set(file?.headings.map(({ name }) => unescape(name)));
  const types = new Map(fields.map(({ target, type }) => [target, type]));
  // A workbook has no empty text, and its lines end in a line feed.
  const respell = isWorkbook(spec) ? (cell: string): Cell => cell.replace(/\r\n?/g, '\n') || null : undefined;

  async function* pages(): AsyncGenerator<TargetRow[]> {
    let count = 0;
    for await (const page of file?.pages() ?? []) {
      yield page.map(({ row: stored }) => {
        const row: TargetRow['row'] = new Map(fields.map(({ target }) => [target, null]));
        for (const [name, value] of stored)
          row.set(unescape(name), typeof value === 'string' ? unescape(value) : value);
        return { row, id: String(count++), buried: false };
      });
    }
  }

  async function* merged({ inserts, updates, deletes }: Writes, deleting: boolean): AsyncGenerator<Cell[]> {
    const changed = new Map(Array.from(updates, (text, position) => [pendingIn(text).id, position]));
    const gone = new Set(deleting ? Array.from(deletes, (text) => pendingIn(text).id) : []);
    const lineOf = (cells: Cells): Cell[] =>
      [...names].map((name) => escape(Object.hasOwn(cells, name) ? (cells[name] ?? null) : null));
    for await (const page of pages()) {
      run.progress();
      for (const { row, id } of page.filter((one) => !gone.has(one.id))) {
        const update = changed.get(id);
        const old = Object.fromEntries([...row].map(([name, value]) => [name, convert(value, 'string')]));
        yield lineOf({ ...old, ...(update !== undefined && pendingIn(updates.at(update)).cells) });
      }
    }
    for (const text of inserts) yield lineOf(pendingIn(text).cells);
  }

  return {
    names: [...names],
    column: () => ({ respell }),
    pages,
    requireAddressable: () => undefined,

    encode(row) {
      for (const name of row.keys()) names.add(name);
      return Object.fromEntries([...row].map(([name, value]) => [name, convert(value, 'string')]));
    },

    async write(writes, mayDelete) {
      const deleted = mayDelete() ? writes.deletes.length : 0;
      if (file && writes.inserts.length + writes.updates.length + deleted === 0) return;
      if (!names.size) for (const name of types.keys()) names.add(name);
      const sheet = {
        names: [...names].map((name) => String(escape(name))),
        types: [...names].map((name) => types.get(name) ?? 'string'),
        rows: merged(writes, deleted > 0),
      };
      const draft = join(dirname(path), `.meshops-${randomUUID()}`);
      try {
        await mkdir(dirname(path), { recursive: true });
        await (await formatOf(spec)).write(draft, sheet, spec, file && path);
        if (previous) await chmod(draft, previous.mode);
        await rename(draft, path);
      } catch (error) {
        await rm(draft, { force: true });
        throw new Error(`${spec.file}: ${messageOf(error)}`, { cause: error });
      }
      Object.assign(run.report, { inserted: writes.inserts.length, updated: writes.updates.length, deleted });
    },
  };
}
