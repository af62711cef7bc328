import { MongoClient, Decimal128, Long, ObjectId } from 'mongodb';
import { doc, yamlOf } from '../support/manifests.ts';
import { folder, mebibytes, medians, node, ratio, report, seconds, start, time } from './measure.ts';

const DATABASE = 'meshops_bench';
const DOCUMENTS = Number(process.env.BENCH_DOCUMENTS ?? 200_000);
/** What one would write with the driver alone. It compares nothing, and so can only fill an empty collection. */
const BARE_COPY = `const { MongoClient } = require('mongodb');
  (async () => {
    const client = await new MongoClient(process.argv[1], { promoteValues: false }).connect(), db = client.db('${DATABASE}');
    let batch = [];
    for await (const one of db.collection('source').find())
      if (batch.push(one) === 1000) await db.collection('target').insertMany(batch.splice(0));
    if (batch.length) await db.collection('target').insertMany(batch);
    await client.close();
  })()`;

const customer = (n: number) => ({
  _id: new ObjectId(),
  number: Long.fromInt(n),
  name: `Customer number ${n}`,
  amount: Decimal128.fromString(`${n % 999}.50`),
  created: new Date(1.6e12 + n * 7000),
  address: { city: 'Zürich', street: `Street ${n % 1000}`, location: [8.54, 47.37] },
  tags: ['one', 'two'],
});

export async function mongodbLoads() {
  const url = process.env.MESH_MONGODB;
  if (!url) throw new Error('this benchmark needs MESH_MONGODB, the URL of a server on which it may make a database');
  const client = await new MongoClient(url).connect();
  const db = client.db(DATABASE);
  const target = db.collection('target');
  await db.dropDatabase();
  for (let done = 0; done < DOCUMENTS; done += 1000)
    await db.collection('source').insertMany(Array.from({ length: 1000 }, (_, n) => customer(done + n)));

  const path = folder({
    'all.yaml': yamlOf([
      doc('Project', 'bench-mongodb'),
      doc('Connection', 'db', { workers: ['w'], type: 'MongoDB', config: { url, database: DATABASE } }),
      doc('Mapping', 'm', {
        source: { connection: 'db', collection: 'source' },
        target: { connection: 'db', collection: 'target', create: true, transaction: false },
      }),
    ]),
  });
  let peak = 0;
  async function run() {
    const running = start('run', 'm', '-f', path, '--local');
    const watching = setInterval(() => {
      try {
        peak = Math.max(peak, running.peak() || 0);
      } catch {
        // It has just ended.
      }
    }, 50);
    await running.succeed().finally(() => clearInterval(watching));
  }
  const after = (before: () => Promise<unknown>, work: () => Promise<unknown>) => () =>
    before().then(() => seconds(work));
  const empty = () => target.drop();
  const spoil = () => target.updateMany({ number: { $mod: [100, 1] } }, { $set: { name: 'old' } });
  const { bare, load, changed, same } = await medians({
    bare: after(empty, () => node('--input-type=commonjs', '-e', BARE_COPY, url).succeed()),
    load: after(empty, run),
    changed: after(spoil, run),
    same: () => seconds(run),
  });
  if ((await target.countDocuments({ name: { $ne: 'old' } })) !== DOCUMENTS) throw new Error('the copy is not whole');
  report(
    `MongoDB, ${DOCUMENTS.toLocaleString('en')} documents into an empty collection`,
    time(load),
    `${ratio(load / bare)} a copy with the driver alone (${time(bare)})`,
    `${time(changed)} with 1% changed`,
    `${time(same)} with none`,
    `${mebibytes(peak)} at its peak`,
  );
  await db.dropDatabase();
  await client.close();
}
