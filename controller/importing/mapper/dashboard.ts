import { z } from 'zod';
import type { NewManifest } from '../../manifests/write.ts';
import { shaped, type Remark } from '../drafts.ts';
import { isEmpty, withoutEmpty } from '../unknown-keys.ts';
import type { ConnectionNamer } from './connections.ts';
import { settings, text, unless, withoutIgnored } from './records.ts';

export const dashboardRecord = z.object({ Hash: z.string().min(1), Scope: text, Title: text, Layout: settings });

const rows = z.coerce.number().optional();
const list = z.strictObject({
  Title: text,
  BeaconName: text,
  ConnectionName: text,
  Endpoint: text,
  Columns: z.array(z.string()).optional(),
});
const pagedList = list.extend({ Type: z.literal('list-paged'), PageSize: rows });
const compactList = list.extend({ Type: z.literal('list-compact'), MaxRows: rows });

type Layout = z.infer<typeof pagedList> | z.infer<typeof compactList> | { Type: 'row' | 'column'; Children: Layout[] };

const layout: z.ZodType<Layout> = z.discriminatedUnion('Type', [
  z.strictObject({ Type: z.enum(['row', 'column']), Children: z.array(z.lazy(() => layout)).default([]) }),
  pagedList,
  compactList,
]);
const laidOut = z.strictObject({ Layout: layout });

/** The Dashboard that shows what a DashboardConfig does. */
export function dashboardFrom(record: unknown, name: string, connection: ConnectionNamer, remark: Remark): NewManifest {
  const row = shaped(dashboardRecord, record);
  const stored = { Layout: isEmpty(row.Layout) ? { Type: 'column' } : row.Layout };
  const spec = {
    hash: unless(name, row.Hash),
    scope: row.Scope,
    title: unless(name, row.Title || row.Hash),
    layout: layoutFrom(shaped(laidOut, withoutIgnored(laidOut, stored, remark)).Layout, connection),
  };
  return { kind: 'Dashboard', metadata: { name }, spec: withoutEmpty(spec) };
}

function layoutFrom(node: Layout, connection: ConnectionNamer): unknown {
  if ('Children' in node) {
    return { type: node.Type, children: node.Children.map((child) => layoutFrom(child, connection)) };
  }
  return withoutEmpty({
    type: node.Type,
    title: node.Title,
    connection: connection(node.BeaconName, node.ConnectionName),
    table: node.Endpoint,
    columns: node.Columns,
    ...(node.Type === 'list-paged' ? { pageSize: unless(0, node.PageSize) } : { maxRows: unless(0, node.MaxRows) }),
  });
}
