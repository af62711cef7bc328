export type Attributes = Record<string, string | number | undefined>;

/** An element as it should be. Strings become text nodes, so nothing that comes from data is ever read as HTML. */
export interface Markup {
  tag: string;
  attributes: Attributes;
  children: (Markup | string)[];
}

export type Child = Markup | string | false | undefined | readonly Child[];

const SVG = 'http://www.w3.org/2000/svg';
const drawn = new WeakMap<Node, Markup>();

/** `selector` is a tag and its classes, as in `td.muted`. The attribute `key` tells siblings apart across updates. */
export function h(selector: string, attributes: Attributes = {}, ...children: Child[]): Markup {
  const [tag = '', ...classes] = selector.split('.');
  return {
    tag,
    attributes: classes.length ? { ...attributes, class: classes.join(' ') } : attributes,
    children: flatten(children),
  };
}

/** Changes only what differs, so that focus, selection, scrolling and open sections outlast an update. */
export function draw(parent: Element, ...children: Child[]): void {
  patchChildren(parent, flatten(children));
}

function flatten(children: readonly Child[], into: Markup['children'] = []): Markup['children'] {
  for (const child of children) {
    if (!child) continue;
    if (typeof child === 'string' || 'tag' in child) into.push(child);
    else flatten(child, into);
  }
  return into;
}

function patchChildren(parent: Element, children: Markup['children']): void {
  const oldKey = keys();
  const unused = new Map([...parent.childNodes].map((node) => [oldKey(drawn.get(node)), node]));
  const newKey = keys();
  const nodes = children.map((child) => {
    const key = newKey(typeof child === 'string' ? undefined : child);
    const node = unused.get(key);
    unused.delete(key);
    if (typeof child !== 'string') return patch(node instanceof Element ? node : create(parent, child), child);
    if (!(node instanceof Text)) return new Text(child);
    if (node.data !== child) node.data = child;
    return node;
  });
  for (const node of unused.values()) node.remove();
  if (nodes.every((node, index) => parent.childNodes[index] === node)) return;

  // A node that is moved loses the focus, so the others are moved around the one that has it.
  const focused = nodes.findIndex((node) => node.contains(document.activeElement));
  let next = parent.firstChild;
  nodes.forEach((node, index) => {
    if (node === next || index === focused) next = node.nextSibling;
    else parent.insertBefore(node, next);
  });
}

/** Siblings with no key of their own are told apart by tag, class and order. */
function keys(): (markup: Markup | undefined) => string {
  const seen = new Map<string, number>();
  return (markup) => {
    const name = markup ? `${markup.tag} ${markup.attributes.key ?? markup.attributes.class ?? ''}` : '';
    const nth = seen.get(name) ?? 0;
    seen.set(name, nth + 1);
    return `${nth} ${name}`;
  };
}

function create(parent: Element, { tag }: Markup): Element {
  return tag === 'svg' || parent.namespaceURI === SVG
    ? document.createElementNS(SVG, tag)
    : document.createElement(tag);
}

function patch(element: Element, markup: Markup): Element {
  const before = drawn.get(element)?.attributes ?? {};
  for (const name of Object.keys({ ...before, ...markup.attributes })) {
    const value = markup.attributes[name];
    if (name === 'key' || value === before[name]) continue;
    if (name === 'value' && element instanceof HTMLInputElement) element.value = String(value ?? '');
    else if (value === undefined) element.removeAttribute(name);
    else element.setAttribute(name, String(value));
  }
  drawn.set(element, markup);
  patchChildren(element, markup.children);
  return element;
}
