// A Redis that forgets, and a cluster of which one part hangs.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { Cluster } from 'ioredis';
import { createCluster } from 'redis';
import { until } from '../js/support/until.mjs';
import { createFetch, range, redisHosts, skip, startRedis } from './rig.mjs';

const isPaused = { name: 'HostUnavailableError', reason: 'server_wait' };
const transport = async (url) =>
  new Response('page', url.endsWith('/pause') ? { status: 429, headers: { 'retry-after': '1000' } } : {});
const hasState = async (admin, host) =>
  (await admin.hkeys(`forbear:host:${host}`)).some((name) => /^state:/.test(name));

function worker(client, timeoutMs = 5000) {
  const events = [];
  const onEvent = ({ type }) => type.startsWith('sharing_') && events.push(type);
  return Object.assign(createFetch({ shared: redisHosts(client, { timeoutMs }), transport, onEvent }), { events });
}

describe('a fleet', { skip, concurrency: 3 }, () => {
  test('writes back every pause after a flush, though it has no work', async (t) => {
    const redis = await startRedis();
    t.after(() => redis.close());
    const [admin, fetch, hosts] = [redis.client(), worker(redis.client()), range(100).map((n) => `${n}.test`)];
    const areStored = async () => (await Promise.all(hosts.map((host) => hasState(admin, host)))).every(Boolean);
    await Promise.all(hosts.map((host) => fetch(`https://${host}/pause`)));
    await until(areStored);
    await admin.flushall();
    await until(areStored);
    await assert.rejects(worker(redis.client())('https://99.test/'), isPaused);
  });

  for (const [name, connect, close] of [
    ['ioredis', (url) => new Cluster([url]).on('error', Boolean), 'disconnect'],
    [
      'node-redis',
      (url) =>
        createCluster({ rootNodes: [{ url }] })
          .on('error', Boolean)
          .connect(),
      'destroy',
    ],
  ]) {
    test(`on ${name}, loses to a hung primary only the hosts that it has`, async (t) => {
      const servers = await Promise.all([startRedis({ cluster: true }), startRedis({ cluster: true })]);
      t.after(() => Promise.all(servers.map((server) => server.close())));
      const admins = servers.map((server) => server.client());
      await Promise.all(admins.map((admin, half) => admin.cluster('ADDSLOTSRANGE', half * 8192, half * 8192 + 8191)));
      const [, busPort] = await admins[1].config('GET', 'cluster-port');
      await admins[0].cluster('MEET', '127.0.0.1', servers[1].port, busPort);
      for (const admin of admins) {
        await admin.config('SET', 'cluster-require-full-coverage', 'no', 'cluster-node-timeout', 600_000);
        await until(async () => /state:ok.*slots_ok:16384/s.test(await admin.cluster('INFO')));
      }
      const [well, hung] = [[], []];
      for (const host of range(16).map((n) => `${n}.test`))
        ((await admins[0].cluster('KEYSLOT', `forbear:host:${host}`)) < 8192 ? well : hung).push(host);

      const client = await connect(servers[0].url);
      t.after(() => client[close]());
      const [fetch, other] = [worker(client, 1500), worker(client)];
      for (const host of well) await other(`https://${host}/pause`);
      for (const host of well) await until(() => hasState(admins[0], host));
      servers[1].signal('SIGSTOP');
      for (const host of hung) assert.equal((await fetch(`https://${host}/`)).status, 200);
      for (const host of well) await assert.rejects(fetch(`https://${host}/`), isPaused);
      await fetch(`https://${hung[0]}/pause`);
      assert.deepEqual(fetch.events, ['sharing_lost']);

      servers[1].signal('SIGCONT');
      await until(() => hasState(admins[1], hung[0]));
      await until(() => fetch.events.length > 1);
      assert.deepEqual(fetch.events, ['sharing_lost', 'sharing_restored']);
    });
  }
});
