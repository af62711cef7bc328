import { slugOf, type ConnectionRef } from '../../mesh/names.ts';
import { Inexpressible } from '../drafts.ts';

/** Gives the name of the Connection that stands for a connection on a beacon. */
export type ConnectionNamer = (beacon: string, connection: string) => string;

/** `declare` drafts a Connection at its first use, under its slug. It may throw `Inexpressible`. */
export function connectionNamer(declare: (ref: ConnectionRef) => void): ConnectionNamer {
  const beacons = new Map<string, string>();
  return (beacon, connection) => {
    const slug = slugOf(connection);
    if (!beacon || !slug)
      throw new Inexpressible('it lacks the name of a beacon, or a connection name in Latin letters');
    if (!beacons.has(slug)) {
      declare({ beacon, slug });
      beacons.set(slug, beacon);
    }
    if (beacons.get(slug) === beacon) return slug;
    throw new Inexpressible(
      `"${beacon}" and "${String(beacons.get(slug))}" both have a connection "${slug}", and the hub can give ` +
        "one beacon's work to the other. Rename one of the two",
    );
  };
}
