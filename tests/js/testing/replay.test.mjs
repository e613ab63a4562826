import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { crawl } from 'forbear';
import { folderStore } from 'forbear/node';
import { replay, scriptedTransport, simulatedHosts, startPracticeServer, virtualClock } from 'forbear/testing';
import { tempFolder } from '../support/packed.mjs';
import { HOSTS } from './long-crawl.mjs';

/** Gives `work` the options of a crawl into a new folder, and returns that folder's log. */
async function record(work) {
  const dir = tempFolder('replay');
  await work(() => ({ store: folderStore(dir), onEvent() {} }));
  return readFileSync(join(dir, 'attempts.jsonl'), 'utf8');
}

function recordScript(script, count = 1, policy = {}) {
  const clock = virtualClock();
  const urls = Array.from({ length: count }, (_, index) => `https://example.com/${index}`);
  const transport = scriptedTransport(script, { clock, latencyMs: 100 });
  return record((options) => clock.run(crawl(urls, { ...options(), ...policy, clock, transport })));
}

const recordsOf = (log) =>
  log
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
const countOf = (log, type) => recordsOf(log).filter((record) => record.type === type).length;

test('a crawl through every trouble, stopped and resumed, replays to the same decisions', async () => {
  const hosts = { ...HOSTS, 'quiet.example': { limit: { perSecond: 1, burst: 15, refuseWith: 'quiet_block' } } };
  const urls = Object.keys(hosts).flatMap((host) => Array.from({ length: 45 }, (_, page) => `https://${host}/${page}`));
  const clock = virtualClock();
  const transport = simulatedHosts(hosts, { clock });
  const stop = new AbortController();
  clock.setTimer(1500, () => stop.abort());
  const log = await record(async (options) => {
    await clock.run(crawl(urls, { ...options(), clock, transport, signal: stop.signal }));
    await clock.run(crawl(urls, { ...options(), clock, transport }));
  });
  assert.equal(countOf(log, 'start'), 2);
  for (const type of ['breaker_opened', 'soft_block', 'hold_rejected']) assert.ok(countOf(log, type) > 0, type);

  const same = { matched: countOf(log, 'attempt'), difference: null };
  assert.deepEqual(replay(log), same);
  assert.deepEqual(replay(log.split('\n'), { policy: {} }), same);
  assert.deepEqual(replay(recordsOf(log)), same);
});

test('a crawl over real sockets, in real time, replays too', async (t) => {
  const server = await startPracticeServer();
  t.after(() => server.close());
  const { healthy, flaky, missing, cut } = server.urls;
  const log = await record((options) => crawl([healthy, flaky, missing, cut], { ...options(), retry: { baseMs: 5 } }));
  assert.deepEqual(replay(log), { matched: 7, difference: null });
});

test('another policy parts from the log at a decision', async () => {
  const log = await recordScript([502, 502, 200]);
  const { matched, difference } = replay(log, { policy: { retry: { attempts: 2 } } });
  assert.equal(matched, 1);
  assert.match(difference.recorded, /^wait \d+ ms \(server_error\)$/);
  assert.equal(difference.replayed, 'dead_letter (attempts_spent)');
  const { attempt, url, at } = recordsOf(log)[difference.line - 1];
  assert.deepEqual([attempt, url, at], [2, difference.url, difference.at]);
});

test('another policy parts from the log at a send, a timer or an event', async () => {
  const differenceOf = async (log, policy) => replay(await log, { policy }).difference;
  const send = await differenceOf(recordScript([200], 3), { pace: { concurrency: 2 } });
  assert.deepEqual([send.url, send.recorded], ['https://example.com/2', 'send']);
  assert.match(send.replayed, /host_busy/);

  const slow = recordScript([{ latencyMs: 5000 }]);
  assert.equal((await differenceOf(slow, { timeouts: { silenceMs: 2000 } })).recorded, '200 after 5000 ms');
  assert.equal(await differenceOf(slow, { timeouts: { silenceMs: 6000 } }), null);
  const stalled = await differenceOf(recordScript(['stall', 200]), { timeouts: { silenceMs: 60_000 } });
  assert.equal(stalled.replayed, 'a silence timer of 60000 ms, not 30000 ms');

  const eager = { retry: { attempts: 1 }, breaker: { failures: 1 } };
  const patient = { ...eager, breaker: { failures: 9 } };
  const script = { '/0': 502, '*': { latencyMs: 200 } };
  const gained = await differenceOf(recordScript(script, 2, { ...patient, requeue: false }), eager);
  assert.match(`${gained.url} ${gained.recorded}, ${gained.replayed}`, /\/0 no event, example.com: breaker_opened/);
  const lost = await differenceOf(recordScript(script, 2, { ...eager, requeue: false }), patient);
  assert.match(`${lost.recorded}, ${lost.replayed}`, /breaker_opened.*, no event/);
});

test('an outcome that was tampered with is found', async () => {
  const log = await recordScript([502, 200]);
  assert.equal(replay(log.replaceAll('"status":502', '"status":404')).difference.replayed, 'give_up (not_found)');
});

test('a line torn by a crash is passed over; other damage is named', async () => {
  const log = await recordScript([502, 200]);
  const lines = log.trimEnd().split('\n');
  assert.deepEqual(replay(`${log}{"type":"se\n${log}{"ty`), { matched: 4, difference: null });
  assert.throws(() => replay(lines.with(2, '{"ty')), /line 3 of the log: it is not a record/);
  assert.throws(() => replay(lines.toSpliced(1, 1)), /line 2 of the log: no send before it/);
  assert.throws(() => replay(lines.slice(1)), /line 1 of the log: a log begins with/);
  assert.throws(() => replay(log.replace('"version":1', '"version":99')), /a newer forbear/);
  assert.throws(() => replay('run/attempts.jsonl'), /not its path/);
  assert.throws(() => replay(Buffer.from(log)), /read it as 'utf8'/);
  assert.throws(() => replay(log, { policy: { retry: { attempts: 0 } } }), { field: 'retry.attempts' });
});
