import { textOf, type Value } from '../../rows/value.ts';
import { looseName } from '../../support/loose-names.ts';
import { holdsValues, isBlank, type Layout, type Line } from './format.ts';

/** `rival` is another line that could as well be the header. */
export interface Finding {
  layout: Layout;
  rival?: Layout;
}

export function headingsOf({ values }: Line): string[] {
  return values.map((value) => textOf(value ?? '').trim());
}

/** How many of the expected names a line holds. */
export function countExpected(line: Line, expected: readonly string[]): number {
  const found = new Set(headingsOf(line).map(looseName));
  return [...new Set(expected.map(looseName))].filter((name) => found.has(name)).length;
}

/** `expected` holds the names that the Mapping will look for. */
export function findHeader(layouts: readonly [Layout, ...Layout[]], expected: readonly string[]): Finding {
  const named = namedHeader(layouts, expected);
  if (named) return { layout: named };

  const [first, second] = layouts;
  const firstFits = fits(first);
  if (firstFits && widthOf(first) > 1) {
    // A title or a note can have as many fields as the table below it.
    const isRival = second && isSetApart(second, first) && readsAsHeadings(second) && headsFigures(second);
    return { layout: first, rival: isRival ? second : undefined };
  }
  const position = layouts.findIndex(
    (one, index) => index > 0 && isWiderThanAll(one, layouts.slice(0, index)) && fits(one),
  );
  const wider = layouts[position];
  if (!wider || !readsAsHeadings(wider)) return { layout: first };
  if (headsFigures(wider)) return { layout: wider };
  if (firstFits) return { layout: first, rival: wider };
  return { layout: standsUnderTitle(wider, layouts.slice(0, position)) ? wider : first };
}

/** The first line with the most of the expected names. A title or a row of data may hold one of them by chance. */
function namedHeader(layouts: readonly Layout[], expected: readonly string[]): Layout | undefined {
  let best: Layout | undefined;
  let most = 0;
  for (const [index, layout] of layouts.entries()) {
    const found = countExpected(layout.header, expected);
    const isWidest = isWiderThanAll(layout, layouts.slice(0, index));
    const isBetter = found > most ? found > 1 || isWidest : found === most && isWidest && best && widthOf(best) === 1;
    if (isBetter) {
      best = layout;
      most = found;
    }
  }
  return best;
}

/** Whether a blank line comes between them. */
function isSetApart(layout: Layout, above: Layout): boolean {
  return layout.header.number > above.header.number + 1;
}

function widthOf({ header }: Layout): number {
  return header.values.filter((value) => !isBlank(value)).length;
}

function isWiderThanAll(layout: Layout, others: readonly Layout[]): boolean {
  return others.every((other) => widthOf(other) < widthOf(layout));
}

/** Whether the lines below have a field for each heading, and no value without one. */
function fits(layout: Layout): boolean {
  const headings = headingsOf(layout.header);
  const width = headings.findLastIndex(Boolean) + 1;
  const isRow = ({ values }: Line): boolean =>
    values.length >= width && values.every((value, index) => Boolean(headings[index]) || isBlank(value));
  return layout.sample().filter(holdsValues).every(isRow);
}

/** A number, an amount, a date or a time. */
function isFigure(value: Value): boolean {
  return /^[^\p{L}\d]*\d\P{L}*$/u.test(textOf(value ?? ''));
}

/** A year may head a column, and no other figure does. */
function readsAsHeadings({ header }: Layout): boolean {
  return headingsOf(header).every((heading) => !isFigure(heading) || /^(19|20)\d\d$/.test(heading));
}

/** Whether it has a word above a column of figures, which a row of data would not. */
function headsFigures(layout: Layout): boolean {
  const below = layout.sample();
  return headingsOf(layout.header).some((heading, index) => {
    const column = below.map(({ values }) => values[index] ?? null).filter((value) => !isBlank(value));
    return /\p{L}/u.test(heading) && column.length > 0 && column.every(isFigure);
  });
}

/** Whether the lines above it can only be a title, and not a header that lacks some names. */
function standsUnderTitle(layout: Layout, above: readonly Layout[]): boolean {
  const isMuchWider = widthOf(layout) > 2 && !layout.padded && above.every((one) => widthOf(one) === 1);
  return isMuchWider || above.every((one) => isSetApart(layout, one));
}
