// What a stop, a full disk or another clock does to requests that are under way or waiting.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { crawl } from 'forbear';
import { folderStore, nodeTransport } from 'forbear/node';
import { virtualClock } from 'forbear/testing';
import { answer, forbear, records, serve, writeList } from '../cli/support.mjs';
import { scratch } from '../support/scratch.mjs';
import { counts, rig } from './support.mjs';

const post = (url) => ({ url, method: 'POST', body: 'x' });
const DAY_MS = 86_400_000;

for (const ending of ['a stop', 'the deadline']) {
  test(`a POST that ${ending} finds in its lookup is sent by the next run`, async (t) => {
    const [dir, host] = [scratch(t), await serve(t, (_, response) => answer(response, 200, 'ordered'))];
    const stop = new AbortController();
    const order = post(host.url.replace('127.0.0.1', 'shop.test'));
    const hanging = nodeTransport({ lookup: () => ending === 'a stop' && stop.abort() });
    const limits = ending === 'a stop' ? { signal: stop.signal } : { deadlineMs: 50, requeue: false };
    await crawl([order], { store: folderStore(dir), transport: hanging, ...limits });
    const transport = nodeTransport({ lookup: async () => '127.0.0.1' });
    assert.deepEqual(await crawl([], { store: folderStore(dir), transport, retryFailed: true }), counts(1, 1));
    assert.equal(host.requests.length, 1);
  });
}

test('at a stop, a POST that is out has 5 s to finish, and a GET none', async (t) => {
  const dir = scratch(t);
  const takes = { '/quick': 3000, '/refused': 3000, '/slow': 20_000, '/get': 3000 };
  const wrap = (clock, server) => async (url, init) => {
    await clock.sleep(takes[new URL(url).pathname]);
    return server(url, init);
  };
  const { run, clock } = rig({ script: { '/refused': 429, '*': 200 }, wrap });
  const stop = new AbortController();
  const onProgress = () => clock.setTimer(1000, () => stop.abort());
  const urls = [
    ...['quick', 'refused', 'slow'].map((name) => post(`https://${name}.test/${name}`)),
    'https://a.test/get',
  ];
  const first = await run(urls, { store: folderStore(dir), signal: stop.signal, onProgress });
  assert.deepEqual([...first.pages.keys()], ['https://quick.test/quick']);
  assert.ok(first.elapsedMs >= 6000 && first.elapsedMs < 6100, `${first.elapsedMs} ms`);

  const { pages, failures } = await rig({ script: [200] }).run([], { store: folderStore(dir) });
  assert.deepEqual([...pages.keys()].sort(), ['https://a.test/get', 'https://refused.test/refused']);
  assert.deepEqual(
    [...failures.values()].map(({ url, reason }) => [url, reason]),
    [[urls[2].url, 'outcome_unknown']],
  );
});

test('a mark whose request never went is taken back with no more room on the disk', async (t) => {
  const dir = scratch(t);
  const folder = folderStore(dir);
  const jobs = () => readFileSync(join(dir, 'jobs.jsonl'), 'utf8');
  const growth = [];
  function sending(key, mayTakeEffect) {
    const size = jobs().length;
    folder.sending(key, mayTakeEffect);
    if (mayTakeEffect) throw new Error('no room');
    growth.push(jobs().length - size);
  }
  const first = rig({ script: [200] });
  await assert.rejects(first.run([post('https://a.test/')], { store: { ...folder, sending } }), /no room/);
  const { summary } = await rig({ script: [200] }).run([], { store: folderStore(dir) });
  assert.deepEqual([first.sent(), Math.max(...growth), summary], [[], 0, counts(1, 1)]);
});

for (const [whose, script, options] of [
  ['a URL', [500], { retry: { baseMs: 2000, jitter: 0 } }],
  ['a host', [{ status: 429, headers: { 'retry-after': '2' } }], {}],
  [
    'a dead letter',
    [{ status: 429, headers: { 'retry-after': '2' } }],
    { patienceMs: 10, retry: { maxServerWaitMs: 10 } },
  ],
]) {
  test(`with the clock set back a day, the wait of ${whose} is as long as it was`, async (t) => {
    const [dir, stop] = [scratch(t), new AbortController()];
    const first = rig({ script });
    const onEvent = ({ type }) => type === 'attempt' && first.clock.setTimer(1, () => stop.abort());
    await first.run(['https://a.test/'], { store: folderStore(dir), signal: stop.signal, onEvent, ...options });
    assert.equal(records(dir, 'failed.jsonl').length, whose === 'a dead letter' ? 1 : 0);
    const clock = virtualClock({ now: first.startedAt - DAY_MS });
    const { summary, elapsedMs } = await rig({ script: [200], clock }).run([], {
      store: folderStore(dir),
      retryFailed: true,
    });
    assert.deepEqual(summary, counts(1, 1));
    assert.ok(elapsedMs >= 1900 && elapsedMs < 3500, `${elapsedMs} ms`);
  });
}

test("the command line leaves a program's pages to its onPage, and still lists them", async (t) => {
  const dir = scratch(t);
  const host = await serve(t, ({ tries }, response) => answer(response, tries === 1 ? 500 : 200, 'page'));
  const options = { store: folderStore(join(dir, 'run')), retry: { attempts: 1 }, requeue: false, onPage() {} };
  await crawl([host.url], options);
  writeList(dir, [host.url]);
  for (const command of [
    ['retry', 'run'],
    ['fetch', 'list.txt', '--out', 'run'],
  ]) {
    const { code, stderr } = await forbear(dir, command);
    assert.deepEqual([code, host.requests.length], [2, 1]);
    assert.match(stderr, /own onPage.*retryFailed: true/);
  }
  assert.equal((await forbear(dir, ['retry', 'run', '--dry-run'])).stdout, `${host.url}\n`);
  assert.deepEqual(await crawl([], { ...options, retryFailed: true }), counts(1, 1));
});
