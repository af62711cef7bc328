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
      setFields: (fields) => child.ask({ call: 'setFields', argument: fields }) as Promise<void>,
      read: (mostRows) => child.ask({ call: 'read', argument: mostRows }) as Promise<Page>,
      write: (batch) => child.ask({ call: 'write', argument: batch }) as Promise<void>,
      commit: () => child.ask({ call: 'commit' }) as Promise<void>,
      close: () => child.ask({ call: 'close' }, CLOSING) as Promise<void>,
      settle: () => child.ask({ call: 'settle' }, SETTLING) as Promise<void>,
      end: () => child.end(),
    };
  };
}
