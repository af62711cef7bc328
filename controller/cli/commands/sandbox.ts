import { startSandbox } from '../../sandbox/index.ts';
import { print, stopSignal, warn } from '../terminal.ts';

export default async function sandbox({ port, data }: { port: number; data?: string }): Promise<number> {
  const stopped = stopSignal();
  const mesh = await startSandbox({ port, dataDir: data });
  print(mesh.url);
  warn(`The sandbox is running, with its data in ${mesh.dataDir}. Ctrl-C stops it.`);
  await stopped;
  await mesh.close();
  return 0;
}
