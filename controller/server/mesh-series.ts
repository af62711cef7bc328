import type { Counter, Gauge, Histogram, Registry } from 'prom-client';

type Metric = Counter | Gauge | Histogram;
type Labels = Record<string, string>;

export type Describe = <L extends string>(
  name: string,
  help: string,
  ...labelNames: L[]
) => { name: string; help: string; labelNames: L[]; registers: Registry[] };

export function describerFor(registry: Registry, prefix: string): Describe {
  return (name, help, ...labelNames) => ({ name: `${prefix}_${name}`, help, labelNames, registers: [registry] });
}

/** Remembers each mesh's series, as the library can remove one only by its whole set of labels. */
export class MeshSeries {
  readonly #byMesh = new Map<string, Map<Metric, Map<string, Labels>>>();

  add(metric: Counter, mesh: string, labels: Labels = {}, amount = 1): void {
    metric.inc(this.#note(metric, mesh, labels), amount);
  }

  set(metric: Gauge, mesh: string, value: number, labels: Labels = {}): void {
    metric.set(this.#note(metric, mesh, labels), value);
  }

  observe(metric: Histogram, mesh: string, value: number, labels: Labels = {}): void {
    metric.observe(this.#note(metric, mesh, labels), value);
  }

  clear(mesh: string, metrics: Iterable<Metric>): void {
    const known = this.#byMesh.get(mesh);
    for (const metric of metrics) {
      for (const labels of known?.get(metric)?.values() ?? []) metric.remove(labels);
      known?.delete(metric);
    }
  }

  forget(mesh: string): void {
    this.clear(mesh, this.#byMesh.get(mesh)?.keys() ?? []);
    this.#byMesh.delete(mesh);
  }

  #note(metric: Metric, mesh: string, others: Labels): Labels {
    const metrics = this.#byMesh.get(mesh) ?? new Map<Metric, Map<string, Labels>>();
    const series = metrics.get(metric) ?? new Map<string, Labels>();
    const labels = { mesh, ...others };
    this.#byMesh.set(mesh, metrics.set(metric, series.set(JSON.stringify(others), labels)));
    return labels;
  }
}
