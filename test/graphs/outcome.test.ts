import { expect, it } from 'vitest';
import { outcomeOf } from '../../controller/graphs/outcome.ts';
import type { RunRecord } from '../../controller/mesh/runs.ts';

const failedAt = (NodeHash: string, TaskOutputs: RunRecord['TaskOutputs']) =>
  outcomeOf({
    Status: 'Failed',
    TaskOutputs,
    GlobalState: {},
    WaitingTasks: {},
    Errors: [{ NodeHash, Message: 'connection refused' }],
  } as RunRecord);

it.each(['', '-eo'])('reads a run whose tasks have the suffix "%s"', (suffix) => {
  const outputs = { [`step1-write${suffix}`]: {}, [`step2-read-source${suffix}`]: { RowCount: 3 } };
  expect(failedAt(`step2-render${suffix}`, outputs)).toMatchObject({
    status: 'Failed',
    step: 2,
    rows: [{}, { read: 3 }],
    reason: 'step 2: render: connection refused',
  });
});

it.each(['rows-were-rejected', 'confirm-eo'])('says that rows were rejected, when the run then ends at %s', (node) => {
  const { reason } = failedAt(node, { 'write-eo': { Written: 0, Errors: 3, ErrorLog: ['no database'] } });
  expect(reason).toMatch(/^the target did not take every row.* The Data Mapper said: "no database"$/);
});
