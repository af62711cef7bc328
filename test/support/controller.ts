import { expect, onTestFinished } from 'vitest';
import { projectLoader } from '../../controller/manifests/load.ts';
import { Controller, type ControllerSettings } from '../../controller/daemon/controller.ts';
import type { ControllerEvent } from '../../controller/daemon/events.ts';
import { secretsFrom } from '../../controller/secrets/store.ts';
import type { ManifestSource } from '../../controller/sources/source.ts';
import { eventually } from './mesh.ts';

/** A controller in this process, with a short interval. It is stopped, at the latest, with the test. */
export function control(source: ManifestSource, settings: Partial<ControllerSettings> = {}) {
  const events: ControllerEvent[] = [];
  const controller = new Controller({
    source,
    load: projectLoader({}),
    secrets: secretsFrom({ env: {} }),
    chooses: () => true,
    intervalMs: 100,
    ...settings,
    emit(event) {
      events.push(event);
      settings.emit?.(event);
    },
  });
  controller.start();
  let stopped: Promise<void> | undefined;
  const stop = (graceMs?: number) => (stopped ??= controller.stop(graceMs));
  onTestFinished(() => stop());

  const mesh = (name = 'main') => controller.status().meshes.find((one) => one.mesh === name);
  const passCount = (name: string) =>
    events.filter((event) => event.type === 'pass' && event.status.mesh === name).length;
  return {
    ...{ events, stop, mesh },
    wake: controller.wake,
    source: () => controller.status().source,
    resource: (id: string, name?: string) => mesh(name)?.resources.find(({ resource }) => resource === id),
    /** Resolves once the mesh has had this many more passes. */
    async passes(count: number, name = 'main') {
      const goal = passCount(name) + count;
      await eventually(() => expect(passCount(name)).toBeGreaterThanOrEqual(goal));
    },
  };
}
