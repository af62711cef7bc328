import type { Dialect } from '../dialect.ts';
import { catalog } from './catalog.ts';
import { computing } from './computing.ts';
import { reading } from './reading.ts';
import { writing } from './writing.ts';

export const sqlite: Dialect = { catalog, reading, writing, computing };
