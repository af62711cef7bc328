import type { Command } from 'commander';
import { withOutput, type OutputOptions } from './options.ts';

export interface ImportOptions extends OutputOptions {
  out: string;
  project?: string;
}

function withImportOptions(command: Command): Command {
  return withOutput(command)
    .requiredOption('--out <dir>', 'where the manifests go. No file is overwritten')
    .option('--project <name>', "the Project's name (default: that of the directory)");
}

export function withExportOptions(command: Command): Command {
  return withImportOptions(command)
    .requiredOption('--url <url>', 'the hub')
    .option('--mapper-url <url>', 'the Data Mapper, for its saved mappings')
    .option('--mapper-token-secret <name>', "the secret that will hold the Data Mapper's write token")
    .option('--username <name>', 'sign in to the hub, with the password in the secret UV_PASSWORD')
    .option('--secrets-dir <dir>', 'directory with a file for each secret')
    .option('--configs-beacon <name>', 'the beacon with the config tables (default: configs-databeacon)')
    .option('--configs-connection <name>', 'its connection (default: platform-configs)');
}

export function withConvertOptions(command: Command): Command {
  return withImportOptions(command)
    .option('--beacon <name>', 'Beetl, DataBridge: the databeacon that reaches the databases', 'lake-databeacon')
    .option('--beacon-url <url>', "Beetl: that beacon's own API, by which passwords reach it")
    .option('--databridge-dir <dir>', "DataBridge: the directory with batches/ and input/ (default: the file's)")
    .option('--databridge-config <file>', 'DataBridge: its config, for defaultBindVars');
}
