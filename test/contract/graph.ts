import type { Row } from './mesh.ts';

export interface Step {
  hash: string;
  type: string;
  data?: Row;
  /** The event port that leads on to the next step. */
  port?: string;
  /** State connections, as setting to `node.Output`. */
  inputs?: Record<string, string>;
}

const wire = (ConnectionType: string, from: string, output: string, to: string, input: string) => ({
  ConnectionType,
  SourceNodeHash: from,
  SourcePortHash: `${from}-${output}`,
  TargetNodeHash: to,
  TargetPortHash: `${to}-${input}`,
});

/** A graph that runs the steps one after another. */
export function line(...steps: Step[]) {
  const all: Step[] = [{ hash: 'start', type: 'start', port: 'out' }, ...steps, { hash: 'end', type: 'end' }];
  const Connections = all.flatMap(({ hash, port = 'Complete', inputs = {} }, at) => {
    const next = all[at + 1];
    const states = Object.entries(inputs).map(([setting, source]) => {
      const [node = '', output = ''] = source.split('.');
      return wire('State', node, `so-${output}`, hash, `si-${setting}`);
    });
    return next ? [wire('Event', hash, `eo-${port}`, next.hash, 'ei-Trigger'), ...states] : states;
  });
  return { Nodes: all.map(({ hash, type, data }) => ({ Hash: hash, Type: type, Data: data })), Connections };
}
