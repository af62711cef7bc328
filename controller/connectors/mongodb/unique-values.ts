import type { Cells } from '../target.ts';
import type { Client } from './client.ts';

export const DUPLICATE_KEY = 11000;

/** The fields, or paths into them, that the collection's unique indexes have. That of `_id` is not marked as one. */
export async function uniquePaths(client: Client, collection: string): Promise<string[]> {
  const indexes = await client.run(() => client.db.collection(collection).indexes());
  return [...new Set(indexes.flatMap(({ unique, key }) => (unique ? Object.keys(key) : [])))];
}

/** A value that nothing else has, for each of the paths that an update of these cells will overwrite. */
export function placeholdersFor(cells: Cells, paths: readonly string[], { driver }: Client): Record<string, unknown> {
  const overwritten = paths.filter((path) => Object.hasOwn(cells, path.replace(/\..*/s, '')));
  return Object.fromEntries(overwritten.map((path) => [path, new driver.ObjectId()]));
}
