// Workers that share hosts through a real Redis. Each has its own engine and connection.
import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { after, before, describe, test } from 'node:test';
import { until } from '../js/support/until.mjs';
import { bucket, createFetch, range, redisHosts, skip, sleep, startRedis, startSite } from './rig.mjs';

describe('a fleet', { skip, concurrency: 4 }, () => {
  let redis;
  before(async () => {
    redis = await startRedis();
  });
  after(() => redis.close());

  async function fleet(t, size, answer, options = () => ({})) {
    const site = await startSite(answer);
    t.after(site.close);
    const clients = range(size).map(() => redis.client());
    await Promise.all(clients.map((client) => client.ping()));
    const workers = clients.map((client, index) =>
      createFetch({ shared: redisHosts(client, { timeoutMs: 10_000 }), ...options(index) }),
    );
    /** Every worker asks for `each` pages at once, and must get them. */
    const fetchAll = async (each) => {
      const calls = workers.flatMap((fetch, worker) =>
        range(each).map((page) => fetch(`${site.url}/${worker}-${page}`)),
      );
      assert.deepEqual(new Set((await Promise.all(calls)).map(({ status }) => status)), new Set([200]));
    };
    return { site, workers, fetchAll };
  }

  const skewed = (ms) => ({
    now: () => Date.now() + ms,
    setTimer(delay, callback) {
      const timer = setTimeout(callback, Math.min(delay, 2 ** 31 - 1));
      return () => clearTimeout(timer);
    },
  });

  test('a pause holds a worker that has never met the host, whatever the clocks say', async (t) => {
    const answer = ({ path }) => path === '/first' && { status: 429, headers: { 'retry-after': '2' } };
    const options = (index) => ({ retry: { attempts: 1 }, clock: skewed([0, 300_000, -300_000][index]) });
    const { site, workers } = await fleet(t, 3, answer, options);
    await workers[0](`${site.url}/first`);
    await sleep(100);
    await Promise.all(workers.slice(1).map((fetch) => fetch(`${site.url}/later`)));
    const [first, ...later] = site.requests;
    for (const { at } of later) assert.ok(at - first.at > 1950 && at - first.at < 10_000, `after ${at - first.at} ms`);
  });

  test('the hosts of a group share their slots and their pause across workers', async (t) => {
    let [inFlight, most] = [0, 0];
    const answer = ({ path }) => (path === '/stop' ? { status: 429, headers: { 'retry-after': '2' } } : { ms: 40 });
    const transport = async (url, init) => {
      most = Math.max(most, ++inFlight);
      return globalThis.fetch(url, init).finally(() => (inFlight -= 1));
    };
    const options = () => ({ transport, retry: { attempts: 1 }, pace: { group: 'shop', concurrency: 2 } });
    const { site, workers } = await fleet(t, 2, answer, options);
    const other = await startSite(answer);
    t.after(other.close);
    const urls = [site.url, other.url];
    await Promise.all(workers.flatMap((fetch, index) => range(10).map((page) => fetch(`${urls[index]}/${page}`))));
    assert.equal(most, 2);

    await workers[0](`${site.url}/stop`);
    await sleep(100);
    await workers[1](`${other.url}/later`);
    assert.ok(other.requests.at(-1).at - site.requests.at(-1).at > 1950);
  });

  test('a worker that is busy on the host sends nothing from 100 ms after another was told to pause', async (t) => {
    const answer = ({ path }) => path === '/stop' && { status: 429, headers: { 'retry-after': '1' } };
    const sent = [];
    let pausedAt;
    const onEvent = ({ type, at, latencyMs }) => {
      if (type === 'host_paused') pausedAt = at;
      if (type === 'attempt') sent.push(at - latencyMs);
    };
    const { site, workers } = await fleet(t, 2, answer, () => ({ retry: { attempts: 1 }, onEvent }));
    const busy = (async () => {
      while (pausedAt === undefined || Date.now() < pausedAt + 500) await workers[0](`${site.url}/page`);
    })();
    await until(() => sent.length > 20);
    await workers[1](`${site.url}/stop`);
    // On a loaded machine the write itself may be slow, so the time runs from when Redis has it.
    const admin = redis.client();
    await until(async () => (await admin.hvals(`forbear:host:${site.host}`)).join().includes('"pause"'));
    const storedAt = Date.now();
    await busy;
    assert.deepEqual(
      sent.filter((at) => at > storedAt + 100 && at < pausedAt + 950),
      [],
    );
    assert.ok(sent.at(-1) >= pausedAt + 950);
  });

  test('16 workers keep to 8 slots, and each gets its turn before the first has finished', async (t) => {
    const options = () => ({ pace: { learn: false } });
    const { site, fetchAll } = await fleet(t, 16, () => ({ ms: 200 }), options);
    await fetchAll(15);
    assert.equal(site.mostInFlight, 8);
    const workerOf = ({ path }) => path.split('-')[0];
    assert.equal(new Set(site.requests.slice(0, 200).map(workerOf)).size, 16);
  });

  test('a rate that is set holds for the fleet, across identities', async (t) => {
    const { site, workers } = await fleet(t, 4, undefined, () => ({ pace: { perSecond: 10 } }));
    const ask = (fetch, worker) =>
      range(8).map((page) =>
        fetch(`${site.url}/${page}`, { forbear: { identity: worker % 2 ? `p${worker}` : undefined } }),
      );
    await Promise.all(workers.flatMap(ask));
    const times = site.requests.map(({ at }) => at);
    assert.ok(times.at(-1) - times[4] > 26 * 100 * 0.9, `${times.at(-1) - times[4]} ms`);
    const gaps = times.slice(1).map((at, index) => at - times[index]);
    assert.ok(gaps.filter((gap) => gap < 20).length < 8, `the workers fell into step: ${gaps.map(Math.round)}`);
  });

  test('a rate is learned once for all', async (t) => {
    const admits = bucket(30, 10);
    const { site, fetchAll } = await fleet(t, 6, () => (admits() ? { ms: 10 } : { status: 429 }));
    await fetchAll(40);
    assert.ok(site.requests.length < 240 * 1.25, `${site.requests.length} requests`);
  });

  test('an advertised quota is never overdrawn', async (t) => {
    let [left, resetAt] = [0, 0];
    const answer = ({ at }) => {
      if (at >= resetAt) [left, resetAt] = [40, at + 2000];
      const reset = Math.ceil((resetAt - at) / 1000);
      const headers = { 'ratelimit-limit': 40, 'ratelimit-remaining': Math.max(0, --left), 'ratelimit-reset': reset };
      return { status: left < 0 ? 429 : 200, headers, ms: 5 };
    };
    const { site, fetchAll } = await fleet(t, 5, answer);
    await fetchAll(20);
    assert.equal(site.requests.length, 100);
  });

  test('an outage opens one breaker, and each opening has one probe for the whole fleet', async (t) => {
    const PROBES = 4;
    const probes = [];
    let isOpen = false;
    const answer = (request) => {
      if (isOpen && probes.length < PROBES) probes.push(request);
      return { status: probes.length < PROBES ? 500 : 200, ms: 100 };
    };
    let openings = 0;
    const onEvent = ({ type }) => {
      if (type === 'breaker_opened' && ++openings === 1) setTimeout(() => (isOpen = true), 600);
    };
    // Each worker has one job, so none could open the breaker from its own failures.
    const policy = { breaker: { openMs: 1000, maxOpenMs: 1000 }, retry: { attempts: 20 }, onEvent };
    const { fetchAll } = await fleet(t, 8, answer, () => policy);
    await fetchAll(1);
    assert.equal(probes.length, PROBES);
    for (const [index, { at }] of probes.slice(1).entries())
      assert.ok(at - probes[index].at > 1000, `two probes were ${at - probes[index].at} ms apart`);
  });

  for (const [what, isProbing] of [
    ['every slot', false],
    ['the probe', true],
  ]) {
    test(`a worker that is killed with ${what} holds the others up only until its lease ends`, async (t) => {
      let isHung = false;
      const answer = ({ path }) => {
        if (path === '/next') return {};
        if (isProbing && site.requests.length === 1) return { status: 500 };
        isHung = true;
        return { ms: Number.POSITIVE_INFINITY };
      };
      const options = { pace: { concurrency: isProbing ? 8 : 1 }, breaker: { failures: 1, openMs: 200 } };
      const { site, workers } = await fleet(t, 1, answer, () => options);
      const doomed = fork(new URL('crawl-worker.mjs', import.meta.url), [redis.url]);
      t.after(() => doomed.kill('SIGKILL'));
      await once(doomed, 'message');
      doomed.send({ urls: [`${site.url}/hang`], options });
      await until(() => isHung);

      const next = workers[0](`${site.url}/next`);
      await sleep(5000);
      assert.notEqual(site.requests.at(-1).path, '/next', 'a live worker lost its lease');
      doomed.kill('SIGKILL');
      const killedAt = performance.now();
      assert.equal((await next).status, 200);
      assert.ok(site.requests.at(-1).at - killedAt < 10_000);
    });
  }
});
