/** Rows that are out of sight have only a guessed height, so what is scrolled to moves for a few frames more. */
const FRAMES = 6;
let revealing: Element | undefined;

/** Scrolls until an item is in view, with the whole of its row if it has one. One that is in view stays where it is. */
export function reveal(item: Element, place: ScrollLogicalPosition = 'nearest'): void {
  const target = item.closest('tr') ?? item;
  revealing = target;
  const before = target.getBoundingClientRect();
  target.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  const after = target.getBoundingClientRect();
  const block = after.x === before.x && after.y === before.y ? 'nearest' : place;
  const scroll = (framesLeft: number): void => {
    if (revealing !== target) return;
    target.scrollIntoView({ block, inline: block });
    if (framesLeft) requestAnimationFrame(() => scroll(framesLeft - 1));
  };
  scroll(FRAMES);
}
