import { groupBy } from '../../support/collections.ts';
import type { Draft, Drafts, Origin } from '../drafts.ts';
import type { ConnectionNamer } from './connections.ts';
import { dashboardFrom } from './dashboard.ts';
import { mappingFrom } from './mapping.ts';
import { operationFrom, type ImportContext } from './operation.ts';

/** One OperationConfig, MappingConfig or DashboardConfig, from a mesh or from a file. */
export interface StoredConfig {
  kind: 'Operation' | 'Mapping' | 'Dashboard';
  origin: Origin;
  values: Readonly<Record<string, unknown>>;
  /** Why it is to be left out, where that is known beforehand. */
  obstacle?: string;
}

/** Drafts a resource for each config that one can express, and gives those with their drafts. */
export function draftConfigs<Config extends StoredConfig>(
  configs: readonly Config[],
  connection: ConnectionNamer,
  drafts: Drafts,
): [Config, Draft][] {
  const textOf = ({ values }: StoredConfig, key: string): string =>
    typeof values[key] === 'string' ? values[key] : '';
  const labelOf = (config: StoredConfig): string => textOf(config, config.kind === 'Mapping' ? 'Name' : 'Hash');
  const namesakes = groupBy(configs, (config) => `${config.kind}/${labelOf(config)}`);
  const named = configs.map((config) => {
    const label = labelOf(config);
    const scope = textOf(config, 'Scope');
    const isShared = Number(namesakes.get(`${config.kind}/${label}`)?.length) > 1;
    const name = config.obstacle ? undefined : drafts.name(config.kind, isShared ? `${scope} ${label}` : label);
    return { config, name, scope };
  });
  const byLabel = groupBy(named, ({ config }) => `${config.kind}/${labelOf(config)}`);
  const context: ImportContext = { connection, withHash: (hash) => byLabel.get(`Operation/${hash}`) ?? [] };

  return named.flatMap(({ config, name }): [Config, Draft][] => {
    const { kind, origin, values, obstacle } = config;
    if (name === undefined) {
      drafts.note(origin, String(obstacle));
      return [];
    }
    const draft = drafts.add(origin, (remark) =>
      kind === 'Operation'
        ? operationFrom(values, name, context, remark)
        : (kind === 'Mapping' ? mappingFrom : dashboardFrom)(values, name, connection, remark),
    );
    return draft ? [[config, draft]] : [];
  });
}
