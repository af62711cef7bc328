import { stripVTControlCharacters } from 'node:util';
import type { TestResult } from '../../testing/run-test.ts';
import { renderFindings } from './tests.ts';

/** How every report begins. */
export const JUNIT_START = '<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="meshops"';

export function renderJunit(project: string, results: readonly TestResult[]): string {
  const having = (wanted: TestResult['outcome']): number => results.filter(({ outcome }) => outcome === wanted).length;
  const totals = attributes({
    tests: results.length,
    failures: having('failed'),
    errors: having('error'),
    time: results.reduce((sum, { seconds }) => sum + seconds, 0).toFixed(3),
  });
  return [
    `${JUNIT_START} ${totals}>`,
    `  <testsuite ${attributes({ name: project, skipped: 0 })} ${totals}>`,
    ...results.flatMap((result) => testCase(project, result)),
    '  </testsuite>',
    '</testsuites>',
  ].join('\n');
}

function testCase(project: string, result: TestResult): string[] {
  const { name, file, line = 1, seconds, outcome } = result;
  const start = `    <testcase ${attributes({ name, classname: project, file, line, time: seconds.toFixed(3) })}`;
  if (outcome === 'passed') return [`${start}/>`];
  const tag = outcome === 'failed' ? 'failure' : 'error';
  const lines = renderFindings(result).map(stripVTControlCharacters);
  const opening = `<${tag} ${attributes({ message: lines[0] ?? '', type: outcome })}>`;
  return [`${start}>`, `      ${opening}${lines.map(escaped).join('\n')}</${tag}>`, '    </testcase>'];
}

function attributes(values: Record<string, string | number>): string {
  return Object.entries(values)
    .map(([name, value]) => `${name}="${escaped(String(value))}"`)
    .join(' ');
}

/** XML 1.0 cannot hold control characters, not even as references. */
function escaped(text: string): string {
  return text
    .replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, '\uFFFD')
    .replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
}
