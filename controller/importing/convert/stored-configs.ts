import { isRecord } from '../../support/collections.ts';
import type { Path } from '../../support/diagnostic.ts';
import { substitute } from '../../manifests/variables.ts';
import type { Drafts } from '../drafts.ts';
import { draftConfigs, type StoredConfig } from '../mapper/configs.ts';
import { connectionNamer, type ConnectionNamer } from '../mapper/connections.ts';
import { dashboardRecord } from '../mapper/dashboard.ts';
import { mappingRecord } from '../mapper/mapping.ts';
import { operationRecord } from '../mapper/operation.ts';
import { isEmpty } from '../unknown-keys.ts';
import type { Format } from './conversion.ts';
import { originAt, type Input } from './input.ts';

const RECORDS = { Operation: operationRecord, Mapping: mappingRecord, Dashboard: dashboardRecord };
const TELLTALES: [StoredConfig['kind'], string][] = [
  ['Operation', 'OperationType'],
  ['Operation', 'OperationConfiguration'],
  ['Mapping', 'MappingConfiguration'],
  ['Dashboard', 'Layout'],
];
/** The keys under which the Data Mapper's API gives its records. */
const WRAPPER = /^(Operation|Mapping|Dashboard)(Config)?s?$/;
const BOOKKEEPING = /^((GU)?ID\w+Config|(Creat|Updat|Delet)(eDate|ingIDUser)|Deleted|CompiledOperation\w+)$/;

interface Found {
  path: Path;
  value: unknown;
}

export const storedConfigs: Format = {
  name: "the Data Mapper's MappingConfig, OperationConfig or DashboardConfig JSON",
  recognises: (value) => recordsIn({ path: [], value }).some((found) => kindOf(found.value)),

  draft(input, drafts) {
    const configs = recordsIn({ path: [], value: input.value }).flatMap((found) => configOf(input, found, drafts));
    for (const [{ kind, values }, { origin, notes }] of draftConfigs(configs, existingConnections(drafts), drafts)) {
      const others = Object.keys(values).filter(
        (key) =>
          !(key in RECORDS[kind].shape) && !BOOKKEEPING.test(key) && !isEmpty(values[key]) && values[key] !== '{}',
      );
      if (others.length) notes.push({ ...origin, level: 'changed', message: `dropped ${others.join(', ')}` });
    }
  },
};

/** The Data Mapper's files name connections that their beacons have already. */
export function existingConnections(drafts: Drafts): ConnectionNamer {
  return connectionNamer(({ beacon, slug }) =>
    drafts.add({ subject: `connection ${slug}` }, () => ({
      kind: 'Connection',
      metadata: { name: slug },
      spec: { beacon },
    })),
  );
}

function kindOf(value: unknown): StoredConfig['kind'] | undefined {
  return TELLTALES.find(([, key]) => isRecord(value) && key in value)?.[0];
}

function recordsIn({ path, value }: Found): Found[] {
  if (Array.isArray(value)) return value.flatMap((item: unknown, n) => recordsIn({ path: [...path, n], value: item }));
  const wrapped = isRecord(value) && !kindOf(value) ? Object.entries(value).filter(([key]) => WRAPPER.test(key)) : [];
  if (!wrapped.length) return [{ path, value }];
  return wrapped.flatMap(([key, inner]) => recordsIn({ path: [...path, key], value: inner }));
}

function configOf(input: Input, { path, value }: Found, drafts: Drafts): StoredConfig[] {
  const kind = kindOf(value);
  const values = substitute(value, null, []).value;
  if (!kind || !isRecord(values)) {
    drafts.note(originAt(input, path), 'it has no OperationConfiguration, MappingConfiguration or Layout');
    return [];
  }
  const label = [values.Hash, values.Name].find((one) => typeof one === 'string');
  const origin = originAt(input, path, `${kind}Config ${label ?? ''}`.trim());
  return [{ kind, origin, values, obstacle: Number(values.Deleted) ? 'it is marked as deleted' : undefined }];
}
