import { basename, dirname } from 'node:path';
import { type FSWatcher, watch } from 'chokidar';
import { diskView } from './disk.ts';
import { IGNORE_FILE, matters } from './file-names.ts';
import { selectFiles } from './selection.ts';

const DEBOUNCE_MS = 25;
const MAX_DELAY_MS = 1000;

export interface Watch {
  close(): Promise<void>;
}

/**
 * Watches exactly what a read looks at, one level each, and looks again whenever the layout may have changed. One
 * recursive watcher would stay on the old folder after a link is swapped, and would descend into ignored ones.
 */
export async function watchDirectory(start: string, wake: () => void): Promise<Watch> {
  const watchers = new Map<string, FSWatcher>();
  const dead = new Set<string>();
  const later = debounced(settle);
  let closed = false;
  let layoutChanged = false;
  let arming = Promise.resolve(false);

  function open(key: string, path: string): Promise<void> {
    const watcher = watch(path, {
      depth: 0,
      followSymlinks: false,
      ignoreInitial: true,
      atomic: false,
      ignored: (child, stats) => child !== path && stats !== undefined && !matters(basename(child), stats.isFile()),
    });
    watchers.set(key, watcher);
    watcher.on('all', (event, child, stats) => {
      layoutChanged ||= event !== 'change' || !stats?.isFile() || basename(child) === IGNORE_FILE;
      later.call();
    });
    // When a folder is replaced by one with the same names in it, only the raw event tells. Its watch is dead then.
    watcher.on('raw', (event, name) => {
      if (event !== 'rename' || name !== basename(path)) return;
      dead.add(key);
      layoutChanged = true;
      later.call();
    });
    // What cannot be watched is still read at the next interval, and that read reports what is wrong with it.
    return new Promise((resolve) => watcher.on('ready', resolve).on('error', () => resolve()));
  }

  /** True when it began to watch something, which may have changed unseen until then. */
  async function arm(): Promise<boolean> {
    const wanted = await placesToWatch(start);
    for (const [key, watcher] of watchers) {
      if (!dead.delete(key) && wanted.has(key)) continue;
      watchers.delete(key);
      await watcher.close();
    }
    const added = closed ? [] : [...wanted].filter(([key]) => !watchers.has(key));
    await Promise.all(added.map(([key, path]) => open(key, path)));
    return added.length > 0;
  }

  function settle(): void {
    if (closed) return;
    wake();
    if (!layoutChanged) return;
    layoutChanged = false;
    arming = arming.then(arm).catch(() => false);
    void arming.then((added) => {
      if (!added || closed) return;
      layoutChanged = true;
      later.call();
    });
  }

  // The second round finds a folder that was made during the first.
  arming = arm().then(arm);
  await arming;
  return {
    async close() {
      closed = true;
      await arming;
      await Promise.all([...watchers.values()].map((watcher) => watcher.close()));
      later.cancel();
    },
  };
}

/** Paths, by a key that changes when another folder takes the place of one. */
async function placesToWatch(start: string): Promise<Map<string, string>> {
  const disk = diskView();
  // A read that fails has looked at the place where the repair will be made.
  await Promise.allSettled([selectFiles(disk, start, start)]);
  const places = new Map<string, string>();
  for (const [path, { entry, stamp }] of disk.entries) {
    if (disk.listings.has(path)) places.set(`${stamp} ${path}`, path);
    else if (entry.kind !== 'folder' && !(disk.listings.has(dirname(path)) && matters(basename(path), true))) {
      places.set(`${entry.kind} ${path}`, path);
    }
  }
  return places;
}

/** Runs once the calls pause, and now and then if they never do. */
function debounced(run: () => void): { call(): void; cancel(): void } {
  let timer: NodeJS.Timeout | undefined;
  let deadline = Infinity;
  const fire = (): void => {
    deadline = Infinity;
    run();
  };
  return {
    call() {
      clearTimeout(timer);
      deadline = Math.min(deadline, performance.now() + MAX_DELAY_MS);
      timer = setTimeout(fire, Math.max(0, Math.min(DEBOUNCE_MS, deadline - performance.now())));
    },
    cancel: () => clearTimeout(timer),
  };
}
