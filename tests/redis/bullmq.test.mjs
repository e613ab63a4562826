import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { Queue, Worker } from 'bullmq';
import { until } from '../js/support/until.mjs';
import { bullmqProcessor, range, redisHosts, skip, startRedis, startSite } from './rig.mjs';

async function setUp(t, answer) {
  const [redis, site] = await Promise.all([startRedis({ persistent: true }), startSite(answer)]);
  const connect = () => redis.client({ maxRetriesPerRequest: null });
  const queue = new Queue('pages', { connection: connect() }).on('error', Boolean);
  const stops = [];
  t.after(async () => {
    await Promise.all(stops.map((stop) => stop()));
    await queue.close();
    site.close();
    await redis.close();
  });
  return {
    redis,
    site,
    queue,
    add: (all) => queue.addBulk(all.map((data) => ({ name: 'page', data: data.url ? data : { url: data } }))),
    ended: (count) => until(async () => (await queue.getJobCountByTypes('completed', 'failed')) >= count),
    work(options) {
      const connection = connect();
      const processor = bullmqProcessor({ shared: redisHosts(connection), onPage: (page) => page.text(), ...options });
      const worker = new Worker('pages', processor, { connection });
      stops.push(() => worker.close());
    },
    async spawn() {
      const child = fork(new URL('queue-worker.mjs', import.meta.url), [redis.url]);
      stops.push(() => child.kill('SIGKILL'));
      await once(child, 'message');
      return child;
    },
  };
}

describe('the BullMQ processor', { skip, concurrency: 3 }, () => {
  test("a job's data comes back after a delay, and its login is not stored", async (t) => {
    const answers = [{ status: 401 }, { status: 429, headers: { 'retry-after': '1' } }];
    const { redis, site, queue, add, ended, work } = await setUp(t, () => answers.shift());
    await add([{ url: site.url, data: { sku: '007' } }]);
    const logins = { [new URL(site.url).host]: () => ({ authorization: 's3cret' }) };
    work({ logins, onPage: (_, job) => job.data.data });
    await ended(1);
    assert.deepEqual((await queue.getCompleted())[0].returnvalue, { sku: '007' });
    const client = redis.client();
    await client.config('SET', 'rdbcompression', 'no');
    for (const key of await client.keys('*')) assert.ok(!(await client.dumpBuffer(key))?.includes('s3cret'), key);
  });

  test("a host's wait delays its jobs, uses no attempt, and lets other hosts' jobs by", async (t) => {
    const refusal = { status: 429, headers: { 'retry-after': '3' } };
    const { site, queue, add, ended, work } = await setUp(t, () => site.requests.length === 1 && refusal);
    const other = await startSite();
    t.after(other.close);
    await add([...range(6).map((page) => `${site.url}/${page}`), other.url]);
    work();
    await ended(7);
    assert.ok(other.requests[0].at < site.requests[1].at);
    assert.ok(site.requests[1].at - site.requests[0].at >= 2990);
    assert.equal(site.requests.length, 7);
    const jobs = await queue.getCompleted();
    assert.deepEqual(
      jobs.map(({ attemptsMade, data }) => [attemptsMade, Object.keys(data)]),
      range(7).map(() => [1, ['url']]),
    );
  });

  test('a slow rate does not keep the worker from other hosts', async (t) => {
    const { site, add, ended, work } = await setUp(t);
    const other = await startSite();
    t.after(other.close);
    await add([...range(5).map((page) => `${site.url}/${page}`), other.url]);
    work({ pace: { perSecond: 0.8 } });
    await ended(6);
    assert.ok(other.requests[0].at < site.requests[2].at);
  });

  test('final failures land in the failed set with their reasons, and attempts outlast a delay', async (t) => {
    const answers = { '/missing': { status: 404 }, '/broken': { status: 500 }, '/post': { status: 500 } };
    const { site, queue, add, ended, work } = await setUp(t, ({ path }) => answers[path]);
    const post = { url: `${site.url}/post`, method: 'POST', body: 'a' };
    const jobs = await add([`${site.url}/missing`, `${site.url}/broken`, post, 'nonsense']);
    work({ retry: { attempts: 2, baseMs: 2000 } });
    await ended(4);
    const reasons = await Promise.all(jobs.map(async ({ id }) => (await queue.getJob(id)).failedReason));
    assert.deepEqual(
      reasons.map((text) => text.split(':')[0]),
      ['not_found', 'attempts_spent', 'outcome_unknown', 'invalid_url'],
    );
    assert.equal(reasons[1], `attempts_spent: HTTP 500, server_error from ${site.host} at attempt 2`);
    assert.equal(site.requests.length, 4);

    delete answers['/broken'];
    await (await queue.getJob(jobs[1].id)).retry();
    await until(async () => (await queue.getCompletedCount()) === 1);
  });

  test('a pause that is too long to wait fails the jobs that meet it', async (t) => {
    const { site, queue, add, ended, work } = await setUp(t, () => ({ status: 429, headers: { 'retry-after': 999 } }));
    await add(range(3).map((page) => `${site.url}/${page}`));
    work({ onEvent() {} });
    await ended(3);
    for (const { failedReason } of await queue.getFailed()) assert.match(failedReason, /^server_wait: /);
    assert.equal(site.requests.length, 1);
  });

  test('a job that is delayed after a redirect leaves its secrets behind', async (t) => {
    const other = await startSite(() => other.requests.length === 1 && { status: 429, headers: { 'retry-after': 1 } });
    t.after(other.close);
    const { site, add, ended, work } = await setUp(t, () => ({ status: 302, headers: { location: other.url } }));
    await add([{ url: site.url, headers: { authorization: 'secret', accept: 'text/x' } }]);
    work();
    await ended(1);
    assert.equal(site.requests.length, 1);
    assert.deepEqual(
      other.requests.map(({ headers }) => [headers.authorization, headers.accept]),
      range(2).map(() => [undefined, 'text/x']),
    );
  });

  test('a POST whose worker was killed is not sent again', async (t) => {
    const { site, queue, add, ended, spawn } = await setUp(t, () => ({ ms: Number.POSITIVE_INFINITY }));
    await add([{ url: site.url, method: 'POST', body: 'order' }]);
    const first = await spawn();
    await until(() => site.requests.length === 1);
    first.kill('SIGKILL');
    await spawn();
    await ended(1);
    assert.match((await queue.getFailed())[0].failedReason, /^outcome_unknown: /);
    assert.equal(site.requests.length, 1);
  });

  test('jobs that were delayed with notes in format 1 go on', async (t) => {
    const { site, queue, add, ended, spawn } = await setUp(t, () => ({ status: 502 }));
    const frozen = readFileSync(new URL('../fixtures/bullmq-data-v1.json', import.meta.url), 'utf8');
    await add(JSON.parse(frozen.replaceAll('https://shop.example/', site.url)));
    await spawn();
    await ended(2);
    const reasons = (await queue.getFailed()).map(({ failedReason }) => failedReason.split(':')[0]);
    assert.deepEqual(reasons.sort(), ['attempts_spent', 'outcome_unknown']);
    assert.equal(site.requests.length, 1);
  });

  const mishaps = {
    'a worker is killed': (_, workers) => workers[0].kill('SIGKILL'),
    'Redis is killed and restarts': (redis) => redis.stop().then(redis.start),
  };
  for (const [what, strike] of Object.entries(mishaps)) {
    test(`no URL is lost when ${what}`, async (t) => {
      const { redis, site, queue, add, ended, spawn } = await setUp(t, () => ({ ms: 150 }));
      const paths = range(120).map((page) => `/${page}`);
      const workers = await Promise.all([spawn(), spawn()]);
      await add(paths.map((path) => site.url + path));
      await until(async () => site.requests.length > 10 && (await queue.getActiveCount()) > 4);
      await strike(redis, workers);
      await ended(paths.length);
      const pages = (await queue.getCompleted()).map(({ returnvalue }) => returnvalue);
      assert.deepEqual(pages.sort(), paths.map((path) => `page ${path}`).sort());
    });
  }
});
