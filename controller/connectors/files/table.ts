import { count, repeats } from '../../support/collections.ts';
import { messageOf } from '../../support/redact.ts';
import { holdsValues, isBlank, type Layout, type Line } from './format.ts';
import { formatOf } from './formats.ts';
import { findHeader, headingsOf } from './header.ts';
import type { FileSpec } from './spec.ts';
import { isSameVersion, versionOf, type Version } from './version.ts';

export const PAGE_ROWS = 1000;

/** One version of a file, as a header and the lines below it. */
export interface FileTable {
  layout: Layout;
  /** By position. A column with no name has an empty one. */
  headings: readonly string[];
  placeOf(line: Line): string;
  /** The lines below the header that hold values. Throws rather than give one of another version of the file. */
  pages(size: number): AsyncIterable<Line[]>;
  /** Throws for a line that lacks a field, or has a value under no heading. */
  requireRow(line: Line): void;
}

/** `expected` holds the names that help to find the header. */
export async function openTable(
  path: string,
  version: Version,
  spec: FileSpec,
  expected: readonly string[],
): Promise<FileTable> {
  const format = formatOf(spec);
  const io = await format.load();
  const { unit } = format;
  const placeOf = ({ number }: Line): string => `${spec.file} ${unit} ${number}`;

  function requireUnchanged(): void {
    if (!isSameVersion(version, versionOf(path)))
      throw new Error(`${spec.file} changed during the run. Run it again when the file is whole`);
  }

  /** What cannot be parsed may be what a writer has half done. */
  function fail(error: unknown): never {
    requireUnchanged();
    throw new Error(`${spec.file}: ${messageOf(error)}`, { cause: error });
  }

  const [first, ...others] = await io.layouts(path, spec, expected).catch(fail);
  requireUnchanged();
  if (!first) throw new Error(`${spec.file} is empty. It needs at least a header`);
  const { layout, rival } = findHeader(spec.headerRow === undefined ? [first, ...others] : [first], expected);
  const { header } = layout;
  if (rival)
    throw new Error(
      `${spec.file}: the header could be ${unit} ${header.number} or ${rival.header.number}. Set headerRow`,
    );
  const headings = headingsOf(header);
  requireNames(headings, header, placeOf(header));
  const width = headings.findLastIndex(Boolean) + 1;

  async function* pagesOfAnyVersion(size: number): AsyncGenerator<Line[]> {
    let page: Line[] = [];
    try {
      for await (const line of layout.lines()) {
        if (line.number <= header.number || !holdsValues(line)) continue;
        page.push(line);
        if (page.length < size) continue;
        yield page;
        page = [];
      }
    } catch (error) {
      fail(error);
    }
    yield page;
  }

  return {
    layout,
    headings,
    placeOf,
    async *pages(size) {
      for await (const page of pagesOfAnyVersion(size)) {
        requireUnchanged();
        yield page;
      }
    },
    requireRow(line) {
      const { values } = line;
      const stray = values.findIndex((value, index) => !headings[index] && !isBlank(value));
      if (stray < 0 && values.length >= width) return;
      const quoting = layout.delimiter ? '. A value that holds the delimiter needs quotes' : '';
      const fault =
        stray < 0
          ? `has only ${count(values.length, 'field')} of ${width}`
          : `has a value in column ${stray + 1}, which has no name${quoting}`;
      throw new Error(
        `${placeOf(line)} ${fault}. The header was taken from ${unit} ${header.number}: set headerRow if it is elsewhere`,
      );
    },
  };
}

function requireNames(headings: readonly string[], { faults = new Map<number, string>() }: Line, place: string): void {
  const [faulty] = faults;
  if (faulty) {
    const [index, fault] = faulty;
    throw new Error(`${place}: the heading of column ${index + 1} ${fault}`);
  }
  const names = headings.filter(Boolean);
  const [twice] = repeats(names);
  if (twice !== undefined) throw new Error(`${place}: two columns are named "${String(names[twice])}"`);
}
