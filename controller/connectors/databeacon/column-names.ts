import { IDENTIFIER } from '../../mesh/names.ts';
import type { TargetShape } from '../../mesh/open-table.ts';
import { meadowColumns, type Column } from '../../sql/columns.ts';
import { dialectOf } from '../../sql/dialects.ts';
import { isStamped } from '../../sql/soft-delete.ts';
import { groupBy } from '../../support/collections.ts';
import { digest } from '../../support/digest.ts';
import { looseMatch } from '../../support/loose-names.ts';
import type { TargetField } from '../target.ts';

const DIGEST_LENGTH = 6;

/** Why a databeacon cannot write to a table that has a column of this name. */
export function whyUnusable(name: string, { engine, server }: TargetShape): string | undefined {
  const { isReserved, longestName, namesBeginWithLetter } = dialectOf(engine).writing;
  if (!IDENTIFIER.test(name) || name === '__proto__') return 'is not letters, digits and underscores';
  if (namesBeginWithLetter && name.startsWith('_')) return 'does not begin with a letter';
  if (isReserved(name, server)) return `is a reserved word of ${engine}`;
  return name.length > longestName ? `is longer than ${longestName} characters` : undefined;
}

/**
 * The column for each field that names none, where that is not the field's usual one. It is a column of the table in
 * another spelling, if just one fits. With `create` it is otherwise a name that is usable and distinct, and that does
 * not depend on the order of the source's columns. Two fields get the same column where either may be the one that has
 * filled it so far, which the caller refuses.
 */
export function otherColumnNames<Field extends TargetField>(
  unnamed: readonly Field[],
  stated: readonly string[],
  target: TargetShape,
  create: boolean,
): Map<Field, string> {
  const { namesHaveCase, longestName, namesBeginWithLetter } = dialectOf(target.engine).writing;
  const folded = (name: string): string => (namesHaveCase ? name : name.toLowerCase());
  const existing = (target.existing?.columns ?? [])
    .filter((column) => !(create && isStamped(column)))
    .map(({ name }) => name);
  const meadows = create ? meadowColumns(target.name).map(({ name }) => name) : [];
  const [id = '', guid] = meadows;

  const chosen = new Map<Field, string>();
  const taken = new Set(stated.map(folded));
  const occupied = new Set([...meadows, ...existing].map(folded));
  const canBeMade = (name: string): boolean =>
    name === guid || !(whyUnusable(name, target) ?? occupied.has(folded(name)));
  const isFree = (name: string): boolean => !taken.has(folded(name)) && (existing.includes(name) || canBeMade(name));
  const withLetter = (name: string): string => (namesBeginWithLetter && name.startsWith('_') ? `column${name}` : name);
  const withDigest = ({ target: usual, source }: TargetField): string => {
    const stem = IDENTIFIER.test(usual) ? withLetter(usual).slice(0, longestName - DIGEST_LENGTH - 1) : 'column';
    return `${stem}_${digest(source, DIGEST_LENGTH)}`;
  };
  /** What it is called when it has no rival. */
  const plainName = ({ target: usual }: TargetField): string => {
    if (!create || usual === guid || !(whyUnusable(usual, target) ?? meadows.map(folded).includes(folded(usual))))
      return usual;
    return withLetter(usual) === usual ? `${usual}_` : withLetter(usual);
  };
  const ifExisting = (name: string): string | undefined => (existing.includes(name) ? name : undefined);
  const unclaimed = (): string[] =>
    existing.filter((name) => name !== `GUID${target.name}` && !taken.has(folded(name)));

  // Under another name, the source's ids would stand beside new ones that joins would take for them.
  const others = unnamed.filter((field) => !create || folded(field.target) !== folded(id));
  // The less a heading has to change to become a name, the better its claim to that name.
  const claimOf = (field: TargetField): number =>
    Number(field.target === field.source) + Number(plainName(field) === field.source);
  const open = others.sort((a, b) => claimOf(b) - claimOf(a));
  const unplaced = (): Field[] => open.filter((field) => !chosen.has(field));
  function place(candidate: (field: Field) => string | undefined): void {
    for (const field of unplaced()) {
      const name = candidate(field);
      if (name === undefined || !isFree(name)) continue;
      chosen.set(field, name);
      taken.add(folded(name));
    }
  }

  if (create) place((field) => ifExisting(withDigest(field)));
  const claims = groupBy(unplaced(), (field) => folded(plainName(field)));
  const rivalsOf = (field: Field): Field[] =>
    (claims.get(folded(plainName(field))) ?? []).filter((other) => other !== field);
  place((field) => ifExisting(field.target));
  place((field) => ifExisting(plainName(field)));
  place((field) => looseMatch(field.target, unclaimed()));
  for (const field of unplaced()) {
    const [contested] = rivalsOf(field).flatMap((rival) => ifExisting(chosen.get(rival) ?? '') ?? []);
    if (contested !== undefined && contested === plainName(field)) chosen.set(field, contested);
  }
  if (create) {
    const hasFirstClaim = (field: Field): boolean => rivalsOf(field).every((rival) => claimOf(field) > claimOf(rival));
    place((field) => (hasFirstClaim(field) ? plainName(field) : undefined));
    place(withDigest);
  }
  for (const field of unnamed.filter((one) => !open.includes(one))) chosen.set(field, id);
  return new Map([...chosen].filter(([field, name]) => name !== field.target));
}

/** Follows the column's name, and ends in the way out. */
export function whyUnwritable(
  column: Column,
  { engine, server }: Pick<TargetShape, 'engine' | 'server'>,
): string | undefined {
  if (column.computed) return 'is generated by the database. Write to another column';
  if (!isStamped(column)) return dialectOf(engine).writing.whyUnwritable?.(column, server);
  return column.primaryKey
    ? 'is an auto-increment key, which a databeacon numbers anew. Give it a field with another target'
    : 'is set by the databeacon itself. Give it a field with another target';
}
