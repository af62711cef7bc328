import { CronJob } from 'cron';
import { Hono, type Context } from 'hono';
import { z } from 'zod';
import { isoNow, uniqueMs } from '../clock.ts';
import { bodyOf } from '../server.ts';

export interface Schedules {
  routes: Hono;
  count(): number;
  clear(): void;
}

const NewSchedule = z.object({
  Hash: z.string().optional(),
  ScheduleType: z.string().default('cron'),
  Parameters: z.string().default('0 * * * *'),
});

interface Schedule {
  entry: { GUID: string; TargetHash?: string; CronExpression: string; Active: boolean };
  job?: CronJob;
}

/** Nothing is checked: duplicates, missing graphs and bad cron all succeed, and a new entry is inactive. */
export function createSchedules(tick: (hash: string) => void): Schedules {
  const schedules = new Map<string, Schedule>();

  function setActive(schedule: Schedule, active: boolean): Schedule['entry'] {
    const { CronExpression: cronTime, TargetHash = '' } = schedule.entry;
    void schedule.job?.stop();
    schedule.entry.Active = active;
    try {
      if (active) schedule.job = CronJob.from({ cronTime, onTick: () => tick(TargetHash), start: true });
    } catch {
      // The entry shows as active and never fires.
    }
    return schedule.entry;
  }

  const withSchedule = (answer: (schedule: Schedule) => object) => (c: Context) => {
    const guid = c.req.param('guid') ?? '';
    const schedule = schedules.get(guid);
    return schedule ? c.json(answer(schedule)) : c.json({ Error: `Schedule entry ${guid} not found.` }, 404);
  };
  const start = withSchedule((schedule) => ({ Status: 'Entry Started', Entry: setActive(schedule, true) }));
  const stop = withSchedule((schedule) => ({ Status: 'Entry Stopped', Entry: setActive(schedule, false) }));

  function remove(schedule: Schedule): object {
    const { GUID } = setActive(schedule, false);
    schedules.delete(GUID);
    return { Status: 'Deleted', GUID };
  }

  const routes = new Hono();
  routes
    .get('/Schedule', (c) => c.json([...schedules.values()].map(({ entry }) => entry)))
    .post('/Schedule/Operation', async (c) => {
      const { Hash, ScheduleType, Parameters } = await bodyOf(c, NewSchedule);
      const entry = {
        GUID: `sched-op-${String(Hash)}-${uniqueMs()}`,
        TargetType: 'Operation',
        TargetHash: Hash,
        ScheduleType,
        Parameters,
        CronExpression: Parameters,
        Active: false,
        CreatedAt: isoNow(),
      };
      schedules.set(entry.GUID, { entry });
      return c.json(entry);
    })
    .get('/Schedule/Start/:guid', start)
    .get('/Schedule/Stop/:guid', stop)
    .delete('/Schedule/:guid', withSchedule(remove));

  return { routes, count: () => schedules.size, clear: () => schedules.forEach(remove) };
}
