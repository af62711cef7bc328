import type { Session } from '../sessions.ts';
import type { Story } from './story.ts';
import { dateOf, REFUSED, type Row } from './tables.ts';

const SHOWN_CHARACTERS = 20;

/** A row as the judge compares it. `standing` is `us` unless it is another writer's, or a closed version. */
interface Seen {
  table: number;
  key: string;
  code: string;
  values: string;
  parents: unknown[];
  standing: string;
}

function seenIn([table, id, code, standing, ...values]: readonly unknown[]): Seen {
  return {
    table: Number(table),
    key: `t${String(table)} ${String(id)}`,
    code: `t${String(table)} ${String(code)}`,
    values: JSON.stringify([code, ...values]),
    parents: values.slice(-2),
    standing: String(standing),
  };
}

function seenOf({ table, id, code, text, times, day, parents }: Row) {
  const start = text?.repeat(Math.min(times, SHOWN_CHARACTERS));
  const bytes = text === null ? null : Buffer.byteLength(text) * times;
  const cells = [table, id, code, 'us', start, bytes, dateOf(day), parents[0], parents[1]];
  return seenIn(cells.map((cell) => cell?.toString() ?? null));
}

const isOurs = ({ standing }: Seen) => standing === 'us';
const listOf = (rows: readonly Seen[]) =>
  rows
    .map(({ key, standing, values }) => `${key} ${standing} ${values}`)
    .sort()
    .join('\n');

/** What one run must make of the target, and must say that it did. */
function outcomeOf({ mode, schema, creates }: Story, source: readonly Seen[], target: readonly Seen[]) {
  const ours = target.filter(isOurs);
  const hasKey = (rows: readonly Seen[], { key }: Seen) => rows.some((row) => row.key === key);
  const surplus = ours.filter((row) => !hasKey(source, row));
  const outdated = ours.filter((old) => !source.some(({ key, values }) => key === old.key && values === old.values));
  const current = mode === 'upsert' ? [...source, ...surplus] : source;
  const closed = mode === 'history' ? outdated.map((row) => ({ ...row, standing: 'closed' })) : [];
  const isOrphan = ({ table, parents }: Seen) =>
    schema[table]?.some(({ parent }, at) => {
      return parents[at] !== null && !current.some(({ key }) => key === `t${parent} ${String(parents[at])}`);
    });
  return {
    list: listOf([...current, ...closed, ...target.filter((row) => !isOurs(row))]),
    counts: {
      inserted: source.filter((row) => !hasKey(ours, row)).length,
      updated: outdated.length - surplus.length,
      deleted: mode === 'upsert' ? 0 : surplus.length,
    },
    isPossible:
      new Set(current.map(({ code }) => code)).size === current.length &&
      !current.some(({ values }) => values.includes(REFUSED)) &&
      (creates || !current.some(isOrphan)),
  };
}

/**
 * A reader of the target, which is told what the source's writers commit. It holds that the target only ever changes, in
 * one step, to what a run must make of one moment of the source, and never goes back to an earlier one.
 */
export function judgeOf(story: Story, reader: Session, schemaName: string) {
  const { schema, mode, hasStrangers, creates } = story;
  const owner = hasStrangers ? 'owner' : `'us'`;
  const standing = mode === 'history' ? `CASE WHEN valid_to IS NULL THEN 'us' ELSE 'closed' END` : owner;
  let tables = creates ? [] : [...schema.keys()];
  /** Those that a run may still copy, oldest first. */
  let moments: Seen[][] = [];
  let target: Seen[] = [];

  /** In one statement, and so at one moment. A table that is yet to be made has no rows. */
  async function read() {
    if (tables.length < schema.length) {
      const made = await reader.rows(
        `SELECT table_name FROM information_schema.tables WHERE table_schema = '${schemaName}'`,
      );
      tables = [...schema.keys()].filter((table) => made.flat().includes(`t${table}`));
    }
    const selects = tables.map((table) => {
      const parents = [0, 1].map((at) => (schema[table]?.[at] ? `r${at}` : 'NULL + 0'));
      return `SELECT ${table}, id, code, ${standing}, left(v, ${SHOWN_CHARACTERS}), octet_length(v), CAST(changed AS date), ${parents.join()}
        FROM t${table}`;
    });
    return selects.length ? (await reader.rows(selects.join(' UNION ALL '))).map(seenIn) : [];
  }

  const outcomes = () => moments.map((source) => outcomeOf(story, source, target));

  function mismatch(verdict: string, now: readonly Seen[]) {
    const allowed = outcomes().map(({ list }) => `\n\nallowed:\n${list}`);
    return new Error(`${verdict}\n\nbefore:\n${listOf(target)}\n\nnow:\n${listOf(now)}${allowed.join('')}`);
  }

  const judge = {
    /** The counts of each change that it has seen since `begin`. */
    commits: [] as ReturnType<typeof outcomeOf>['counts'][],

    /** Before a run, with the source's rows. It takes the target as it finds it. */
    async begin(source: readonly Row[]) {
      moments = [source.map(seenOf)];
      target = await read();
      judge.commits = [];
    },

    hasRows: () => target.some(isOurs),

    noteMoment: (source: readonly Row[]) => void moments.push(source.map(seenOf)),

    /** Call it at least once between any two commits. */
    async look() {
      const now = await read();
      if (listOf(now) === listOf(target)) return;
      const possible = outcomes();
      const moment = possible.findIndex(({ list }) => list === listOf(now));
      const counts = possible[moment]?.counts;
      if (!counts) throw mismatch('a reader saw a target that is of no one moment of the source', now);
      judge.commits.push(counts);
      moments = moments.slice(moment);
      target = now;
    },

    requireCurrent() {
      if (!outcomes().some(({ list }) => list === listOf(target)))
        throw mismatch('after a green run, the target is not as the source was at any moment of it', target);
    },

    /** Whether the target's constraints allow a run, whichever moment it takes. */
    isPossible: () => outcomes().every(({ isPossible }) => isPossible),
  };
  return judge;
}
