import assert from 'node:assert/strict';
import { appendFileSync, cpSync, mkdirSync, readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { crawl, Engine } from 'forbear';
import { folderStore } from 'forbear/node';
import { scriptedTransport } from 'forbear/testing';
import { everythingIn, records } from '../cli/support.mjs';
import { scratch } from '../support/scratch.mjs';
import { counts, urlsOn } from './support.mjs';

/** In real time, since the folder's lock is real. */
async function run(dir, urls, script, options = {}) {
  const transport = scriptedTransport(script);
  const summary = await crawl(urls, {
    transport,
    store: folderStore(dir),
    retry: { baseMs: 1 },
    pace: { learn: false },
    onEvent() {},
    ...options,
  });
  return { summary, sent: transport.requests.map(({ url }) => url), requests: transport.requests };
}

test('links that were added, and not reached, are fetched by the next run', async (t) => {
  const dir = scratch(t);
  const stop = new AbortController();
  const onPage = (_, { add }) => {
    for (const link of ['/b', { url: '/c', method: 'PUT', body: new Uint8Array([1, 200]) }]) add(link);
    stop.abort();
  };
  const { summary } = await run(dir, ['https://a.test/'], [200], { onPage, signal: stop.signal });
  assert.deepEqual({ ...summary, wakeAt: 0 }, { ...counts(3, 1, 0, 2), wakeAt: 0 });
  const second = await run(dir, ['https://a.test/'], [200]);
  assert.deepEqual([second.summary, second.sent], [counts(3, 3), ['https://a.test/b', 'https://a.test/c']]);
  assert.deepEqual([...second.requests[1].body], [1, 200]);
});

test('a torn last line in any journal does no harm', async (t) => {
  const dir = scratch(t);
  await run(dir, urlsOn('a.test', 5), { '/4': 404, '*': 200 });
  const journals = readdirSync(dir).filter((name) => name.endsWith('.jsonl'));
  truncateSync(join(dir, 'results.jsonl'), readFileSync(join(dir, 'results.jsonl')).length - 20);
  for (const name of journals)
    if (name !== 'results.jsonl') appendFileSync(join(dir, name), '{"url":"https://a.te\0\0');
  const { summary, sent } = await run(dir, urlsOn('a.test', 5), [200]);
  assert.deepEqual([summary, sent.length], [counts(5, 4, 1), 1]);
  for (const name of journals) records(dir, name);
  assert.equal(records(dir, 'results.jsonl').length, 4);
});

test('after a power cut, a page that never reached the disk is fetched again', async (t) => {
  const dir = scratch(t);
  await run(dir, urlsOn('a.test', 3), [200]);
  const lost = records(dir, 'results.jsonl')[1];
  truncateSync(join(dir, lost.file));
  const store = folderStore(dir);
  await store.open();
  const claim = readdirSync(dir).find((name) => name.startsWith('.lock'));
  await store.close();
  writeFileSync(join(dir, claim), '');
  const { summary, sent } = await run(dir, [], [200]);
  assert.deepEqual([summary, sent, records(dir, 'results.jsonl').length], [counts(3, 3), [lost.url], 3]);
});

test('evidence is kept for a throw, a failed check and a block', async (t) => {
  const dir = scratch(t);
  const script = {
    '/throws': { body: 'first', headers: { 'x-id': '7', 'set-cookie': 'SECRET' } },
    '/empty': { body: 'second' },
    '/blocked': 'block',
  };
  await run(
    dir,
    Object.keys(script).map((path, index) => `https://h${index}.test${path}`),
    script,
    {
      patienceMs: 0,
      expect: (response) => !response.url.endsWith('/empty'),
      onPage: () => assert.fail('no price'),
    },
  );
  const evidence = Object.fromEntries(
    records(dir, 'failed.jsonl').map((each) => [each.reason, readFileSync(join(dir, each.evidence), 'utf8')]),
  );
  assert.match(evidence.handler_failed, /^https:\/\/h0.test\/throws\nHTTP 200.*x-id: 7\n\nfirst$/s);
  assert.match(evidence.invalid_content, /second$/);
  assert.match(evidence.blocked, /unusual traffic/);
  assert.equal(records(dir, 'attempts.jsonl').filter(({ type }) => type === 'evidence').length, 3);
  assert.deepEqual(readdirSync(join(dir, 'pages')), []);
  assert.doesNotMatch(everythingIn(dir), /SECRET/);
});

test('a streamed page is saved whole, whether onPage reads all, some or none of it', async (t) => {
  const dir = scratch(t);
  const chunks = Array.from({ length: 9 }, (_, index) => `${index}`.repeat(1000));
  const transport = async () =>
    new Response(
      new Blob(chunks).stream().pipeThrough(
        new TransformStream({
          transform: (bytes, out) => {
            for (let at = 0; at < bytes.length; at += 500) out.enqueue(bytes.slice(at, at + 500));
          },
        }),
      ),
    );
  const readers = [
    async (response) => assert.equal(await response.text(), chunks.join('')),
    (response) => response.body.getReader().read(),
    () => {},
  ];
  const onPage = (response, { url }) => readers[url.at(-1)](response);
  const { summary } = await run(dir, urlsOn('a.test', 3), [200], {
    transport,
    onPage,
    readAheadBytes: 100,
    block: false,
  });
  assert.deepEqual(summary, counts(3, 3));
  for (const { file } of records(dir, 'results.jsonl'))
    assert.equal(readFileSync(join(dir, file), 'utf8'), chunks.join(''));
});

test('no URL, key or content type picks a dangerous file name', async (t) => {
  const dir = scratch(t);
  const jobs = [
    `https://a.test/${'long/'.repeat(500)}`,
    'https://a.test/..%2f..%2fCON',
    { url: 'https://a.test/', key: '../../out' },
    { url: 'https://a.test/', key: '../../OUT' },
  ];
  await run(dir, jobs, [{ headers: { 'content-type': 'text/../../x; a=b' } }]);
  const names = readdirSync(join(dir, 'pages'));
  assert.equal(names.length, 4);
  for (const name of names) assert.match(name, /^[a-z\d_-]{10,120}\.txt$/);
});

test("somebody else's files, and a newer format, are refused untouched", async (t) => {
  const dir = scratch(t);
  mkdirSync(join(dir, 'pages'));
  await assert.rejects(run(dir, [], [200]), { name: 'FolderError', reason: 'not_a_run_folder' });
  writeFileSync(join(dir, 'run.json'), '{"format":"forbear-run","version":2}');
  await assert.rejects(run(dir, [], [200]), { reason: 'newer_format', message: /version 2.*Upgrade/ });
  await assert.rejects(run(join(dir, 'run.json'), [], [200]), { reason: 'not_a_run_folder', message: /is a file/ });
  assert.deepEqual(readdirSync(dir), ['pages', 'run.json']);
});

test('a fault of the store stops the crawl and charges no URL', async (t) => {
  for (const method of ['add', 'page', 'log', 'fail', 'host', 'evidence']) {
    const dir = scratch(t);
    const store = folderStore(dir);
    let calls = 0;
    const failing = {
      ...store,
      [method]: (...args) => (calls++ >= (method === 'add' ? 4 : 0) ? assert.fail('no room') : store[method](...args)),
    };
    const script = { '/1': 403, '/2': [{ status: 429, headers: { 'retry-after': '0.05' } }, 200], '*': 200 };
    const onPage = (_, { add }) => add('/link');
    await assert.rejects(run(dir, urlsOn('a.test', 4), script, { store: failing, onPage }), /no room/, method);
    assert.deepEqual((await run(dir, urlsOn('a.test', 4), script, { onPage })).summary, counts(5, 4, 1), method);
  }
});

test('attempts.jsonl replays to the same decisions', async (t) => {
  const dir = scratch(t);
  const script = {
    '/0': [503, 'reset', 200],
    '/1': [{ status: 429, headers: { 'retry-after': '0.1' } }, 200],
    '/2': { status: 301, headers: { location: '/9' } },
    '/3': 500,
    '*': 200,
  };
  await run(dir, urlsOn('a.test', 6), script);
  await run(dir, urlsOn('a.test', 8), script, { retryFailed: true });
  let [engine, compared] = [undefined, 0];
  const permits = new Map();
  for (const record of records(dir, 'attempts.jsonl')) {
    const { type, at, id } = record;
    if (type === 'start') engine = new Engine(record.policy, { seed: record.seed, snapshot: record.snapshot });
    if (type === 'send') permits.set(id, engine.admit(record.job, at).permit);
    if (type !== 'attempt') continue;
    const { action, reason, waitMs } = engine.report(permits.get(id), record.outcome, at);
    assert.deepEqual([action, reason, waitMs], [record.action, record.reason, record.waitMs]);
    compared += 1;
  }
  assert.ok(compared >= 25);
});

test('a folder in format 1, stopped with requests under way, goes on', async (t) => {
  const dir = scratch(t);
  cpSync(new URL('../../fixtures/run-v1', import.meta.url), dir, { recursive: true });
  const stopsAt = records(dir, 'attempts.jsonl').at(-1).at;
  const offset = stopsAt - Date.now();
  const clock = {
    now: () => Date.now() + offset,
    setTimer: (ms, callback) => clearTimeout.bind(null, setTimeout(callback, ms)),
  };
  const form = { url: 'https://forms.example/form', method: 'POST', body: 'q=tea' };
  const input = ['https://shop.example/done', form, 'https://me:pw@shop.example/private', 'https://paused.example/new'];
  const { summary, sent } = await run(dir, input, [200], { clock });
  assert.deepEqual(sent.sort(), [
    'https://down.example/',
    'https://shop.example/link',
    'https://shop.example/private',
    'https://shop.example/tried',
  ]);
  assert.deepEqual(summary, counts(14, 8, 6));
  assert.equal(records(dir, 'results.jsonl').find(({ url }) => url.endsWith('/tried')).attempts, 2);
  assert.deepEqual(
    records(dir, 'failed.jsonl')
      .map(({ url, reason }) => `${url} ${reason}`)
      .sort(),
    [
      'https://api.example/spent attempts_spent',
      'https://blocked.example/ blocked',
      'https://paused.example/ server_wait',
      'https://paused.example/new server_wait',
      'https://shop.example/gone not_found',
      'https://shop.example/order outcome_unknown',
    ],
  );

  const spent = records(dir, 'failed.jsonl').find(({ key }) => key === 'our-own-key');
  spent.headers.authorization = 'secret';
  const retryFailed = ({ key }) => key === spent.key;
  const [{ method, headers, body }] = (await run(dir, [spent], [200], { clock, retryFailed })).requests;
  assert.deepEqual([method, headers.get('accept'), [...body]], ['PUT', 'application/json', [1, 200]]);
});

test('a password that spoils its URL is not written', async (t) => {
  const dir = scratch(t);
  await run(dir, ['https://me:SECRET/SECRET@a.test/1', 'https://me:SECRET#@a.test/2', 'ftp://a.test:21/@3'], [200]);
  assert.deepEqual(
    records(dir, 'failed.jsonl').map(({ url }) => url),
    ['https://a.test/1', 'https://a.test/2', 'ftp://a.test:21/@3'],
  );
  assert.doesNotMatch(everythingIn(dir), /SECRET/);
});

test('a resumed URL keeps the attempts it has spent', async (t) => {
  const dir = scratch(t);
  const stop = new AbortController();
  const options = { retry: { attempts: 4, baseMs: 20, jitter: 0 }, requeue: false };
  const onEvent = ({ type, attempt }) => type === 'attempt' && attempt === 2 && stop.abort();
  const first = await run(dir, ['https://a.test/'], [500], { ...options, onEvent, signal: stop.signal });
  const second = await run(dir, [], [500], options);
  assert.deepEqual([first.sent.length, second.sent.length, second.summary], [2, 2, counts(1, 0, 1)]);
  assert.equal(records(dir, 'failed.jsonl')[0].attempts, 4);
  assert.deepEqual((await run(dir, [], [500], options)).sent, []);
  assert.equal((await run(dir, [], [500], { ...options, retryFailed: true })).sent.length, 4);
});
