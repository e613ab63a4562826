// What is asked of Redis and of the user's client, and what happens when either fails.
import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { Cluster } from 'ioredis';
import { createClient, createCluster } from 'redis';
import { until } from '../js/support/until.mjs';
import { crawl, createFetch, range, redisHosts, skip, sleep, startRedis, startSite } from './rig.mjs';

const PAUSE = { status: 429, headers: { 'retry-after': '1000' } };
const isPaused = { name: 'HostUnavailableError', reason: 'server_wait' };

async function setUp(t, answer, options) {
  const [redis, site] = await Promise.all([startRedis(options), startSite(answer)]);
  t.after(() => Promise.all([redis.close(), site.close()]));
  const admin = redis.client();
  await admin.ping();
  const key = `forbear:host:${site.host}`;
  const isStored = async () => (await admin.hkeys(key)).some((field) => field.startsWith('state:'));
  return { redis, site, admin, key, isStored };
}

function worker(client, options, policy) {
  const events = [];
  const onEvent = (event) => event.type.startsWith('sharing_') && events.push(event);
  const fetch = createFetch({ shared: redisHosts(client, { timeoutMs: 5000, ...options }), onEvent, ...policy });
  return { fetch, events, types: () => events.map(({ type }) => type) };
}

describe('the record', { skip, concurrency: 3 }, () => {
  test('ioredis and node-redis read each other, and load the script again when it is gone', async (t) => {
    const { redis, site, admin, key, isStored } = await setUp(t, () => PAUSE);
    const other = await createClient({ url: redis.url }).on('error', Boolean).connect();
    t.after(() => other.destroy());
    await worker(other).fetch(site.url);
    await until(isStored);
    await admin.script('FLUSH');
    await assert.rejects(worker(redis.client()).fetch(site.url), isPaused);
    await admin.script('FLUSH');
    await assert.rejects(worker(other).fetch(site.url), isPaused);
    assert.deepEqual(await admin.keys('*'), [key]);
    assert.ok((await admin.pttl(key)) > 1_000_000, 'the key expires, but not before its pause');
    assert.equal((await worker(other, { prefix: 'another:' }).fetch(site.url)).status, 429);
  });

  test('both kinds of cluster client work', async (t) => {
    const { redis, site, admin, isStored } = await setUp(t, () => PAUSE, { cluster: true });
    await admin.cluster('ADDSLOTS', ...range(16384));
    await until(async () => (await admin.cluster('INFO')).includes('cluster_state:ok'));
    const one = new Cluster([redis.url]).on('error', Boolean);
    const other = createCluster({ rootNodes: [{ url: redis.url }] }).on('error', Boolean);
    await other.connect();
    t.after(() => [one.disconnect(), other.destroy()]);
    await worker(one).fetch(site.url);
    await until(isStored);
    await assert.rejects(worker(other).fetch(site.url), isPaused);
  });

  test('a host state of version 2 is read from the key', async (t) => {
    const { redis, site, admin, key } = await setUp(t);
    const { hosts } = JSON.parse(readFileSync(new URL('../fixtures/hosts-v2.json', import.meta.url), 'utf8'));
    const { version, state } = hosts.find(({ host }) => host === 'a.shop.test');
    await admin.hset(key, { version: 1, 'state:1': JSON.stringify({ at: Date.now(), version, state }) });
    const { fetch } = worker(redis.client());
    await assert.rejects(fetch(site.url), isPaused);
    assert.equal(fetch.engine.host(site.url, Date.now()).perSecond, state.lane.pacer.climb.start);
  });

  test('version 1, as it was first stored, is still read', async (t) => {
    const { redis, site, admin, key } = await setUp(t);
    const frozen = JSON.parse(readFileSync(new URL('../fixtures/redis-host-v1.json', import.meta.url), 'utf8'));
    const by = Date.now() - frozen.at;
    const aged = (value) => value.replace(/^\{"at":(\d+)/, (_, at) => `{"at":${Number(at) + by}`);
    await admin.hset(
      key,
      Object.fromEntries(Object.entries(frozen.hash).map(([field, value]) => [field, aged(value)])),
    );
    const { fetch, events } = worker(redis.client());
    await assert.rejects(fetch(site.url), isPaused);
    const { waitMs, perSecond } = fetch.engine.host(site.url, Date.now());
    assert.ok(waitMs > 970_000 && waitMs <= 1_000_100, `${waitMs} ms`);
    assert.equal(perSecond, frozen.perSecond);
    assert.deepEqual(events, []);
  });

  for (const [what, write, problem] of [
    ['a newer version', (admin, key) => admin.hset(key, { version: 2, a: 'b' }), /format version "2"/],
    ['another type', (admin, key) => admin.set(key, '{"version":2}'), /not a record of forbear/],
  ]) {
    test(`a key of ${what} is left untouched and reported once`, async (t) => {
      const { redis, site, admin, key } = await setUp(t, ({ path }) => path === '/5' && PAUSE);
      await write(admin, key);
      const before = await admin.dumpBuffer(key);
      const { fetch, events, types } = worker(redis.client());
      for (const page of range(6)) await fetch(`${site.url}/${page}`);
      await sleep(400);
      assert.deepEqual([await admin.dumpBuffer(key), await admin.pttl(key)], [before, -1]);
      assert.deepEqual(types(), ['sharing_unreadable']);
      assert.match(events[0].error, problem);
    });
  }

  test('a busy host costs less than a command for each request', async (t) => {
    const { redis, site, admin } = await setUp(t);
    const { fetch } = worker(redis.client());
    await Promise.all(range(400).map((page) => fetch(`${site.url}/${page}`)));
    const calls = [...(await admin.info('commandstats')).matchAll(/cmdstat_eval\w*:calls=(\d+)/g)];
    const commands = calls.reduce((sum, [, count]) => sum + Number(count), 0);
    assert.ok(commands > 0 && commands < 400, `${commands} commands`);
  });

  test('a lone request to a quiet host costs one command', async (t) => {
    const { redis, site, admin } = await setUp(t);
    const transport = async () => new Response('page');
    await worker(redis.client(), {}, { transport }).fetch(site.url);
    await sleep(1000);
    assert.equal((await admin.info('commandstats')).match(/cmdstat_time:calls=(\d+)/)[1], '1');
  });

  test('the client stays usable, claims are given back, and the process can exit', async (t) => {
    const { redis, site, admin, key } = await setUp(t);
    await worker(admin, {}, { pace: { concurrency: 1 } }).fetch(site.url);
    await until(async () => !(await admin.hkeys(key)).some((field) => field.startsWith('worker:')));
    assert.ok((await admin.pttl(key)) > 0);

    const child = fork(new URL('crawl-worker.mjs', import.meta.url), [redis.url], { stdio: 'pipe' });
    t.after(() => child.kill());
    const said = child.stderr.toArray();
    await once(child, 'message');
    child.send({ urls: [site.url] });
    assert.deepEqual(await once(child, 'exit'), [0, null]);
    assert.equal((await said).join(''), '');
  });

  for (const ending of ['finishes', 'is aborted']) {
    test(`a crawl that ${ending} has given its slots back, so its client may be closed at once`, async (t) => {
      const stop = new AbortController();
      const { redis, site, admin, key } = await setUp(t, ({ path }) => {
        if (ending === 'is aborted' && path === '/2') stop.abort();
      });
      const client = redis.client();
      const shared = redisHosts(client, { timeoutMs: 5000 });
      const urls = range(5).map((page) => `${site.url}/${page}`);
      const { done } = await crawl(urls, { shared, pace: { concurrency: 1 }, signal: stop.signal, onPage() {} });
      client.disconnect();
      assert.equal(done, ending === 'finishes' ? 5 : 2);
      const fields = await admin.hkeys(key);
      assert.ok(fields.includes('version'));
      assert.equal(fields.filter((field) => field.startsWith('worker:')).length, 0);
    });
  }

  test('a crawl ends though Redis hangs before its slots are given back', async (t) => {
    const { redis, site } = await setUp(t);
    const shared = redisHosts(redis.client(), { timeoutMs: 700 });
    const onPage = () => redis.signal('SIGSTOP');
    const { done } = await crawl([site.url], { shared, pace: { concurrency: 1 }, onPage, onEvent() {} });
    assert.equal(done, 1);
  });

  for (const [what, fail, mend] of [
    ['down', (redis) => redis.stop(), (redis) => redis.start()],
    ['slow', (redis) => redis.signal('SIGSTOP'), (redis) => redis.signal('SIGCONT')],
  ]) {
    test(`while Redis is ${what} a worker takes a cautious share, says so once, and merges afterwards`, async (t) => {
      const answer = ({ headers }) => (headers['x-stop'] ? PAUSE : {});
      const { redis, site, isStored } = await setUp(t, answer);
      const { fetch, types } = worker(redis.client(), { timeoutMs: 700, workers: 4 }, { pace: { perSecond: 20 } });
      await fail(redis);
      await Promise.all(range(8).map((page) => fetch(`${site.url}/${page}`)));
      assert.ok(site.requests.at(-1).at - site.requests[2].at > 5 * 200 * 0.8);
      await fetch(site.url, { headers: { 'x-stop': '1' }, forbear: { identity: 'a' } });
      assert.deepEqual(types(), ['sharing_lost']);

      await mend(redis);
      await until(async () => (await fetch(site.url)) && types().length > 1);
      assert.deepEqual(types(), ['sharing_lost', 'sharing_restored']);
      await until(isStored);
      await assert.rejects(worker(redis.client()).fetch(site.url, { forbear: { identity: 'a' } }), isPaused);
    });
  }
});

test('mistakes are named at once', () => {
  const client = { evalsha() {}, eval() {} };
  assert.throws(() => redisHosts('redis://localhost'), /needs an ioredis or node-redis client/);
  assert.throws(() => redisHosts(Promise.resolve(client)), /await it first/);
  assert.throws(() => redisHosts(client, { timeout: 5 }), /timeout is unknown: it takes prefix, timeoutMs/);
  assert.throws(() => redisHosts(client, { workers: 0 }), /workers must be a whole number/);
  assert.throws(() => createFetch({ shared: client }), /shared must come from redisHosts\(client\)/);
});
