import { expect, test } from 'vitest';
import { z } from 'zod';
import { lacks, Rows, send, unique, useMesh } from './mesh.ts';

const mesh = useMesh();
const rest = (method: string, path: string, body?: unknown) => send(`${mesh.mapperUrl()}/mapper/${path}`, method, body);

test.skipIf(lacks('MAPPER_URL'))('saved mappings are duplicated, changed and deleted by id', async () => {
  const mapping = { Name: 'books', Scope: unique('contract-'), MappingConfiguration: { Entity: 'Book' } };
  const saved = async (query: string) =>
    z
      .object({ Mappings: Rows })
      .parse((await rest('GET', `mappings${query}`)).body)
      .Mappings.filter(({ Scope }) => Scope === mapping.Scope);

  await rest('POST', 'mappings', mapping);
  await rest('POST', 'mappings', mapping);
  expect(await saved('')).toEqual([]);
  const [first, second] = (await saved('?scope=*')).map(({ IDMappingConfig }) => `mapping/${String(IDMappingConfig)}`);

  await rest('PUT', String(first), { Description: 'changed' });
  await rest('DELETE', String(second));
  expect(await saved('?scope=*')).toMatchObject([
    { Name: 'books', Description: 'changed', MappingConfiguration: '{"Entity":"Book"}' },
  ]);
  expect(await rest('PUT', String(second), {})).toMatchObject({ status: 404 });
  await rest('DELETE', String(first));
});
