import { collectDefaultMetrics, Registry } from 'prom-client';

/** Gauges whose names end as a counter's must. */
const MISNAMED_DEFAULTS = ['handles', 'requests', 'resources'].map((name) => `nodejs_active_${name}_total`);

/** A registry with the usual metrics of a Node.js process. */
export function processRegistry(): Registry {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  for (const name of MISNAMED_DEFAULTS) registry.removeSingleMetric(name);
  return registry;
}
