import { expect } from 'vitest';
import type { Spec } from '../../support/manifests.ts';
import { mapping, type Databases } from '../harness.ts';
import type { ColumnType } from './column-type.ts';

/** A fault that every type shares would take minutes to show for each. */
const MOST_FAILURES = 4;

/** `TYPES='^(date|time)'` narrows the suite to the types that match. */
const isWanted = ({ type }: ColumnType) => new RegExp(process.env.TYPES ?? '').test(type);

type Check = (types: ColumnType[]) => Promise<void>;

/** Halves each group that fails until the types at fault stand alone, and fails once for each, by its name. */
export async function checkGroups(groups: ColumnType[][], check: Check) {
  const failures: Error[] = [];
  async function search(group: ColumnType[]) {
    if (group.length === 0 || failures.length === MOST_FAILURES) return;
    try {
      await check(group);
    } catch (error) {
      const known = failures.length;
      const half = Math.floor(group.length / 2);
      if (half > 0) for (const part of [group.slice(0, half), group.slice(half)]) await search(part);
      if (failures.length > known) return;
      const failure = error as Error;
      failure.message = `${group.map(({ type }) => type).join(' with ')}: ${failure.message}`;
      failures.push(failure);
    }
  }
  for (const group of groups) await search(group.filter(isWanted));
  if (failures.length === MOST_FAILURES) failures.push(new Error('No more types were tried. TYPES chooses which are.'));
  if (failures.length > 0) throw new AggregateError(failures);
}

/** Checks the types as columns of one table, which is quick. */
export const together = (types: ColumnType[], check: Check) => checkGroups([types], check);

export const eachAlone = (types: ColumnType[], check: (type: ColumnType) => Promise<void>) =>
  checkGroups(
    types.map((type) => [type]),
    async (group) => {
      for (const type of group) await check(type);
    },
  );

type Outcome = Awaited<ReturnType<Databases['run']>>;

export function expectComplete(outcome: Outcome, counts: Partial<Outcome>) {
  const nothing = { inserted: 0, updated: 0, deleted: 0, rejected: 0, duplicate: 0 };
  expect(outcome, outcome.reason).toMatchObject({ status: 'Complete', ...nothing, ...counts });
}

/** A run fails with so many rejected rows, before any write. */
export async function expectRejected({ run, writesDuring }: Databases, rejected: number) {
  const writes = await writesDuring(async () => {
    const outcome = await run();
    expect(outcome, outcome.reason ?? 'a run with rows to reject').toMatchObject({ status: 'Failed', rejected });
  });
  expect(writes, 'the writes of a run with rejected rows').toHaveLength(0);
}

/** `plan` names the cause, and `apply` writes nothing. */
export async function expectBlocked({ plan, project, writesDuring }: Databases, spec: Spec, cause: string) {
  expect((await plan(spec)) ?? 'not blocked').toContain(cause);
  expect(await writesDuring(() => project.tryApply([mapping(spec)])), 'the writes of a blocked apply').toHaveLength(0);
}

export async function expectSettled({ writesOfRerun }: Databases) {
  expect(await writesOfRerun(), 'the writes of a second run').toHaveLength(0);
}
