import type { Logger } from 'pino';
import { formatDiagnostic } from '../manifests/located-diagnostic.ts';
import type { Emit } from '../daemon/events.ts';
import { viewOfChange } from '../reconcile/plan-view.ts';
import { noticing } from './notices.ts';

/** Logs each change and each change of state. A pass that finds nothing to do shows only at level debug. */
export function logging(log: Logger): Emit {
  const notice = noticing(({ healthy, summary, subject, initial, resources, ...fields }) => {
    if (subject === 'source' || subject === 'mesh' || !initial) log[healthy ? 'info' : 'warn'](fields, summary);
  });
  return (event) => {
    if (event.type === 'source' && event.status.state === 'ready') {
      log.debug(
        { revision: event.status.revision, problems: event.status.problems.map(formatDiagnostic) },
        'source read',
      );
    } else if (event.type === 'run') {
      const { tables, steps, rejectedRows, publicReason, cause, ...run } = event.run;
      log.info({ mesh: event.mesh, ...run }, 'run ended');
    } else if (event.type === 'pass') {
      const { mesh, revision } = event.status;
      for (const result of event.results) {
        const { resource, action, cause, type, name, differences } = viewOfChange(result.change);
        const fields = action === 'update' ? differences.map(({ field }) => field) : undefined;
        const about = { mesh, resource, cause, fields };
        if (result.outcome === 'done') log.info(about, `${action}d ${type} ${name}`);
        else log.error({ ...about, reason: result.reason }, `could not ${action} ${type} ${name}`);
      }
      log.debug({ mesh, revision, seconds: event.seconds, changes: event.results.length }, 'pass ended');
    }
    notice(event);
  };
}
