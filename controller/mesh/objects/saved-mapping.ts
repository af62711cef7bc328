import { z } from 'zod';
import { groupBy } from '../../support/collections.ts';
import type { MeshClient } from '../client.ts';
import { ignoreMissing, NeedsAttention } from '../errors.ts';
import { parseJson } from '../http.ts';
import { graphHash } from '../names.ts';
import { movingColumnsOf } from './config-tables.ts';
import { companionsOf } from './schedule.ts';
import { meshObject, type Fields, type Live, type MeshObject, type ObjectType, type Reader } from './object.ts';

/** An entry in the Data Mapper's own list of mappings. */
export interface SavedMappingSpec {
  values: Fields & { Scope: string; Name: string };
  id?: number;
}

const saved = z.object({ Success: z.literal(true) });

export const savedMapping: ObjectType<SavedMappingSpec> = {
  name: 'MappingConfig',
  renamable: true,
  describe: ({ values: { Scope, Name } }) => (Scope ? `${Name} in scope ${Scope}` : Name),
  fields: ({ values }) => values,
  write: (mesh, writes) =>
    writes.map(({ desired, live }) =>
      live
        ? call(mesh, { method: 'PUT', path: `mapping/${String(live.id)}`, body: desired.values }, saved)
        : call(mesh, { method: 'POST', path: 'mappings', body: desired.values }, saved),
    ),
  remove: (mesh, mappings) =>
    mappings.map(({ id }) =>
      call(mesh, { method: 'DELETE', path: `mapping/${String(id)}` }, saved).catch(ignoreMissing),
    ),
};

export function savedMappingObject(spec: SavedMappingSpec): MeshObject<SavedMappingSpec> {
  return meshObject(savedMapping, `${encodeURIComponent(spec.values.Scope)}/${spec.values.Name}`, spec);
}

/** A saved mapping has no key and no labels, so its description ends in its stamp. */
export function stampedDescription(description: string, project: string, resource: string): string {
  return `${description} [meshops ${project} ${resource}]`.trimStart();
}

const text = z.string().catch('');
const listed = z.object({
  Mappings: z.array(
    z.object({
      IDMappingConfig: z.number(),
      ...movingColumnsOf(text),
      TargetEntity: text,
      MappingConfiguration: text.transform(parseJson),
    }),
  ),
});

export async function readSavedMappings(mesh: MeshClient, reader: Reader): Promise<Live<SavedMappingSpec>[]> {
  const { Mappings } = await call(mesh, { method: 'GET', path: 'mappings?scope=*' }, listed);
  const all = Mappings.map(({ IDMappingConfig, ...values }): Live<SavedMappingSpec> => {
    const [, owner, resource] = /\[meshops (\S+) (\S+)\]$/.exec(values.Description) ?? [];
    const object = savedMappingObject({ id: IDMappingConfig, values });
    if (!owner || !resource) {
      return { ...object, companions: companionsOf(reader.compiledByMapper(`mapping/mapping-${IDMappingConfig}`)) };
    }
    if (owner === reader.project) return { ...object, owner: { resource, keep: false } };
    return { ...object, rival: `Project ${owner}`, companions: companionsOf([graphHash(owner, resource)]) };
  });
  // Names repeat. One of ours stands for the name, and the others get ids that nothing desires.
  return [...groupBy(all, ({ id }) => id).values()].flatMap((same) => {
    const first = same.find(({ owner }) => owner) ?? same[0];
    return same.map((object) =>
      object === first ? object : { ...object, id: `${object.id} #${String(object.spec.id)}` },
    );
  });
}

async function call<T>(
  { http, mapper }: MeshClient,
  { method, path, body }: { method: string; path: string; body?: unknown },
  schema: z.ZodType<T>,
): Promise<T> {
  if (!mapper) throw new NeedsAttention('the Mesh has no mapper.url');
  // The Data Mapper asks for its token only on writes, so a plan needs none.
  const headers = mapper.token && method !== 'GET' ? { authorization: `Bearer ${await mapper.token()}` } : undefined;
  return http.json({ method, url: `${mapper.url}/mapper/${path}`, body, headers }, schema);
}
