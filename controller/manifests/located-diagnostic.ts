import { formatPath, type Diagnostic, type Path } from '../support/diagnostic.ts';

export interface Position {
  /** For a resource in a cluster, which has no lines, its id. */
  file: string;
  line?: number;
  column?: number;
}

export interface LocatedDiagnostic extends Partial<Position>, Omit<Diagnostic, 'path'> {
  /** How many problems that follow from this one are folded into it. */
  effects?: number;
}

/** One YAML document. */
export interface Manifest {
  value: Record<string, unknown>;
  /** Where the value at a path was written; failing that, the nearest one above it. */
  locate(path: Path): Position;
}

export function diagnosticAt(manifest: Manifest, { path, message, lacks }: Diagnostic): LocatedDiagnostic {
  return { ...manifest.locate(path), message: path.length ? `${formatPath(path)}: ${message}` : message, lacks };
}

export function formatPosition({ file, line, column }: Partial<Position>): string {
  return [file, line, column].filter((part) => part !== undefined).join(':');
}

export function formatDiagnostic(diagnostic: LocatedDiagnostic): string {
  return [formatPosition(diagnostic), diagnostic.message].filter(Boolean).join(': ');
}

export function inFileOrder(a: LocatedDiagnostic, b: LocatedDiagnostic): number {
  return (
    (a.file ?? '').localeCompare(b.file ?? '') || (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0)
  );
}
