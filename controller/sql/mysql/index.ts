import type { Dialect } from '../dialect.ts';
import { catalog } from './catalog.ts';
import { checksums } from './checksum.ts';
import { computing } from './computing.ts';
import { nativeTypes } from './native-types.ts';
import { reading } from './reading.ts';
import { syntax } from './syntax.ts';
import { writing } from './writing.ts';

export const mysql: Dialect = {
  syntax,
  catalog,
  reading,
  writing,
  computing,
  checksums,
  direct: { nativeTypes, loadDriver: async () => (await import('./driver.ts')).driver },
};
