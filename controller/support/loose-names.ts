/** The same for names that differ only in case, accents, spacing or punctuation. A sign such as % can be all the meaning. */
export function looseName(name: string): string {
  const bare = name.normalize('NFKD').replace(/[\s_.,:'"()/-]|[\u0300-\u036f]/g, '');
  return bare.toLowerCase() || name;
}

/** The one candidate that is the name in another spelling. Undefined if none is, or several are. */
export function looseMatch(name: string, candidates: readonly string[]): string | undefined {
  const wanted = looseName(name);
  const [match, another] = candidates.filter((candidate) => looseName(candidate) === wanted);
  return another === undefined ? match : undefined;
}
