import type { ModuleCalls } from '../loader.ts';
import type { Located } from '../locate.ts';
import type { Settings } from './calls.ts';

/** The first message to a module's process. Secrets come this way, as others can read its arguments. */
export interface Start extends Located, Settings {
  call: 'start';
}

export interface Request {
  call: keyof ModuleCalls | 'settle';
  argument?: unknown;
}

/** `isFatal` is for an error that no call was waiting for, after which the module is asked nothing more. */
export type Reply = { result: unknown } | { error: string; place?: string; frames: string[]; isFatal?: boolean };

/** The last line that the process prints when it is ended for its size. */
export const OUT_OF_MEMORY = 'the module is out of memory';
