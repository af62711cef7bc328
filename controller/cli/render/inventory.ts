import type { ListedBeacon } from '../../authoring/inventory.ts';
import { describeColumn } from '../../sql/columns.ts';
import { paint } from '../terminal.ts';

export function renderInventory(beacons: readonly ListedBeacon[]): string[] {
  if (!beacons.length) return ['No beacon is connected to the hub.'];
  return beacons.flatMap(({ name, capabilities, connections, error }) => {
    if (error) return [entry(0, name, ''), paint('red', `  ✗ ${error}`)];
    if (!connections) return [entry(0, name, capabilities.join(', '))];
    return [entry(0, name, connections.length ? '' : 'no connections'), ...connections.flatMap(renderConnection)];
  });
}

function renderConnection({ name, type, tables }: NonNullable<ListedBeacon['connections']>[number]): string[] {
  return [
    entry(1, name, tables?.length === 0 ? `${type}, no tables` : type),
    ...(tables ?? []).flatMap((table) => {
      const width = table.columns.reduce((most, column) => Math.max(most, column.name.length), 0);
      const columns = table.columns.map((column) => entry(3, column.name.padEnd(width), describeColumn(column)));
      return [entry(2, table.name, ''), ...columns];
    }),
  ];
}

function entry(depth: number, name: string, about: string): string {
  return `${'  '.repeat(depth)}${paint(depth % 2 ? undefined : 'bold', name)}${about && `  ${paint('dim', about)}`}`;
}
