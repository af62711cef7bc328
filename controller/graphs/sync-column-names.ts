import { meadowColumns } from '../mesh/objects/columns.ts';
import type { TargetShape } from '../mesh/open-table.ts';
import { isStamped } from '../mesh/soft-delete.ts';
import { dialectOf } from '../sql/dialects.ts';
import { digest } from '../support/digest.ts';
import { looseMatch } from '../support/loose-names.ts';
import { IDENTIFIER } from './job.ts';
import type { NamedField } from './sync-naming.ts';

const DIGEST_LENGTH = 6;

/** Why a databeacon cannot write to a table that has a column of this name. */
export function whyUnusable(name: string, { engine, server }: TargetShape): string | undefined {
  const { isReserved, longestName } = dialectOf(engine).writing;
  if (!IDENTIFIER.test(name) || name === '__proto__') return 'is not letters, digits and underscores';
  if (isReserved(name, server)) return `is a reserved word of ${engine}`;
  return name.length > longestName ? `is longer than ${longestName} characters` : undefined;
}

/**
 * The column for each field that names none, where that is not the field's usual one. It is a column of the table in
 * another spelling, if just one fits. With `create` it is otherwise a name that is usable and distinct, and that does
 * not depend on the order of the source's columns.
 */
export function otherColumnNames(
  unnamed: readonly NamedField[],
  stated: readonly string[],
  target: TargetShape,
  create: boolean,
): Map<NamedField, string> {
  const { namesHaveCase, longestName } = dialectOf(target.engine).writing;
  const folded = (name: string): string => (namesHaveCase ? name : name.toLowerCase());
  const existing = (target.existing?.columns ?? [])
    .filter((column) => !(create && isStamped(column)))
    .map(({ name }) => name);
  const meadows = create ? meadowColumns(target.name).map(({ name }) => name) : [];
  const [id = '', guid] = meadows;

  const chosen = new Map<NamedField, string>();
  const taken = new Set(stated.map(folded));
  const occupied = new Set([...meadows, ...existing].map(folded));
  const canBeMade = (name: string): boolean =>
    name === guid || !(whyUnusable(name, target) ?? occupied.has(folded(name)));
  const isFree = (name: string): boolean => !taken.has(folded(name)) && (existing.includes(name) || canBeMade(name));
  const withDigest = ({ target: usual, source }: NamedField): string =>
    `${IDENTIFIER.test(usual) ? usual.slice(0, longestName - DIGEST_LENGTH - 1) : 'column'}_${digest(source, DIGEST_LENGTH)}`;
  const ifExisting = (name: string): string | undefined => (existing.includes(name) ? name : undefined);
  const unclaimed = (): string[] =>
    existing.filter((name) => name !== `GUID${target.name}` && !taken.has(folded(name)));

  const ofExisting: ((field: NamedField) => string | undefined)[] = [
    (field) => (create ? ifExisting(withDigest(field)) : undefined),
    (field) => ifExisting(field.target),
    (field) => looseMatch(field.target, unclaimed()),
  ];
  const ofNew: typeof ofExisting = [(field) => field.target, (field) => `${field.target}_`, withDigest];
  // Under another name, the source's ids would stand beside new ones that joins would take for them.
  const others = unnamed.filter((field) => !create || folded(field.target) !== folded(id));
  // A heading that is a plain name already has the first claim to it.
  const open = others.sort((a, b) => Number(a.target !== a.source) - Number(b.target !== b.source));
  for (const candidate of create ? [...ofExisting, ...ofNew] : ofExisting) {
    for (const field of open.filter((one) => !chosen.has(one))) {
      const name = candidate(field);
      if (name === undefined || !isFree(name)) continue;
      chosen.set(field, name);
      taken.add(folded(name));
    }
  }
  for (const field of unnamed.filter((one) => !open.includes(one))) chosen.set(field, id);
  return new Map([...chosen].filter(([field, name]) => name !== field.target));
}
