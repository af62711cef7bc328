import type { Connector } from '../connector.ts';
import { openModuleSource } from './source.ts';
import type { ModuleSpec } from './spec.ts';
import { describeModuleTarget } from './target.ts';

/** The connectors that users write, to the contract in `contract.ts`. */
export const modules: Connector<ModuleSpec, ModuleSpec> = {
  openSource: openModuleSource,
  describeTarget: describeModuleTarget,
};
