import { z } from 'zod';
import { missingColumn } from '../graphs/check-tables.ts';
import { DASHBOARD_CONFIG } from '../mesh/objects/config-tables.ts';
import { isRecord } from '../support/collections.ts';
import type { Diagnostic, Path } from '../support/diagnostic.ts';
import { configRow, configStore, hashOf, rowClaim } from './config-rows.ts';
import { resolveTable, sharedEndpoint } from './connection.ts';
import { beaconDiagnostics } from './direct.ts';
import { listed, placed, rowHash, tableReference, title } from './fields.ts';
import { kind, requireTable, throwIfAny, type Context, type Scope } from './kind.ts';
import { connectionReference, itemsOf, type Reference } from './references.ts';

const rows = z.int().min(1).max(10_000).optional();
const list = tableReference.extend({ title: title.optional(), columns: z.array(z.string()).optional() });
const pagedList = list.extend({ type: z.literal('list-paged'), pageSize: rows });
const compactList = list.extend({ type: z.literal('list-compact'), maxRows: rows });

type Panel = z.infer<typeof pagedList> | z.infer<typeof compactList>;
type Layout = Panel | { type: 'row' | 'column'; children: Layout[] };

const layout: z.ZodType<Layout> = z.discriminatedUnion('type', [
  z.strictObject({ type: z.enum(['row', 'column']), children: z.array(z.lazy(() => layout)) }),
  pagedList,
  compactList,
]);

export const dashboardKind = kind({
  name: 'Dashboard',
  spec: z.strictObject({ ...placed, ...listed, hash: rowHash, layout }),
  printerColumns: { Title: 'title' },
  references: (spec) => layoutReferences(spec.layout, ['layout']),
  diagnostics: beaconDiagnostics,
  claims: (resource) => [rowClaim(resource)],

  compile(resource, context) {
    const { scope, title = resource.name, layout } = resource.spec;
    const panels = panelsIn(layout, ['layout']);
    throwIfAny(panels.flatMap(({ panel, path }) => columnDiagnostics(panel, path, context)));
    const store = configStore(context, DASHBOARD_CONFIG);
    const endpoints = panels.map(({ panel }) => sharedEndpoint(context, panel));
    const values = { Hash: hashOf(resource), Scope: scope, Title: title, Layout: toMapperLayout(layout, context) };
    const needs = [store.endpoint, ...endpoints.map(({ id }) => id)];
    return [...store.objects, ...endpoints, configRow(resource, context, { table: DASHBOARD_CONFIG, values }, needs)];
  },
});

function layoutReferences(node: unknown, path: Path): Reference[] {
  const children = isRecord(node) ? itemsOf(node.children) : [];
  return [
    ...connectionReference(node, path),
    ...children.flatMap((child, index) => layoutReferences(child, [...path, 'children', index])),
  ];
}

function panelsIn(node: Layout, path: Path): { panel: Panel; path: Path }[] {
  if (!('children' in node)) return [{ panel: node, path }];
  return node.children.flatMap((child, index) => panelsIn(child, [...path, 'children', index]));
}

function columnDiagnostics(panel: Panel, path: Path, context: Context): Diagnostic[] {
  const table = requireTable(context, resolveTable(context, panel), [...path, 'table']);
  return (panel.columns ?? []).flatMap((column, index) => missingColumn([table], column, [...path, 'columns', index]));
}

function toMapperLayout(node: Layout, scope: Scope): unknown {
  if ('children' in node)
    return { Type: node.type, Children: node.children.map((child) => toMapperLayout(child, scope)) };
  const { beacon, slug, table } = resolveTable(scope, node);
  return {
    Type: node.type,
    Title: node.title,
    BeaconName: beacon,
    ConnectionName: slug,
    Endpoint: table,
    Columns: node.columns,
    ...(node.type === 'list-paged' ? { PageSize: node.pageSize } : { MaxRows: node.maxRows }),
  };
}
