import { InvalidArgumentError, Option, type Command } from 'commander';
import { address, duration, intervalOption, logLevelOption, withMeshes } from './options.ts';

export function withCluster(command: Command): Command {
  return command
    .optionsGroup('Kubernetes:')
    .addOption(new Option('--kubernetes', 'read the resources of a namespace').conflicts(['file', 'git']))
    .option('--namespace <name>', "the namespace (default: the pod's, or the kubeconfig's)", objectName)
    .optionsGroup('Options:');
}

export function withControllerOptions(command: Command): Command {
  return withCluster(withMeshes(command))
    .optionsGroup('Kubernetes:')
    .option('--lease <name>', 'enforce only while holding this Lease, with any source', objectName)
    .addOption(
      new Option('--lease-duration <duration>', 'how long a standby waits for a silent leader')
        .argParser(leaseDuration)
        .default(15_000, '15s'),
    )
    .optionsGroup('Options:')
    .addOption(intervalOption())
    .addOption(
      new Option('--listen <host:port>', 'address for metrics, health and webhooks')
        .argParser(address)
        .default(address('127.0.0.1:9464'), '127.0.0.1:9464'),
    )
    .addOption(logLevelOption())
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

function objectName(text: string): string {
  if (/^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/.test(text)) return text;
  throw new InvalidArgumentError('A Kubernetes name is lower-case letters, digits, "-" and ".".');
}

function leaseDuration(text: string): number {
  const ms = duration(text);
  if (ms < 1000) throw new InvalidArgumentError('A Lease lasts at least 1s.');
  return ms;
}
