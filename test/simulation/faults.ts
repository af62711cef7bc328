import type { SandboxRequest } from '../../controller/sandbox/index.ts';
import { isWrite, workIn, type sandboxMesh } from '../support/mesh.ts';
import type { Fault } from './story.ts';

type Mesh = Awaited<ReturnType<typeof sandboxMesh>>;
type Serve = () => Promise<Response>;

/** Stands between meshops and the mesh. It lets the requests that `isSpared` pass, and does not count them. */
export function saboteur(mesh: Mesh, onKill: () => void, isSpared?: (request: SandboxRequest) => boolean) {
  const late: Serve[] = [];
  let [faults, requests, writes] = [[] as readonly Fault[], 0, 0];
  let [misrouted, killed] = [false, false];
  const kill = () => {
    killed = true;
    onKill();
  };
  const cut = () => Promise.reject(new Error('cut'));

  const effects: Record<Fault['what'], (request: SandboxRequest, serve: Serve) => Promise<Response>> = {
    'answer 503': () => Promise.resolve(new Response('busy', { status: 503 })),
    'drop the request': cut,
    'drop the reply': (_, serve) => serve().then(cut),
    'serve it late': (_, serve) => (late.push(serve), cut()),
    'expire sessions': (_, serve) => (mesh.sandbox.expireSessions(), serve()),
    'restart the hub': (_, serve) => (mesh.sandbox.restartHub(), serve()),
    'kill the sender': (_, serve) => (kill(), serve()),
    'kill the sender, and serve it late': (_, serve) => (kill(), late.push(serve), cut()),
    'restart the beacon'(request, serve) {
      const work = workIn(request);
      if (!work) return serve();
      // A table endpoint's path names its connection, so no other beacon can carry out a Request.
      if (isWrite(request) && work.Action !== 'Request') [misrouted, faults] = [!killed, []];
      mesh.sandbox.stopBeacon(work.AffinityKey);
      return serve().finally(() => mesh.sandbox.startBeacon(work.AffinityKey));
    },
    async 'restart the hub, which delivers it again'(request, serve) {
      await serve();
      mesh.sandbox.restartHub();
      if (workIn(request)) late.push(serve);
      return cut();
    },
    async 'restart the beacon, which is given it again'(request, serve) {
      const beacon = workIn(request)?.AffinityKey;
      if (!beacon) return serve();
      await serve();
      mesh.sandbox.stopBeacon(beacon);
      mesh.sandbox.startBeacon(beacon);
      return serve();
    },
  };

  mesh.intercept = (request, serve) => {
    if (isSpared?.(request)) return serve();
    const [nth, nthWrite] = [requests++, isWrite(request) ? writes++ : undefined];
    const due = faults.find(({ at, onlyWrites }) => at === (onlyWrites ? nthWrite : nth));
    return due ? effects[due.what](request, serve) : serve();
  };

  return {
    /** Gives whether a write of a controller that lived to tell went to another beacon than its own. */
    async during(planned: readonly Fault[], work: () => Promise<void>): Promise<boolean> {
      [faults, requests, writes, misrouted, killed] = [planned, 0, 0, false, false];
      await work();
      faults = [];
      return misrouted;
    },
    async serveLate() {
      for (const serve of late.splice(0)) await serve();
    },
  };
}
