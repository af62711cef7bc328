import { execFileSync } from 'node:child_process';
import pLimit from 'p-limit';
import { expect } from 'vitest';
import { NO_WRITES } from '../local-runs.ts';
import { WITHOUT_CHECKS } from '../replicas.ts';
import { judgeOf } from './judge.ts';
import { deadlockerOf, writersOf } from './rivals.ts';
import type { Fault, Step, Story } from './story.ts';
import { replacingSql } from './tables.ts';
import { soon, worldOf } from './world.ts';

/** About as many as a run exchanges with its databases. */
const MESSAGES = { Mapping: 80, Replication: 170 };
const DISK_BYTES = 2 ** 20;
/** In both protocols, a statement's text begins at the sixth byte. */
const ONLY_READS = /^\s*(SELECT|SHOW|SET SESSION|SAVEPOINT batch|RELEASE)/;
/** A message of this size is a piece of a large value, and more of it follows. */
const PIECE_BYTES = 2 ** 15;
/** After these, the run may have committed though the hub says that it failed. */
const LOSING_THE_REPORT = /^(kill|stop|start a second)/;

/** No file of this process can grow past the limit, so a write to a spool stops half way, as on a full disk. */
async function withFullDisk<T>(work: () => Promise<T>) {
  const prlimit = (...args: string[]) => execFileSync('prlimit', [`--pid=${process.pid}`, ...args]).toString();
  const usual = prlimit('--fsize', '--output=SOFT', '--noheadings').trim();
  prlimit(`--fsize=${DISK_BYTES}:`);
  return work().finally(() => prlimit(`--fsize=${usual}:`));
}

/** Plays a story, and throws at the first thing that is wrong. Gives why attempts failed. */
export async function play(story: Story) {
  const world = await worldOf(story);
  const { shop, lake, near, far } = world;
  const judge = judgeOf(story, await lake.otherSession(), story.to === 'postgres' ? 'public' : lake.name);
  const hasDeadlock = story.steps.some(({ faults }) => faults.some(({ what }) => what === 'deadlock'));
  const tryToWait = hasDeadlock ? await deadlockerOf(story, world) : undefined;

  /** Runs the resource. Each message to or from a database is held up while writers, faults and the judge have their turn. */
  async function runAmid(step: Step) {
    const writers = writersOf(story, world, step, judge.noteMoment);
    const due = new Set(step.faults);
    const struck: Fault['what'][] = [];
    const aftermath: Promise<unknown>[] = [];
    const leave = (work: Promise<unknown>) => void (aftermath.push(work), work.catch(() => undefined));
    const strikes: Record<Fault['what'], (fault: Fault) => unknown> = {
      'kill the target’s worker': () => leave(near.kill()),
      'kill the source’s worker': () => leave(far.kill()),
      'stop the target’s worker': () => leave(near.stop()),
      'kill the hub': () => world.killHub(),
      'cut the source off': shop.relay.cut,
      'cut the target off': lake.relay.cut,
      'cut one session of the target': ({ pick }) => lake.relay.cutOne(pick),
      'end the source’s sessions': shop.endSessions,
      'end the target’s sessions': lake.endSessions,
      'start a second run': () => leave(world.runLocally()),
      async deadlock(fault) {
        const waiting = judge.hasRows() ? await tryToWait?.() : undefined;
        for (const other of due) if (other.what === 'deadlock') due.delete(other);
        if (waiting) leave(waiting.ended);
        else due.add(fault);
      },
    };

    const inTurn = pLimit(1);
    let messages = 0;
    let isCommitting = false;
    let mayHaveWritten = false;
    const hook = (side: 'source' | 'target', way: 'request' | 'reply') => (bytes: Buffer) => {
      const turn = inTurn(async () => {
        const percent = (100 * messages++) / MESSAGES[story.kind];
        const isToTarget = side === 'target' && way === 'request';
        const isAfterCommit = isCommitting && side === 'target' && way === 'reply';
        if (isToTarget) isCommitting = bytes.length < 20 && bytes.includes('COMMIT');
        await writers.goOnTo(percent);
        if (isToTarget && bytes.length < PIECE_BYTES) {
          if (mayHaveWritten) await judge.look();
          mayHaveWritten = !ONLY_READS.test(bytes.toString('latin1', 5, 30));
        }
        const isNow = ({ what, at }: Fault) => {
          if (what === 'deadlock') return isToTarget && bytes.includes('SAVEPOINT');
          if (typeof at === 'number') return at <= percent;
          return at === 'before the commit' ? isToTarget && isCommitting : isAfterCommit;
        };
        const fault = [...due].find(isNow);
        if (!fault) return;
        due.delete(fault);
        await strikes[fault.what](fault);
        if (!due.has(fault)) struck.push(fault.what);
      });
      leave(turn);
      return turn;
    };
    Object.assign(shop.relay, { onRequest: hook('source', 'request'), onReply: hook('source', 'reply') });
    Object.assign(lake.relay, { onRequest: hook('target', 'request'), onReply: hook('target', 'reply') });

    const outcome = await (step.isDiskFull ? withFullDisk(world.run) : world.run());
    await inTurn(() => due.clear());
    for (const work of aftermath) await work;
    await soon(async () => expect(await lake.statements(), 'sessions left on the target').toEqual([]));
    for (const { relay } of [shop, lake]) Object.assign(relay, { onRequest: undefined, onReply: undefined });
    await Promise.all(aftermath);
    await inTurn(() => judge.look());
    await inTurn(() => writers.goOnTo(Infinity));
    return { ...outcome, struck };
  }

  let isGreen = false;
  for (const [index, step] of story.steps.entries()) {
    // The calm run at the end shows that a failure has left nothing in the way.
    if (isGreen && index === story.steps.length - 1) break;
    await shop.exec(replacingSql(story.schema, step.rows));
    if (step.damage && !story.creates && story.mode !== 'incremental')
      await lake.exec(`${WITHOUT_CHECKS[story.to]}; ${replacingSql(story.schema, step.damage)}`);
    await judge.begin(step.rows);
    await world.joined();

    const { status, reason = '', struck, ...counts } = await runAmid(step);
    isGreen = status === 'Complete';
    const about = `run ${index + 1}, with [${struck.join(', ')}], ended ${status}: ${reason}`;
    const mayLoseReport = struck.some((what) => LOSING_THE_REPORT.test(what));
    const isInDoubt = reason.includes('the commit got no answer');
    const outlastsFaults = !struck.length || (story.retries > 0 && !mayLoseReport && !isInDoubt);
    const isHindered = step.isDiskFull || step.writers.some(({ how }) => how === 'rebuilds the tables');
    if (outlastsFaults && !isHindered && judge.isPossible()) expect(status, about).toBe('Complete');
    if (isGreen) judge.requireCurrent();
    if (mayLoseReport) continue;
    if (isGreen) {
      expect(judge.commits.length, about).toBeLessThan(2);
      expect(counts, about).toMatchObject(judge.commits[0] ?? NO_WRITES);
    } else if (!isInDoubt) expect(judge.commits, about).toEqual([]);
  }
  return world.failures.filter(Boolean);
}
