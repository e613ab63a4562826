import assert from 'node:assert/strict';
import { getEventListeners } from 'node:events';
import { test } from 'node:test';
import { virtualClock } from 'forbear/testing';
import { counts, rig, urlsOn } from './support.mjs';

const lastPage = (pages, host) =>
  Math.max(...[...pages].filter(([url]) => url.includes(host)).map(([, page]) => page.afterMs));
const pause = (seconds) => ({ status: 429, headers: { 'retry-after': `${seconds}` } });

test('hosts are served in turn, whatever the order of the list', async () => {
  const { run, sent } = rig({ script: [200] });
  await run([...urlsOn('a.test', 100), ...urlsOn('b.test', 100), ...urlsOn('c.test', 100)], { concurrency: 3 });
  for (const host of ['a.test', 'b.test', 'c.test']) {
    assert.equal(
      sent()
        .slice(0, 30)
        .filter(({ url }) => url.includes(host)).length,
      10,
    );
  }
});

test('a paused host holds no slot, however many of its URLs come first', async () => {
  const { run, sent, startedAt, clock } = rig({ script: { 'https://paused.test/0': [pause(200), 200], '*': 200 } });
  const stop = new AbortController();
  clock.setTimer(20_000, () => stop.abort());
  const urls = [...urlsOn('paused.test', 20_000), ...urlsOn('well.test', 40)];
  const { summary, pages } = await run(urls, { concurrency: 1, signal: stop.signal });
  assert.ok(lastPage(pages, 'well.test') < 5000);
  assert.equal(sent('paused.test').length, 1);
  assert.deepEqual(summary, { ...counts(20_040, 40, 0, 20_000), wakeAt: startedAt + 200_050 });
});

test('a dead host delays no other, and ends in dead letters', async () => {
  const { run, sent } = rig({ hosts: { 'dead.test': { outages: [{ with: 'refused' }] }, '*': {} } });
  const { summary, pages, failures } = await run([...urlsOn('dead.test', 500), ...urlsOn('well.test', 80)], {
    concurrency: 8,
  });
  assert.deepEqual(summary, counts(580, 80, 500));
  assert.ok(lastPage(pages, 'well.test') < 3000);
  assert.ok(sent('dead.test').length < 100);
  assert.ok([...failures.values()].every(({ retryable, requeued }) => retryable && requeued));
});

test('nothing polls during a long wait', async () => {
  const inner = virtualClock();
  let fired = 0;
  const setTimer = (ms, callback) =>
    inner.setTimer(ms, () => {
      fired += 1;
      callback();
    });
  const { run } = rig({
    script: { '/0': [pause(250), 200], '*': 200 },
    clock: { now: () => inner.now(), run: (work) => inner.run(work), setTimer },
  });
  const { summary, elapsedMs } = await run(urlsOn('a.test', 20));
  assert.deepEqual(summary, counts(20, 20));
  assert.ok(elapsedMs > 250_000 && fired < 100, `${fired} timers fired`);
});

test('the input is pulled lazily, and closed on a stop', async () => {
  let [pulled, closed] = [0, false];
  async function* endless() {
    try {
      for (;;) yield `https://h${pulled % 10}.test/${pulled++}`;
    } finally {
      closed = true;
    }
  }
  const stop = new AbortController();
  const onProgress = ({ done }) => done === 2000 && stop.abort();
  const { summary } = await rig({ script: [200] }).run(endless(), { signal: stop.signal, onProgress });
  assert.ok(summary.done >= 2000 && pulled < 3100, `pulled ${pulled}`);
  assert.ok(closed);
  assert.equal(getEventListeners(stop.signal, 'abort').length, 0);
});

test('a slow onPage slows the fetching', async () => {
  const { run, sent, clock } = rig({ script: [200] });
  let [handled, mostAhead] = [0, 0];
  const onPage = async () => {
    await clock.sleep(5000);
    mostAhead = Math.max(mostAhead, sent().length - handled++);
  };
  const { summary } = await run([...urlsOn('a.test', 50), ...urlsOn('b.test', 50)], { concurrency: 4, onPage });
  assert.deepEqual(summary, counts(100, 100));
  assert.equal(mostAhead, 4);
});

test('duplicates are fetched once, and add() follows links', async () => {
  const { run, sent } = rig({ script: [200] });
  const added = [];
  const onPage = (_, { url, add }) => {
    if (url.endsWith('/a/'))
      added.push(...['b', '/a/#top', 'mailto:x@a.test', '//other.test/c', 'b'].map((link) => add(link)));
  };
  const post = (body) => ({ url: 'https://a.test/a/b', method: 'POST', body });
  const input = [
    'https://a.test/a/',
    'HTTPS://A.test:443/a/',
    new URL('https://a.test/a/#x'),
    post('1'),
    post('1'),
    post('2'),
  ];
  const { summary } = await run(input, { onPage });
  assert.deepEqual(added, [true, false, false, true, false]);
  assert.deepEqual(summary, counts(5, 5));
  assert.equal(sent().length, 5);
});

test('when our own network drops, the run holds and no URL is charged', async () => {
  const outages = [{ afterMs: 1000, forMs: 240_000, with: 'unknown_host' }];
  const { run, sent, startedAt } = rig({ hosts: { '*': { outages } } });
  const urls = ['a', 'b', 'c', 'd', 'e'].flatMap((name) => urlsOn(`${name}.test`, 200));
  const { summary, events } = await run(urls, { concurrency: 10, requeue: false, retry: { attempts: 1 } });
  assert.deepEqual(summary, counts(1000, 1000));
  assert.deepEqual(
    events.filter(({ type }) => type.startsWith('network')).map(({ type }) => type),
    ['network_down', 'network_up'],
  );
  assert.ok(sent().filter(({ at }) => at > startedAt + 2000 && at < startedAt + 240_000).length < 40);
});

test('a network that stays down ends the run after the patience', async () => {
  const { run } = rig({ hosts: { '*': { outages: [{ afterMs: 500, with: 'refused' }] } } });
  const { summary } = await run(
    ['a', 'b', 'c'].flatMap((name) => urlsOn(`${name}.test`, 100)),
    { patienceMs: 60_000 },
  );
  assert.ok(summary.failed > 0 && summary.pending === 0);
});

test('dead letters get one more pass, not before their time', async () => {
  const script = {
    '/late': [pause(400), 200],
    '/flaky': [500, 500, 200],
    '/never': 500,
    '/far': pause(200_000),
    '/gone': 404,
  };
  const { run, sent } = rig({ script });
  const { summary, failures } = await run(
    Object.keys(script).map((path, index) => `https://h${index}.test${path}`),
    { retry: { attempts: 2 } },
  );
  assert.deepEqual(summary, counts(5, 2, 3));
  assert.deepEqual(
    Object.keys(script).map((path) => sent(path).length),
    [2, 3, 4, 1, 1],
  );
  assert.ok(sent('/late')[1].at - sent('/late')[0].at >= 400_000);
  const { reason, cause, status, attempts } = failures.get('https://h2.test/never');
  assert.deepEqual(
    { reason, cause, status, attempts },
    { reason: 'attempts_spent', cause: 'server_error', status: 500, attempts: 4 },
  );
  assert.equal(failures.get('https://h4.test/gone').retryable, false);
});

test('a block with no wording never reaches onPage', async () => {
  const outages = [{ afterMs: 1000, forMs: 30_000, with: 'quiet_block' }];
  const { run } = rig({ hosts: { '*': { outages } } });
  const { summary, pages, events } = await run(urlsOn('a.test', 200));
  assert.deepEqual(summary, counts(200, 200));
  assert.ok(events.some(({ type }) => type === 'hold_rejected'));
  for (const [url, { text }] of pages) assert.ok(text.includes(url), url);
});

test('a small page that is real is held, and then delivered once', async () => {
  const { run, sent } = rig({
    script: { '/30': { body: '<p>Sold out</p>', headers: { 'content-type': 'text/html' } }, '*': 200 },
  });
  const { summary, pages, events } = await run(urlsOn('a.test', 40));
  assert.deepEqual(summary, counts(40, 40));
  assert.ok(events.some(({ type }) => type === 'hold_released'));
  assert.equal(pages.get('https://a.test/30').text, '<p>Sold out</p>');
  assert.deepEqual([sent('/30').length, sent().length], [1, 41]);
});

test('a canary that gets no answer leaves no URL hanging', async () => {
  const small = { body: '<p>Sold out</p>', headers: { 'content-type': 'text/html' } };
  const { summary, pages } = await rig({ script: { '/9': small, '*': [200, 500] } }).run(urlsOn('a.test', 10), {
    concurrency: 1,
  });
  assert.deepEqual([summary, pages.size], [counts(10, 9, 1), 9]);
});

test("a dead letter gets its second pass if it is due within its own host's patience", async () => {
  const script = [{ status: 429, headers: { 'retry-after': '600' } }, 200];
  const urls = ['https://a.test/', 'https://other.test/'];
  const fetched = async (patienceMs, own) => {
    const { pages } = await rig({ script }).run(urls, { patienceMs, hosts: { 'a.test': { patienceMs: own } } });
    return [...pages.keys()];
  };
  assert.deepEqual(await fetched(599_000, 600_000), ['https://a.test/']);
  assert.deepEqual(await fetched(600_000, 599_000), ['https://other.test/']);
});
