import { InvalidArgumentError, type Command } from 'commander';
import { withCluster } from './controller-options.ts';
import { assignment, intervalOption, logLevelOption, withMeshes } from './options.ts';

const MOST_ROWS_SHOWN = 100_000;

const FILES_DIR = ['--files-dir <dir>', "the directory that Mappings' files are confined to"] as const;

export interface RowOptions {
  bind?: Record<string, string>;
  limit: number;
  filesDir?: string;
}

export function withRowOptions(command: Command): Command {
  return command
    .option('--bind <name=value>', "set a query's bind variable (repeatable)", assignment)
    .option('--limit <n>', 'the most rows or changes to show', rowLimit, 20)
    .option(...FILES_DIR);
}

export function withWorkerOptions(command: Command): Command {
  return withCluster(withMeshes(command))
    .option('--name <name>', "one of the Mesh's workers", 'meshops-worker')
    .option(...FILES_DIR)
    .option('--username <name>', 'with --url: sign in with this name and MESHOPS_SECRET_UV_PASSWORD')
    .addOption(intervalOption())
    .addOption(logLevelOption());
}

function rowLimit(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > MOST_ROWS_SHOWN)
    throw new InvalidArgumentError('Give a number up to 100000.');
  return Number(text);
}
