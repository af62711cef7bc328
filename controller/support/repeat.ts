export interface Repeater {
  /** Runs the task now; or, if it is running, once more straight after. Any number of wake-ups make one run. */
  wake: () => void;
  /** Resolves once the run that is going, if any, has ended. */
  stop: () => Promise<void>;
}

/** Runs `task` at once, and then again after each pause that it gives. Runs never overlap. The task must not reject. */
export function repeat(task: () => Promise<number>): Repeater {
  let running: Promise<void> | undefined;
  let timer: NodeJS.Timeout | undefined;
  let woken = false;
  let stopped = false;

  function wake(): void {
    woken = running !== undefined;
    if (stopped || running) return;
    clearTimeout(timer);
    running = Promise.resolve()
      .then(task)
      .then((pauseMs) => {
        running = undefined;
        if (!stopped) timer = setTimeout(wake, woken ? 0 : pauseMs);
      });
  }

  wake();
  return {
    wake,
    async stop() {
      stopped = true;
      clearTimeout(timer);
      await running;
    },
  };
}
