import { describe, onTestFinished } from 'vitest';
import { connect } from '../../controller/mesh/client.ts';
import { syncPlan } from '../../controller/sync/plan.ts';
import { directory } from '../support/cli.ts';
import { connectorSuite, driverSuite, TABLE } from './connector-suite.ts';
import { sqliteFile } from './driver-harness.ts';
import { databases } from './harness.ts';

describe.each([
  ['a databeacon', TABLE, { ...TABLE, create: true }],
  ['a CSV file', { file: 'made.csv', settleSeconds: 0 }, { file: 'made.csv' }],
  ['a workbook', { file: 'made.xlsx', settleSeconds: 0 }, { file: 'made.xlsx' }],
  ['a gzipped CSV file', { file: 'made.csv.gz', settleSeconds: 0 }, { file: 'made.csv.gz', settleSeconds: 0 }],
  ['a JSON file', { file: 'made.json', settleSeconds: 0 }, { file: 'made.json', settleSeconds: 0 }],
  ['a JSON Lines file', { file: 'made.jsonl', settleSeconds: 0 }, { file: 'made.jsonl', settleSeconds: 0 }],
  ['a Parquet file', { file: 'made.parquet', settleSeconds: 0 }, { file: 'made.parquet', settleSeconds: 0 }],
])('%s', (_name, source, target) => {
  connectorSuite(async () => {
    const { mesh, project } = await databases({});
    await project.apply([]);
    const { hub, http } = connect({ url: mesh.url });
    onTestFinished(() => http.close());
    const connections = { lake: { beacon: 'lake-databeacon', slug: project.slug('lake') } };
    const spec = { source, target, batchSize: 2 };
    const plan = syncPlan.parse({ version: 1, mapping: 'm', worker: 'w', connections, spec });
    return { plan, context: { hub, filesDir: directory().path, onProgress: () => {} } };
  });
});

describe('the driver of SQLite', () => driverSuite(sqliteFile));
