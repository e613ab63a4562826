import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { BasicCrawler, CheerioCrawler, RequestList } from '@crawlee/cheerio';
import { rig as rigFor } from './crawlee-rig.mjs';
import { adaptCrawlee, BLOCK, Engine, firstGap, host, waitFor } from './support.mjs';

const rig = (...args) => rigFor(CheerioCrawler, ...args);

describe('CheerioCrawler', { concurrency: 3 }, () => {
  test('a paused host holds no slot and uses no retry', async (t) => {
    const paused = await host(t, (count) => (count === 0 ? waitFor(5) : 200));
    const healthy = await host(t);
    const { crawler, handled, failed } = rig({ maxConcurrency: 1 });
    await crawler.run([...paused.urls(4), ...healthy.urls(3)]);
    assert.deepEqual(failed, []);
    assert.deepEqual(
      handled.slice(0, 3).map(({ url }) => url),
      healthy.urls(3),
    );
    assert.deepEqual(
      handled.map(({ retryCount }) => retryCount),
      Array(7).fill(0),
    );
    assert.deepEqual([paused.requests.length, healthy.requests.length], [5, 3]);
    assert.ok(firstGap(paused) >= 5000);
  });

  test('faults are retried, and only whole pages reach the handler', async (t) => {
    const faults = [503, 'reset', 'cut', 'stall', 'stall_body'];
    const server = await host(t, Object.fromEntries(faults.map((fault, i) => [`/${i}`, [fault, 200]])));
    const bodies = [];
    const errors = [];
    const { crawler } = rig(
      { requestHandler: ({ body }) => void bodies.push(body), errorHandler: (_, error) => void errors.push(error) },
      { timeouts: { connectMs: 1000, silenceMs: 2000 } },
    );
    await crawler.run(server.urls(5));
    assert.deepEqual(
      bodies.map((body) => body.endsWith('</html>')),
      Array(5).fill(true),
    );
    assert.equal(server.requests.length, 10);
    assert.equal(errors.length, 5);
  });

  test("attempts do not multiply with Crawlee's retries, and a POST is not sent twice", async (t) => {
    const server = await host(t, { '/down': [503], '/reset': ['reset'], '/order': [500], '/401': [401] });
    const { crawler, handled, failed } = rig(
      { maxRequestRetries: 3, retryOnBlocked: true },
      { retry: { attempts: 2, baseMs: 10 } },
    );
    const urls = ['/down', '/reset', '/401'].map((path) => server.origin + path);
    await crawler.run([...urls, { url: `${server.origin}/order`, method: 'POST', payload: 'one' }]);
    assert.deepEqual(['/down', '/reset', '/order', '/401'].map(server.count), [2, 2, 1, 1]);
    assert.deepEqual([handled.length, failed.length], [0, 4]);
    const { error } = failed.find(({ url }) => url === urls[0]);
    assert.deepEqual([error.reason, error.response.status], ['attempts_spent', 503]);
  });

  test('a block page never reaches the handler, and the rest of its host fails unsent', async (t) => {
    const server = await host(t, [BLOCK]);
    const { crawler, handled, failed } = rig({ maxConcurrency: 1 }, { patienceMs: 0 });
    await crawler.run(server.urls(3));
    assert.deepEqual(handled, []);
    assert.deepEqual(
      failed.map(({ error }) => error.name),
      ['BlockedError', 'HostUnavailableError', 'HostUnavailableError'],
    );
    assert.equal(server.requests.length, 1);
  });

  test('redirects, cookies, charsets, links, a 404 and skipNavigation work as without the adapter', async (t) => {
    const server = await host(t, {
      '/': [{ status: 302, headers: { location: '/start', 'set-cookie': 'seen=1' } }],
      '/start': [
        {
          headers: { 'content-type': 'text/html; charset=windows-1252' },
          body: Buffer.from('<title>Caf\xe9</title><a href="/missing">More</a>', 'latin1'),
        },
      ],
      '/missing': [404],
    });
    const seen = {};
    const { crawler } = rig({
      async requestHandler({ request, response, $, enqueueLinks }) {
        seen[new URL(request.loadedUrl ?? request.url).pathname] = [response?.statusCode, $?.('title').text()];
        if ($) await enqueueLinks();
      },
    });
    await crawler.run([server.origin, { url: `${server.origin}/skipped`, skipNavigation: true }]);
    assert.deepEqual(seen, { '/start': [200, 'Café'], '/missing': [404, ''], '/skipped': [undefined, undefined] });
    assert.deepEqual(
      server.requests.map(({ path }) => path),
      ['/', '/start', '/missing'],
    );
    assert.equal(server.requests[1].headers.cookie, 'seen=1');
  });

  test("an error in a hook or a handler is Crawlee's to retry, and costs the host nothing", async (t) => {
    const server = await host(t);
    const engine = new Engine();
    const failOn =
      (retryCount) =>
      ({ request }) =>
        assert.notEqual(request.retryCount, retryCount);
    const { crawler, failed } = rig(
      { maxRequestRetries: 2, preNavigationHooks: [failOn(0)], requestHandler: failOn(1) },
      { engine, retry: undefined },
    );
    await crawler.run([server.origin]);
    assert.deepEqual([failed.length, server.requests.length], [0, 2]);
    const { inFlight, failures } = engine.host(server.origin, Date.now());
    assert.deepEqual([inFlight, failures], [0, 0]);
  });

  test("Crawlee's navigation timer counts as a timeout, and errorHandler can still set noRetry", async (t) => {
    const server = await host(t, ['stall']);
    const faults = [];
    const { crawler, failed } = rig(
      {
        navigationTimeoutSecs: 2,
        errorHandler({ request }) {
          request.noRetry = faults.length === 2;
        },
      },
      { onEvent: ({ type, fault }) => type === 'attempt' && faults.push(fault) },
    );
    await crawler.run([server.origin]);
    assert.deepEqual(faults, ['timeout', 'timeout']);
    assert.equal(failed.length, 1);
  });

  test('a request whose host is paused while its hooks run is not sent', async (t) => {
    const server = await host(t, (count) => (count === 0 ? waitFor(2) : 200));
    const events = new EventEmitter();
    const [secondIsIn, isPaused] = [once(events, 'second'), once(events, 'host_paused')];
    const hook = ({ request }) => {
      if (request.url.endsWith('/0')) return secondIsIn;
      events.emit('second');
      return isPaused;
    };
    const { crawler, handled } = rig({ preNavigationHooks: [hook] }, { onEvent: ({ type }) => events.emit(type) });
    await crawler.run(server.urls(2));
    assert.deepEqual([handled.length, server.requests.length], [2, 3]);
    assert.ok(firstGap(server) >= 2000);
  });

  test('a parked request whose lock runs out is still handled once', async (t) => {
    const server = await host(t, (count) => (count === 0 ? waitFor(4) : 200));
    const { crawler, handled } = rig({ maxConcurrency: 1 });
    (await crawler.getRequestQueue()).requestLockSecs = 1;
    await crawler.run(server.urls(3));
    assert.deepEqual(handled.map(({ url }) => url).sort(), server.urls(3));
    assert.equal(server.requests.length, 4);
  });

  test('stopping gives parked requests back to the queue, and the next run keeps the pause', async (t) => {
    const server = await host(t, (count) => (count === 0 ? waitFor(4) : 200));
    const onEvent = ({ type }) => type === 'host_paused' && sleep(300).then(() => crawler.stop());
    const { crawler, handled } = rig({ maxConcurrency: 1 }, { onEvent });
    await crawler.run(server.urls(3));
    assert.equal(handled.length, 0);
    await crawler.run([], { purgeRequestQueue: false });
    assert.deepEqual([handled.length, server.requests.length], [3, 4]);
    assert.ok(firstGap(server) >= 4000);
  });

  test('a RequestList is parked too', async (t) => {
    const server = await host(t, [waitFor(1), 200]);
    const { crawler, handled } = rig({ requestList: await RequestList.open(null, server.urls(2)) });
    await crawler.run();
    assert.deepEqual([handled.length, server.requests.length], [2, 4]);
  });

  test('what cannot be adapted is refused', () => {
    assert.throws(() => adaptCrawlee({}), /HTTP or browser crawler of Crawlee 3/);
    assert.throws(() => adaptCrawlee(new BasicCrawler()), /HTTP or browser crawler/);
    assert.throws(() => adaptCrawlee(rig().crawler), /adapted already/);
    assert.throws(() => rig({ sameDomainDelaySecs: 1 }), /pace.perSecond/);
  });
});
