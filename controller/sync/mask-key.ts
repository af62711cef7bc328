import { derivedFrom } from './clearing.ts';
import type { Sides } from './describe.ts';
import type { SyncRun } from './run.ts';
import { deletesRows } from './spec/schema.ts';

/**
 * Under another mask key, a row whose key is hashed counts as new. A mode that deletes nothing would then hold each row
 * twice. So the target keeps a fingerprint of the mask key, with its cursors.
 */
export async function requireSameMaskKey(run: SyncRun, { source, target, fields }: Sides): Promise<void> {
  const hashed = fields
    .filter(({ mask }) => mask === 'hash')
    .flatMap((field) => [field.target, ...derivedFrom(String(field.source), fields)]);
  const key = fields.find((field) => field.key && hashed.includes(field.target));
  if (!key || deletesRows(run.spec) || run.options.show) return;
  const kept = target.incremental;
  if (!kept)
    throw new Error(
      `the key ${key.target} is hashed, so a new mask key would add every row again, unnoticed. Use mode: mirror, or a table on a Connection with workers`,
    );
  const owner = `${run.name} mask key`;
  const fingerprint = source.maskFingerprint ?? '';
  const stored = await kept.readCursor(owner);
  if (stored === fingerprint) return;
  if (stored !== undefined && !(await kept.isEmpty()))
    throw new Error(
      `the target's ${key.target} was hashed with another mask key, so every row would be added again. Nothing was written. Restore that key, or delete the target's rows`,
    );
  kept.saveCursor(owner, fingerprint);
}
