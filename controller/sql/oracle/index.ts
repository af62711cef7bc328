import type { Dialect } from '../dialect.ts';
import { catalog } from './catalog.ts';
import { computing } from './computing.ts';
import { reading } from './reading.ts';
import { syntax } from './syntax.ts';
import { writing } from './writing.ts';

export const oracle: Dialect = { syntax, catalog, reading, writing, computing };
