import { serviceUrl } from '../kinds/fields.ts';
import { isKind } from '../kinds/kind.ts';
import { meshKind } from '../kinds/mesh.ts';
import { canaryDiagnostics, projectKind, variablesOnly, type ProjectSpec } from '../kinds/project.ts';
import type { Revision, SourceFile } from '../sources/source.ts';
import { groupBy, uniqueBy } from '../support/collections.ts';
import { foldEffects } from './causes.ts';
import { check } from './check.ts';
import { declarationsIn, soleDeclarationIn, type Declaration, type Declarations } from './declarations.ts';
import { diagnosticAt, formatDiagnostic, type LocatedDiagnostic, type Position } from './located-diagnostic.ts';
import { checkUnselected, duplicate, resolveMesh, type Findings, type MeshScope } from './resolve.ts';
import { substitute } from './variables.ts';

export interface Project {
  name: string;
  spec: ProjectSpec;
  revision: string;
  /** With no Mesh declared, one named `default` that stands for `--url`. */
  meshes: MeshScope[];
  resourceCount: number;
  /** False for one that was loaded offline, and names no hub. */
  hasHub: boolean;
}

const NO_MESH = 'the project declares no Mesh. Add one, or name the hub with --url';

export function requireHub({ hasHub }: Project): void {
  if (!hasHub) throw new Error(NO_MESH);
}

export interface Loaded {
  /** Absent when the revision is rejected. */
  project?: Project;
  /** In file order, after those that others follow from and are folded into. Beside a project, they are those that block only a resource. */
  problems: LocatedDiagnostic[];
  skipped: Position[];
  /** Whether the Project was deleted on purpose, so that the last good revision is no longer to be enforced. */
  released?: boolean;
}

export interface LoadOptions {
  vars?: Readonly<Record<string, string>>;
  url?: string;
  /** Whether a project can do without a hub, as in `validate`. */
  offline?: boolean;
  /**
   * Each file is one resource of a cluster, and is named by its id. An error then blocks only that resource, and a
   * revision with no Project releases the meshes.
   */
  perResource?: boolean;
}

/** Gives a function that loads revisions, and parses only the files that differ from those of the one before. */
export function projectLoader(options: LoadOptions): (revision: Revision) => Loaded {
  let parsed = new Map<string, Declarations & SourceFile>();
  const declare = options.perResource ? soleDeclarationIn : declarationsIn;
  return (revision) => {
    const files = revision.files.map((file) => {
      const known = parsed.get(file.path);
      return known && Buffer.compare(known.bytes, file.bytes) === 0 ? known : { ...file, ...declare(file) };
    });
    parsed = new Map(files.map((file) => [file.path, file]));

    const findings: Findings = {
      fatal: [],
      blocking: [],
      invalid: new Map(),
      usedVariables: new Set(),
      selected: new Set(),
    };
    findings[options.perResource ? 'blocking' : 'fatal'] = files.flatMap((file) => file.problems);
    const all = files.flatMap((file) => file.declarations);
    const project = assemble(all, options, findings);
    const broken = files.flatMap(({ unreadable, ...file }) => (unreadable ? { ...file, cause: unreadable } : []));
    return {
      project: project && !findings.fatal.length ? { ...project, revision: revision.id } : undefined,
      problems: foldEffects(
        uniqueBy([...findings.fatal, ...findings.blocking], formatDiagnostic),
        broken,
        findings.invalid,
      ),
      skipped: files.flatMap((file) => file.skipped),
      released: options.perResource && !all.some(({ kind }) => kind === projectKind),
    };
  };
}

function assemble(
  all: readonly Declaration[],
  options: LoadOptions,
  findings: Findings,
): Omit<Project, 'revision'> | undefined {
  // Per resource, only a fault in the Project itself, or on the command line, leaves nothing to go on with.
  const memberFindings = options.perResource ? { ...findings, fatal: findings.blocking } : findings;
  const project = theProject(all, findings, memberFindings);
  const written = substitute(project.manifest.value.spec ?? {}, null, ['spec']).value;
  const checked = check(projectKind.spec, written, ['spec']);
  findings.fatal.push(...(checked.diagnostics ?? []).map((diagnostic) => diagnosticAt(project.manifest, diagnostic)));
  // Without the Project's variables, every resource that uses one would be blamed.
  if (options.perResource && findings.fatal.length) return undefined;

  const members = all.filter(({ kind }) => kind !== projectKind && kind !== meshKind);
  const inputs = {
    project,
    projectSpec: checked.value ?? variablesOnly(written),
    members,
    overrides: options.vars ?? {},
  };
  const declared = theMeshes(all, options, findings);
  const meshes = usable(
    declared.map((mesh) => [mesh, resolveMesh(mesh, inputs, memberFindings)]),
    options,
    memberFindings,
  );
  checkUnselected(members, memberFindings);
  const runnable = members.filter(({ kind }) => kind.runnable).map(({ id }) => id);
  memberFindings.fatal.push(
    ...canaryDiagnostics(inputs.projectSpec, runnable).map((diagnostic) => diagnosticAt(project.manifest, diagnostic)),
  );

  // Where resources come one at a time, the one that uses a variable may be yet to come.
  const unused = Object.keys(inputs.overrides).filter((given) => !findings.usedVariables.has(given));
  for (const name of options.perResource ? [] : unused) {
    findings.fatal.push({
      message: `--var ${name}: no manifest declares or uses this variable`,
      lacks: `variable/${name}`,
    });
  }
  const hasHub = options.url !== undefined || all.some(({ kind }) => kind === meshKind);
  return (
    checked.value && { name: project.metadata.name, spec: checked.value, meshes, resourceCount: all.length, hasHub }
  );
}

/** Leaves out each Mesh that is at fault, and each that has the URL of an earlier one. */
function usable(
  meshes: readonly [Declaration, MeshScope][],
  { perResource }: LoadOptions,
  { fatal }: Findings,
): MeshScope[] {
  const byUrl = new Map<string, MeshScope>();
  for (const [{ id, manifest }, scope] of meshes) {
    const mesh = scope.resources.get(id);
    if (!isKind(mesh, meshKind)) continue;
    const first = byUrl.get(mesh.spec.url);
    const fault = scope.faulty.get(id);
    if (first)
      fatal.push(diagnosticAt(manifest, { path: ['spec', 'url'], message: `is also the URL of ${first.meshId}` }));
    // The fault is in one of the Project's variables, as this Mesh's labels fill it in.
    else if (perResource && fault) fatal.push(diagnosticAt(manifest, { path: [], message: fault }));
    else byUrl.set(mesh.spec.url, scope);
  }
  return [...byUrl.values()];
}

function theProject(all: readonly Declaration[], { fatal }: Findings, memberFindings: Findings): Declaration {
  const [first, ...others] = all.filter(({ kind }) => kind === projectKind);
  fatal.push(...(first?.parseErrors ?? []));
  memberFindings.fatal.push(
    ...others.map((other) =>
      diagnosticAt(other.manifest, {
        path: ['kind'],
        message: `a source has one Project, and that is ${String(first?.id)}`,
      }),
    ),
  );
  if (first && !/^[^.]{1,63}$/.test(first.metadata.name)) {
    fatal.push(
      diagnosticAt(first.manifest, {
        path: ['metadata', 'name'],
        message: "a Project's name has no dots, and at most 63 characters",
      }),
    );
  }
  if (!first && !fatal.length)
    fatal.push({ message: 'there is no Project. Add a document with kind: Project and a metadata.name' });
  return first ?? implicit('Project', {});
}

function theMeshes(all: readonly Declaration[], options: LoadOptions, { fatal }: Findings): Declaration[] {
  const { url, offline, perResource } = options;
  const byName = [
    ...groupBy(
      all.filter(({ kind }) => kind === meshKind),
      ({ id }) => id,
    ).values(),
  ];
  fatal.push(...byName.flatMap(([first, ...duplicates]) => duplicates.map((again) => duplicate(again, first))));
  if (byName.length) {
    if (url !== undefined) fatal.push({ message: '--url is only for a project that declares no Mesh' });
    return byName.map(([first]) => first);
  }
  if (perResource && url === undefined) return [];
  const checked = check(serviceUrl, url ?? 'http://localhost', []);
  fatal.push(...(checked.diagnostics ?? []).map(({ message }) => ({ message: `--url ${message}` })));
  if (url === undefined && !offline && !fatal.length) fatal.push({ message: NO_MESH });
  return [implicit('Mesh', { url: checked.value ?? 'http://localhost' })];
}

function implicit(kind: 'Project' | 'Mesh', spec: unknown): Declaration {
  return {
    id: `${kind}/default`,
    kind: kind === 'Mesh' ? meshKind : projectKind,
    metadata: { name: 'default', labels: {}, annotations: {} },
    manifest: { value: { spec }, locate: () => ({ file: 'command line', line: 1, column: 1 }) },
  };
}
