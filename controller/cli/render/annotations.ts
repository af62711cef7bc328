import type { LocatedDiagnostic } from '../../manifests/located-diagnostic.ts';
import { paint } from '../terminal.ts';

/** A workflow command of GitHub Actions, which shows the message at its line in a pull request. */
export function renderAnnotation(
  level: 'error' | 'notice',
  { file, line, column, message }: LocatedDiagnostic,
): string {
  const properties = Object.entries({ title: 'meshops', file, line, col: column }).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${escaped(String(value), /[%\n:,]/g)}`,
  );
  return `::${level} ${properties.join(',')}::${escaped(message, /[%\n]/g)}`;
}

function escaped(text: string, special: RegExp): string {
  return paint(undefined, text).replace(special, encodeURIComponent);
}
