import { API_VERSION } from '../kinds/metadata.ts';

export const [GROUP = '', VERSION = ''] = API_VERSION.split('/');

export function pluralOf(kind: string): string {
  return `${kind.toLowerCase()}${/(s|x|ch|sh)$/.test(kind) ? 'es' : 's'}`;
}

export function collectionPath(namespace: string, kind: string): string {
  return `/apis/${API_VERSION}/namespaces/${namespace}/${pluralOf(kind)}`;
}
