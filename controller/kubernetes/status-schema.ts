import { z } from 'zod';

const generation = z.int().describe('The metadata.generation that this speaks of.');

const condition = z.object({
  type: z.string().describe('Ready; and Fresh, for a resource that has freshness or runs on a schedule.'),
  status: z.enum(['True', 'False', 'Unknown']).describe('True when that holds on every selected mesh.'),
  reason: z.string().describe('The cause, in one word.'),
  message: z.string().describe('The cause, for a person.'),
  observedGeneration: generation,
  lastTransitionTime: z.string().describe('When the status last changed.'),
});

const meshResult = z.object({
  name: z.string().describe('The name of the Mesh.'),
  state: z.string().describe('As meshops status shows it; or unreachable, or pending before the first pass.'),
  message: z.string().optional().describe('Why it is not in sync.'),
  observedGeneration: generation,
  lastRun: z.string().optional().describe('The status of the last run.'),
  lastRunTime: z.string().optional().describe('When the last run started.'),
  lastRunMessage: z.string().optional().describe('Why the last run failed.'),
  lastSuccessTime: z.string().optional().describe('When the last successful run ended.'),
  freshness: z.string().optional().describe('fresh, stale or unknown.'),
  freshnessLimit: z.string().optional().describe('How long after its last success it is stale.'),
  nextRunTime: z.string().optional().describe('When the schedule next fires, if the Mesh has a timezone.'),
});

/** The `status` of every kind. */
export const resourceStatus = z
  .object({
    observedGeneration: generation,
    conditions: z.array(condition).describe('The state over all meshes.'),
    synced: z.string().describe('How many of the selected meshes are in sync, such as 2/3.'),
    meshes: z.array(meshResult).describe('The result on each selected mesh.'),
  })
  .partial()
  .describe('What the controller last found.');

export type Status = z.infer<typeof resourceStatus>;
export type Condition = z.infer<typeof condition>;
export type MeshResult = z.infer<typeof meshResult>;
