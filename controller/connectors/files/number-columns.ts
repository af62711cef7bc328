import { liveColumn } from '../../sql/columns.ts';
import type { Heading } from '../source.ts';

/**
 * JSON declares no types, and a column that is sized by one file's numbers would reject the next file's. This describes
 * it as the PostgreSQL column that holds any such numbers exactly, which `create` makes and widens to.
 */
export function withRoomForNumbers(heading: Heading, hasHugeIntegers: boolean): Heading {
  const { name, type } = heading;
  if (type !== 'bigint' && type !== 'decimal') return heading;
  const native = type === 'bigint' && !hasHugeIntegers ? 'bigint' : 'numeric';
  const column = liveColumn({ name, native, declared: native });
  return { ...heading, declared: { column, engine: 'PostgreSQL', isInferred: true } };
}
