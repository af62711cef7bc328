import type { Secrets } from '../../secrets/store.ts';
import type { Context, Field, Row, Update } from './contract.ts';
import type { ValueKind } from './row-text.ts';
import type { ModuleSpec } from './spec.ts';

export type Batch = { action: 'insert' | 'delete'; rows: Row[] } | { action: 'update'; rows: Update[] };

export interface FoundColumn {
  name: string;
  /** Of its values, apart from null. */
  kinds: ValueKind[];
}

export interface Page {
  /** Each as `rowText` gives it. */
  rows: string[];
  /** The largest that the module has stated so far. */
  total: number | undefined;
  /** Each that a row has named so far. */
  columns: FoundColumn[];
  isLast: boolean;
}

/** What a run asks of a module, one call at a time. */
export interface ModuleCalls {
  /** Gives the names of the functions that it has. */
  load(): Promise<string[]>;
  describe(): Promise<unknown>;
  setFields(fields: Field[]): Promise<void>;
  read(mostRows: number): Promise<Page>;
  write(batch: Batch): Promise<void>;
  commit(): Promise<void>;
  close(): Promise<void>;
}

export interface LoadedModule extends ModuleCalls {
  /** Rejects if work that it began, and did not wait for, fails or does not end. */
  settle(): Promise<void>;
  /** Ends it, whatever it is doing. It never rejects. */
  end(): Promise<void>;
}

export interface ModuleRequest extends Pick<Context, 'side' | 'dryRun'> {
  spec: ModuleSpec;
  secrets: Secrets;
  signal: AbortSignal;
}

/** Starts a module for one side of one run. None of the module's own code runs before `load`. */
export type ModuleLoader = (request: ModuleRequest) => Promise<LoadedModule>;
