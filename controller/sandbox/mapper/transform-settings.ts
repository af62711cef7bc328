import { z } from 'zod';
import { orJson, Row, Text } from '../values.ts';

/** Unlike the write actions, a transform fails when its input did not arrive. */
export const Records = orJson(z.array(Row));

export const Identity = z.object({ Entity: Text, GUIDName: Text, GUIDTemplate: Text });
export type Identity = z.infer<typeof Identity>;

export const guidColumn = ({ GUIDName, Entity }: Identity, defaultEntity: string): string =>
  GUIDName || `GUID${Entity || defaultEntity}`;

export const result = (rows: Row[]): Row => ({ RecordCount: rows.length, Result: JSON.stringify(rows) });
