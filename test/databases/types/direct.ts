import { directly } from '../../worker/driver-harness.ts';
import { newDatabase, type DatabaseOptions } from '../database.ts';

/** Two new databases, and Mappings between them that this process runs with drivers. */
export async function directDatabases(source: DatabaseOptions, target: DatabaseOptions) {
  const [shop, lake] = await Promise.all([newDatabase(source), newDatabase(target)]);
  return directly({ shop, lake });
}

export type DirectDatabases = Awaited<ReturnType<typeof directDatabases>>;
