import type { ModuleLoader, Page } from './loader.ts';
import { locate } from './locate.ts';
import { revealOptions } from './options.ts';
import { limitedPrinter } from './output.ts';
import { ModuleProcess, type Patience } from './process.ts';

const CLOSING: Patience = { ms: 10_000, otherwise: 'close did not return within 10 s' };
const SETTLING: Patience = {
  ms: 5000,
  otherwise: 'it was still at work 5 s after its last call. Await every write, and end connections and timers in close',
};

/** Is given each line that a module prints. */
export type PrintLine = (module: string, line: string) => void;

export const printToStderr: PrintLine = (module, line) => void process.stderr.write(`module ${module}: ${line}\n`);

/** Runs the modules of a directory, each in a new process for every run. So an edited module needs no restart. */
export function modulesIn(directory: string | undefined, print: PrintLine = printToStderr): ModuleLoader {
  return async ({ spec, side, dryRun, secrets, signal }) => {
    const located = await locate(directory, spec.module);
    const options = await revealOptions(spec.options ?? {}, secrets);
    const printer = limitedPrinter((line) => print(spec.module, line));
    const child = new ModuleProcess(spec, { call: 'start', ...located, options, side, dryRun }, signal, printer);
    return {
      load: () => child.ask({ call: 'load' }) as Promise<string[]>,
      describe: () => child.ask({ call: 'describe' }),
      setFields: async (fields) => void (await child.ask({ call: 'setFields', argument: fields })),
      read: (mostRows) => child.ask({ call: 'read', argument: mostRows }) as Promise<Page>,
      write: async (batch) => void (await child.ask({ call: 'write', argument: batch })),
      commit: async () => void (await child.ask({ call: 'commit' })),
      close: async () => void (await child.ask({ call: 'close' }, CLOSING)),
      settle: async () => void (await child.ask({ call: 'settle' }, SETTLING)),
      end: () => child.end(),
    };
  };
}
