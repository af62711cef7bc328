import { Option, type Command } from 'commander';
import { address, intervalOption, withMeshes } from './options.ts';

export function withControllerOptions(command: Command): Command {
  return withMeshes(command)
    .addOption(intervalOption())
    .addOption(
      new Option('--listen <host:port>', 'address for metrics, health and webhooks')
        .argParser(address)
        .default(address('127.0.0.1:9464'), '127.0.0.1:9464'),
    )
    .addOption(
      new Option('--log-level <level>', 'least level that is logged')
        .choices(['debug', 'info', 'warn', 'error'])
        .default('info'),
    )
    .addOption(
      new Option('--notify-format <format>', 'format of what is sent to MESHOPS_NOTIFY_URL')
        .choices(['json', 'slack'])
        .default('json'),
    )
    .addOption(
      new Option('--commit-status <forge>', 'report on commits, with MESHOPS_STATUS_TOKEN').choices([
        'github',
        'gitlab',
      ]),
    )
    .option('--commit-status-api <url>', "the repository's URL in the forge's API (default: from --git)");
}
