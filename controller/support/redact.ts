const concealed = new Set<string>();

/** From now on `redact` hides this value, also where a server echoes it inside JSON or a URL. */
export function conceal(value: string): string {
  const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);
  for (const form of [value, inJson(value), inJson(inJson(value)), encodeURIComponent(value)]) {
    if (form !== '') concealed.add(form);
  }
  return value;
}

export function redact(text: string): string {
  // Longest first, or hiding a secret that is part of another would leave the rest of that one showing.
  return [...concealed].sort((a, b) => b.length - a.length).reduce((rest, form) => rest.replaceAll(form, '***'), text);
}

/** The one way that an error becomes text for a user, a log or a notification. */
export function messageOf(error: unknown): string {
  return redact(error instanceof Error ? error.message : String(error));
}
