import type { Loaded } from '../manifests/load.ts';
import { Controller, type ControllerSettings, type ControllerStatus } from './controller.ts';
import type { Emit } from './events.ts';

/** A controller from its start to its stop. A replica that leads twice has two. */
export interface LeaderTerm {
  sourceName: string;
  start(): void;
  status(): ControllerStatus;
  wake(): void;
  /** With 0, nothing more is sent to a mesh or written to the cluster. */
  stop(graceMs?: number): Promise<void>;
}

/** Writes what the controller finds back to a source that has room for it, as a cluster's resources have. */
export interface StatusReporter {
  start(): void;
  /** Gives what it was given. */
  loaded(loaded: Loaded): Loaded;
  observe: Emit;
  close(): Promise<void>;
}

export function createLeaderTerm(settings: ControllerSettings, reporter?: StatusReporter): LeaderTerm {
  const { source, load, emit } = settings;
  let isCutOff = false;
  const controller = new Controller({
    ...settings,
    load: (revision) => reporter?.loaded(load(revision)) ?? load(revision),
    emit(event) {
      // A pass that is cut off fails, and that is no news about the mesh.
      if (isCutOff) return;
      emit(event);
      reporter?.observe(event);
    },
  });

  return {
    sourceName: source.name,
    start() {
      reporter?.start();
      controller.start();
    },
    wake: controller.wake,
    status() {
      const status = controller.status();
      // A namespace may be empty or hold mistakes, which show in its resources. Neither should fail an install.
      return reporter ? { ...status, ready: (status.source?.state ?? 'unreadable') !== 'unreadable' } : status;
    },
    async stop(graceMs) {
      isCutOff ||= graceMs === 0;
      await Promise.all([controller.stop(graceMs), reporter?.close()]);
      for (const { mesh } of controller.status().meshes) emit({ type: 'mesh-removed', mesh });
    },
  };
}
