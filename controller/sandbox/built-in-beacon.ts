import { setImmediate } from 'node:timers/promises';
import type { z } from 'zod';
import type { Outcome, Registration, WorkItem, WorkQueue } from './hub/work-queue.ts';
import { messageOf, needsRealMesh, type Row } from './values.ts';

export interface Action {
  settings: string[];
  /** Throws to fail the work item. */
  perform(settings: Row): Row | Promise<Row>;
}

/** Actions by capability and name. Order matters: the first of a capability also answers for unknown names. */
export type Capabilities = Record<string, Record<string, Action>>;

export interface BuiltInBeacon {
  start(): void;
  stop(): void;
}

export function action<S extends z.ZodObject>(schema: S, run: (settings: z.output<S>) => Row | Promise<Row>): Action {
  return { settings: Object.keys(schema.shape), perform: (settings) => run(schema.parse(settings)) };
}

// The hub renders templates in every setting but these.
const STRUCTURED = /Records$|Configuration$|Spec$|^Config$|^SchemaJSON$/;

// Real beacons have these, so they must not fall through to the first action.
const LEFT_OUT =
  /^(ReadRecords|Introspect(Schema|MeadowPackage)|UpdateProxyConfig|WriteRecordsRaw|MapRecords|BuildComprehension)$/;

export function builtInBeacon(queue: WorkQueue, name: string, capabilities: Capabilities): BuiltInBeacon {
  const registration: Registration = {
    Name: name,
    Capabilities: Object.keys(capabilities),
    MaxConcurrent: 3,
    Tags: {},
    ActionSchemas: Object.entries(capabilities).flatMap(([Capability, actions]) =>
      Object.entries(actions).map(([Action, { settings }]) => ({
        Capability,
        Action,
        SettingsSchema: settings.map((Name) => ({ Name, DataType: STRUCTURED.test(Name) ? 'Object' : 'String' })),
      })),
    ),
  };
  let id: string | undefined;
  return {
    start() {
      id ??= queue.join(registration, (item) => {
        void perform(capabilities, item).then((outcome) => queue.finish(item.WorkItemHash, outcome));
      });
    },
    stop() {
      if (id) queue.leave(id);
      id = undefined;
    },
  };
}

async function perform(capabilities: Capabilities, { Capability, Action, Settings }: WorkItem): Promise<Outcome> {
  // SQLite blocks, so let other requests in between the pages of a long job.
  await setImmediate();
  const actions = new Map(Object.entries(capabilities[Capability] ?? {}));
  const chosen = actions.get(Action) ?? [...actions.values()][0];
  if (!chosen) {
    const Outputs = { StdOut: `Unknown capability: ${Capability}/${Action}`, ExitCode: -1, Result: '' };
    return { Outputs, Log: [`Beacon Executor: no provider for [${Capability}/${Action}].`] };
  }
  try {
    if (LEFT_OUT.test(Action)) throw needsRealMesh(`The action ${Action}`);
    return { Outputs: await chosen.perform(Settings), Log: [] };
  } catch (error) {
    return { Error: messageOf(error) };
  }
}
