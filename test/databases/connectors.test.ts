import { describe } from 'vitest';
import { driverSuite } from '../worker/connector-suite.ts';
import { newDatabase } from './database.ts';
import { ENGINES } from './sessions.ts';

describe.each(ENGINES)('the driver of %s', (engine) => driverSuite(() => newDatabase({ engine })));
