/** An ISO time in UTC, for a person. */
export function formatTime(iso: string | undefined): string {
  return iso?.replace('T', ' ').replace(/\.\d+Z$/, ' UTC') ?? '';
}
