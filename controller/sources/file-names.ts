export const IGNORE_FILE = '.meshopsignore';

/** Kubernetes updates a ConfigMap mount by pointing this link at a new hidden folder. */
export const DATA_LINK = '..data';

export function isManifest(name: string): boolean {
  return /\.(ya?ml|json)$/i.test(name);
}

export function isHidden(name: string): boolean {
  return name.startsWith('.') || name === 'node_modules';
}

/** False for an entry that has no bearing on a revision, such as a log or an editor's backup. */
export function matters(name: string, isFile: boolean): boolean {
  return name === IGNORE_FILE || name === DATA_LINK || (!isHidden(name) && (!isFile || isManifest(name)));
}
