import type { Binds } from '../sql/query.ts';
import type { Masking } from './driver/masking.ts';
import { localReader, type Reader } from './driver/reader.ts';
import { Session, type DirectConnection, type Patience } from './driver/session.ts';
import { Client } from './mongodb/client.ts';
import { documentReader } from './mongodb/reader.ts';
import { MONGODB } from './mongodb/spec.ts';

/** On a database that this process opens itself. */
export async function openReader(
  connection: DirectConnection,
  patience: Patience,
  binds: Binds | undefined,
  masking: Masking,
): Promise<Reader> {
  if (connection.engine === MONGODB) return documentReader(await Client.open(connection, patience), masking);
  return localReader(await Session.open(connection, 'snapshot', patience), binds, masking);
}
