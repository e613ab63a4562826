// What must hold now that every driver is a pump of one queue.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { crawl, createFetch, Engine } from 'forbear';
import { createRunner } from 'forbear/adapters';
import { replay, scriptedTransport, simulatedHosts, virtualClock } from 'forbear/testing';
import { counts, rig, urlsOn } from './support.mjs';

const HTML = { 'content-type': 'text/html' };
const SOLD_OUT = { body: '<p>Sold out</p>', headers: HTML };
const to = (location) => ({ status: 302, headers: { location } });

/** A store that keeps only the log. */
function logOnly(records = []) {
  const nothing = () => {};
  const writer = { write: nothing, commit: nothing, discard: nothing };
  const methods = ['add', 'sending', 'evidence', 'fail', 'host', 'close'].map((name) => [name, nothing]);
  return {
    ...Object.fromEntries(methods),
    open: () => ({ done: [], failed: [], pending: [], sending: new Set(), hosts: [] }),
    page: () => writer,
    log: (record) => records.push(record),
  };
}

test("a canary has its own URL's headers, whether they come with the request or from a function", async () => {
  const token = (url) => ({ authorization: `token for ${url}` });
  const urls = urlsOn('a.test', 40);
  for (const [input, headers] of [[urls, token], [urls.map((url) => ({ url, headers: token(url) }))]]) {
    const { run, sent } = rig({ script: { '/30': SOLD_OUT, '*': 200 } });
    assert.deepEqual((await run(input, { headers })).summary, counts(40, 40));
    assert.equal(sent().length, 41);
    for (const request of sent()) assert.equal(request.headers.get('authorization'), `token for ${request.url}`);
  }
});

test('with links that work once, the small page is delivered', async () => {
  const { summary, pages } = await rig({ script: { '/30': [SOLD_OUT, 403], '*': [200, 403] } }).run(
    urlsOn('a.test', 40),
  );
  assert.deepEqual([summary, pages.get('https://a.test/30').text], [counts(40, 40), SOLD_OUT.body]);
});

test('a job that starts over after a block has its Authorization again', async () => {
  const script = { 'http://a.test/page': [to('https://a.test/sorry'), 200], '/sorry': 'block' };
  const { run, sent } = rig({ script });
  assert.deepEqual((await run(['http://a.test/page'], { headers: { authorization: 'key' } })).summary, counts(1, 1));
  assert.deepEqual(
    sent().map(({ headers }) => headers.get('authorization')),
    ['key', null, 'key'],
  );
});

test('a body that is cut past readAheadBytes opens the breaker too, and the log still replays', async () => {
  const requests = async (readAheadBytes) => {
    const [{ run, sent }, records] = [rig({ script: ['cut'] }), []];
    const { events } = await run(urlsOn('a.test', 40), { readAheadBytes, store: logOnly(records) });
    assert.ok(events.some(({ type }) => type === 'breaker_opened'));
    assert.equal(replay(records).difference, null);
    return sent().length;
  };
  const [late, early] = [await requests(10), await requests(undefined)];
  assert.ok(late <= early * 1.5, `${late} against ${early}`);
});

test('a streamed body that is cut counts against its host in createFetch', async () => {
  const clock = virtualClock();
  const fetch = createFetch({ clock, transport: scriptedTransport(['cut'], { clock }), readAheadBytes: 10 });
  await clock.run(fetch('https://a.test/').then((response) => assert.rejects(response.text())));
  assert.equal(fetch.engine.host('a.test', clock.now()).failures, 1);
});

test('drivers on one engine take turns, and a slot that one frees wakes the other at once', async () => {
  for (const other of ['crawl', 'fetch']) {
    const { run, clock, server, startedAt } = rig({ script: [200] });
    const options = { engine: new Engine({ pace: { concurrency: 1 } }), clock, transport: server };
    const call = clock
      .sleep(120)
      .then(() => createFetch(options)('https://a.test/one'))
      .then(() => clock.now() - startedAt);
    const many = createFetch(options);
    if (other === 'crawl') await run(urlsOn('a.test', 100), { ...options, seed: undefined });
    else await clock.run(Promise.all(urlsOn('a.test', 100).map((url) => many(url))));
    assert.ok((await call) <= 250, `the call ended after ${await call} ms`);
    assert.equal(clock.now() - startedAt, 101 * 50);
  }
});

test('with a store, the input is read on past 250,000 URLs of a paused host', async () => {
  const { run, sent } = rig({
    script: { 'https://slow.test/0': { status: 429, headers: { 'retry-after': '200' } }, '*': 200 },
  });
  const stop = new AbortController();
  const onPage = (_, { url }) => url.includes('well.test') && stop.abort();
  const urls = [...urlsOn('slow.test', 250_000), 'https://well.test/'];
  const { elapsedMs } = await run(urls, { store: logOnly(), onPage, signal: stop.signal, onProgress: undefined });
  assert.ok(elapsedMs < 10_000 && sent('slow.test').length <= 8, `${elapsedMs} ms`);
});

test("a runner with block.canary sends an earlier call's request again, and gives no quiet block as a result", async () => {
  const clock = virtualClock();
  const run = createRunner({ clock, block: { canary: true }, onEvent() {} });
  const [start, asked] = [clock.now(), []];
  const get = (path) =>
    run(
      `https://a.test/${path}`,
      () => {
        asked.push(path);
        const isBlocked = asked.length > 1 && clock.now() < start + 60_000;
        return isBlocked ? SOLD_OUT.body : `<p>${`The page ${path} has much to say. `.repeat(200)}</p>`;
      },
      { describe: (body) => ({ status: 200, headers: HTML, body }) },
    );
  await clock.run(get('first'));
  assert.match(await clock.run(get('second')), /page second/);
  assert.deepEqual(asked.slice(0, 3), ['first', 'second', 'first']);
});

test('a spent link that redirects to a notice convicts nobody', async () => {
  const script = {
    '/30': [SOLD_OUT, to('/expired')],
    '/expired': { body: '<p>Expired</p>', headers: HTML },
    '*': [200, to('/expired')],
  };
  const { run, sent } = rig({ script });
  const { summary, elapsedMs } = await run(urlsOn('a.test', 100));
  assert.deepEqual([summary, sent('/expired').length], [counts(100, 100), 0]);
  assert.ok(elapsedMs < 5000);
});

test('bodies that nobody reads do not keep a breaker open', async () => {
  const clock = virtualClock();
  const transport = simulatedHosts({ '*': { outages: [{ forMs: 3000, with: 503 }] } }, { clock });
  const fetch = createFetch({ clock, transport, readAheadBytes: 0, seed: 1 });
  const responses = await clock.run(Promise.all(urlsOn('a.test', 40).map((url) => fetch(url))));
  assert.equal(responses.filter(({ ok }) => ok).length, 40);
});

test('an input of repeats lets timers run', async () => {
  const stop = new AbortController();
  let pulled = 0;
  function* repeats() {
    while (pulled++ < 50_000) yield 'https://a.test/';
  }
  setTimeout(() => stop.abort());
  await crawl(repeats(), { transport: scriptedTransport([200]), signal: stop.signal });
  assert.ok(pulled < 20_000, `${pulled}`);
});

test('a driver for each request costs the queue no more callers than a few', async (t) => {
  const [clock, engine] = [virtualClock(), new Engine()];
  const options = { clock, engine, transport: scriptedTransport([200], { clock, latencyMs: 50 }) };
  const open = t.mock.method(engine.core, 'open');
  const responses = await clock.run(Promise.all(urlsOn('a.test', 200).map((url) => createFetch(options)(url))));
  assert.deepEqual([responses.every(({ ok }) => ok), open.mock.callCount()], [true, 16]);
});
