import type { Logger } from 'pino';
import { Controller, type ControllerStatus } from './controller.ts';
import type { Emit } from './events.ts';
import { messageOf } from '../support/redact.ts';
import type { MeshOptions } from '../cli/options.ts';
import { originOf } from '../cli/project.ts';
import { openCluster, type ClusterOptions } from '../cli/source.ts';

export interface ShiftOptions extends MeshOptions, ClusterOptions {
  interval: number;
}

/** A controller from its start to its stop. A replica that leads twice works two. */
export interface Shift {
  sourceName: string;
  start(): void;
  status(): ControllerStatus;
  wake(): void;
  /** With 0, nothing more is sent to a mesh or written to the cluster. */
  stop(graceMs?: number): Promise<void>;
}

export async function openShift(options: ShiftOptions, emit: Emit, log: Logger): Promise<Shift> {
  const failed = (error: unknown): void => log.warn({ reason: messageOf(error) }, 'a status or Event was not written');
  const api = options.kubernetes ? await openCluster(options) : undefined;
  const reporter = api && new (await import('../kubernetes/reporter.ts')).Reporter(api, failed);
  const origin = await originOf(options, reporter?.read);
  let isCutOff = false;
  const controller = new Controller({
    ...origin,
    intervalMs: options.interval,
    load: (revision) => reporter?.loaded(origin.load(revision)) ?? origin.load(revision),
    emit(event) {
      // A pass that is cut off fails, and that is no news about the mesh.
      if (isCutOff) return;
      emit(event);
      reporter?.observe(event);
    },
  });

  return {
    sourceName: origin.source.name,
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
