import { z } from 'zod';
import { vars } from '../kinds/fields.ts';
import type { Conflict, Resource, Scope } from '../kinds/kind.ts';
import type { ProjectSpec } from '../kinds/project.ts';
import type { Reference } from '../kinds/references.ts';
import { selector, selects } from '../kinds/selector.ts';
import type { ResourceId } from '../mesh/names.ts';
import { groupBy, isRecord } from '../support/collections.ts';
import type { Diagnostic, Path } from '../support/diagnostic.ts';
import { check } from './check.ts';
import type { Declaration } from './declarations.ts';
import {
  diagnosticAt,
  formatDiagnostic,
  formatPosition,
  type LocatedDiagnostic,
  type Position,
} from './located-diagnostic.ts';
import { claimDiagnostics, referenceDiagnostics, referencesIn, type ResourceDiagnostic } from './references.ts';
import { substitute, typedLike, type Variables } from './variables.ts';

/** A Project as one mesh sees it. */
export interface MeshScope extends Scope {
  name: string;
  /** What each resource refers to. */
  references: ReadonlyMap<ResourceId, readonly Reference[]>;
  /** The resources that are at fault on this mesh, with the reason. */
  faulty: ReadonlyMap<ResourceId, string>;
  /** What two resources lay claim to, other than rows. It blocks the one that has it unless that was there first. */
  conflicts: readonly (Conflict & ResourceDiagnostic)[];
  /** Diagnostics in a resource's spec, as lines that begin with their positions. */
  explain(resource: ResourceId, diagnostics: readonly Diagnostic[]): string;
  /** Where a part of a resource's spec is written; failing that, the nearest part above it. */
  positionOf(resource: ResourceId, path: Path): Position;
}

export interface Findings {
  /** These reject the revision. */
  fatal: LocatedDiagnostic[];
  /** These block a resource. */
  blocking: LocatedDiagnostic[];
  /** By resource, the first of the problems for which it is missing from a mesh. */
  invalid: Map<ResourceId, LocatedDiagnostic>;
  usedVariables: Set<string>;
  selected: Set<Declaration>;
}

export interface Inputs {
  project: Declaration;
  projectSpec: ProjectSpec;
  /** All but the Project and the Meshes. */
  members: readonly Declaration[];
  overrides: Readonly<Record<string, string>>;
}

interface Resolved {
  resource: Resource | undefined;
  references: Reference[];
  /** What is wrong with its use of variables. */
  unfilled: Diagnostic[];
  diagnostics: Diagnostic[];
}

/** A manifest that uses no variable resolves once, for every mesh and every revision in which its file is the same. */
const constant = new WeakMap<Declaration, Resolved>();

export function resolveMesh(mesh: Declaration, inputs: Inputs, findings: Findings): MeshScope {
  const { variables, problems: unusable } = variablesOf(mesh, inputs, findings);
  const selected = inputs.members.filter((member) => isFor(mesh, member, variables));
  for (const member of selected) findings.selected.add(member);
  const declared = groupBy([mesh, ...selected], ({ id }) => id);
  const resources = new Map<ResourceId, Resource>();
  const references = new Map<ResourceId, Reference[]>();
  const faulty = new Map<ResourceId, string>();
  const block = (id: ResourceId, located: LocatedDiagnostic, list = findings.blocking): void => {
    list.push(located);
    if (!faulty.has(id)) faulty.set(id, formatDiagnostic(located));
  };
  const locate = (id: ResourceId, diagnostics: readonly Diagnostic[]): LocatedDiagnostic[] =>
    diagnostics.map((diagnostic) =>
      diagnosticAt((declared.get(id)?.[0] ?? mesh).manifest, { ...diagnostic, path: ['spec', ...diagnostic.path] }),
    );

  for (const located of unusable) block(mesh.id, located, findings.fatal);
  for (const [id, [first, ...duplicates]] of declared) {
    for (const declaration of [...duplicates, first]) {
      const resolved = resolve(declaration, variables, findings);
      const diagnostics = [...resolved.unfilled, ...resolved.diagnostics].map((diagnostic) =>
        diagnosticAt(declaration.manifest, diagnostic),
      );
      const problems = [...(declaration.parseErrors ?? []), ...diagnostics];
      for (const located of problems) block(id, located, findings.fatal);
      if (problems[0] && !findings.invalid.has(id)) findings.invalid.set(id, problems[0]);
      references.set(id, resolved.references);
      if (resolved.resource && !problems.length) resources.set(id, resolved.resource);
    }
    for (const again of duplicates) block(id, duplicate(again, first));
  }
  const scope = { meshId: mesh.id, project: inputs.project.metadata.name, binds: inputs.projectSpec.binds, resources };
  const ownDiagnostics = [...resources.values()].flatMap((one) => {
    // Without a Connection, for example, it seems to have no workers.
    const lacks = references.get(one.id)?.find(({ to }) => !resources.has(to))?.to;
    return one.kind.diagnostics?.(one, scope).map((diagnostic) => ({ ...diagnostic, resource: one.id, lacks })) ?? [];
  });
  const conflicts: (Conflict & ResourceDiagnostic)[] = [];
  for (const diagnostic of [
    ...referenceDiagnostics(references),
    ...claimDiagnostics(resources.values()),
    ...ownDiagnostics,
  ]) {
    const problems = locate(diagnostic.resource, [diagnostic]);
    if (!isConflict(diagnostic)) for (const located of problems) block(diagnostic.resource, located);
    else {
      findings.blocking.push(...problems);
      if (!diagnostic.overRows) conflicts.push(diagnostic);
    }
  }
  return {
    name: mesh.metadata.name,
    ...scope,
    references,
    faulty,
    conflicts,
    explain: (id, diagnostics) => locate(id, diagnostics).map(formatDiagnostic).join('\n'),
    positionOf: (id, path) => (declared.get(id)?.[0] ?? mesh).manifest.locate(['spec', ...path]),
  };
}

function isConflict(diagnostic: Diagnostic): diagnostic is Conflict {
  return 'claimants' in diagnostic;
}

/** A manifest that no mesh selects has no variables, but can still be held to its schema. */
export function checkUnselected(members: readonly Declaration[], findings: Findings): void {
  for (const member of members.filter((one) => !findings.selected.has(one))) {
    findings.fatal.push(
      ...resolve(member, new Map(), findings).diagnostics.map((diagnostic) =>
        diagnosticAt(member.manifest, diagnostic),
      ),
    );
  }
}

/** A selector that is at fault selects every mesh, so that its fault is reported. */
function isFor(mesh: Declaration, { manifest: { value } }: Declaration, variables: Variables): boolean {
  if (!isRecord(value.spec) || !value.spec.meshSelector) return true;
  const filled = substitute(value.spec.meshSelector, variables, []);
  return filled.diagnostics.length > 0 || selects(selector.safeParse(filled.value).data, mesh.metadata.labels);
}

export function duplicate(second: Declaration, first: Declaration): LocatedDiagnostic {
  const path = ['metadata', 'name'];
  const message = `${first.id} is already declared at ${formatPosition(first.manifest.locate(path))}`;
  return diagnosticAt(second.manifest, { path, message });
}

function resolve(declaration: Declaration, variables: Variables, findings: Findings): Resolved {
  const known = constant.get(declaration);
  if (known) return known;
  const { id, kind, metadata, manifest } = declaration;
  const { value, diagnostics, used } = substitute(manifest.value.spec ?? {}, variables, ['spec']);
  const checked = check(kind.spec, value, ['spec']);
  // A value whose variable is undefined is wrong for that reason alone.
  const explained = new Set(diagnostics.map(({ path }) => path.join()));
  const unexplained = ({ path }: { path: Diagnostic['path'] }): boolean => !explained.has(path.join());
  const resolved = {
    resource: checked.diagnostics ? undefined : { id, kind, ...metadata, spec: checked.value },
    references: referencesIn(id, value).filter(({ path }) => unexplained({ path: ['spec', ...path] })),
    unfilled: diagnostics,
    diagnostics: (checked.diagnostics ?? []).filter(unexplained),
  };
  for (const name of used) findings.usedVariables.add(name);
  if (!used.size) constant.set(declaration, resolved);
  return resolved;
}

/** Later layers win. A variable's own value can use the built-in ones, and no others. */
function variablesOf(
  mesh: Declaration,
  { project, projectSpec, overrides }: Inputs,
  findings: Findings,
): { variables: Variables; problems: LocatedDiagnostic[] } {
  const { name, labels } = mesh.metadata;
  const builtIn = new Map<string, unknown>([
    ['mesh.name', name],
    ...Object.entries(labels).map(([key, value]) => [`mesh.labels.${key}`, value] as const),
  ]);
  const layers = [
    { from: project, path: ['spec', 'vars'], values: projectSpec.vars },
    ...projectSpec.overlays.flatMap((overlay, index) =>
      selects(overlay.meshSelector, labels)
        ? [{ from: project, path: ['spec', 'overlays', index, 'vars'], values: overlay.vars }]
        : [],
    ),
    {
      from: mesh,
      path: ['spec', 'vars'],
      values: z.object({ vars }).safeParse(mesh.manifest.value.spec).data?.vars ?? {},
    },
  ];
  const variables = new Map(builtIn);
  const problems: LocatedDiagnostic[] = [];
  for (const { from, path, values } of layers) {
    const { value, diagnostics } = substitute(values, builtIn, path);
    problems.push(...diagnostics.map((diagnostic) => diagnosticAt(from.manifest, diagnostic)));
    for (const [key, inner] of Object.entries(value ?? {})) variables.set(key, inner);
  }
  for (const [key, text] of Object.entries(overrides)) {
    if (variables.has(key)) findings.usedVariables.add(key);
    variables.set(key, typedLike(text, variables.get(key)));
  }
  return { variables, problems };
}
