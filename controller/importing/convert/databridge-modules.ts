import type { Remark } from '../drafts.ts';

const WHERE = "in the worker's --modules-dir";
const MANUAL = 'See "From DataBridge" in docs/modules.md';

/** DataBridge takes any file name, and a manifest only a plain one. */
function nameFor(module: string): string {
  return module.replace(/[^\w-]+/g, '-').replace(/^-+/, '') || 'custom';
}

/** A DataBridge module has another contract, so it is not carried over: the note says what to write in its place. */
export function customSource(original: string, options: object, remark: Remark): Record<string, unknown> {
  const module = nameFor(original);
  remark(
    `write ${module}.mjs ${WHERE}, with "export default async function* ({ options, setTotal })". ` +
      `It yields each row of options.table as an object, and gives setTotal the number of rows. ${MANUAL}`,
    'to do',
  );
  return { module, options };
}

/** It has a name of its own, as DataBridge keeps sources and destinations in two directories. */
export function customDestination(original: string, options: object, remark: Remark): Record<string, unknown> {
  const module = `${nameFor(original)}-destination`;
  remark(
    `write ${module}.mjs ${WHERE}, with "export default { read, insert, delete }". read yields the rows that ` +
      `options.table holds now, and the other two are given lists of rows. ${MANUAL}`,
    'to do',
  );
  return { module, options, naming: 'databridge' };
}
