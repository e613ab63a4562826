// The default resolver, given a name server, a hosts file and a system resolver of the test's own.
import assert from 'node:assert/strict';
import { createSocket } from 'node:dgram';
import { once, setMaxListeners } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { defaultResolver, resolveWith } from '../../../dist/esm/node/transport/resolver.js';

const [SERVFAIL, NXDOMAIN] = [2, 3];

/** Answers by a name's first label: `well`, `half` (silent on IPv6), `broken`, `hung`, or else that there is no such name. */
function answer(query) {
  const label = query.toString('latin1', 13, 13 + query[12]).toLowerCase();
  const question = query.subarray(12, query.indexOf(0, 12) + 5);
  const isV4 = question.at(-3) === 1;
  if (label === 'hung' || (label === 'half' && !isV4)) return undefined;
  const code = { well: 0, half: 0, broken: SERVFAIL }[label] ?? NXDOMAIN;
  const address = isV4 ? [127, 0, 0, 2] : [...Array(15).fill(0), 1];
  const record = code ? [] : [0xc0, 12, ...question.subarray(-4), 0, 0, 0, 0, 0, address.length, ...address];
  return Buffer.from([
    query[0],
    query[1],
    0x81,
    0x80 | code,
    0,
    1,
    0,
    code ? 0 : 1,
    0,
    0,
    0,
    0,
    ...question,
    ...record,
  ]);
}

async function setUp(t, system) {
  const server = createSocket('udp4').on('message', (query, { address, port }) => {
    const reply = answer(query);
    if (reply) server.send(reply, port, address);
  });
  await once(server.bind(0, '127.0.0.1'), 'listening');
  const folder = mkdtempSync(join(tmpdir(), 'forbear-hosts-'));
  const hostsFile = join(folder, 'hosts');
  writeFileSync(hostsFile, '# 127.0.0.8 well.test\r\n127.0.0.9\tother  Hung.Listed.test # well.test\r\n');
  t.after(() => {
    server.close();
    rmSync(folder, { recursive: true });
  });
  return defaultResolver({ hostsFile, servers: [`127.0.0.1:${server.address().port}`], system });
}

const unwanted = (name) => assert.fail(`the system was asked for ${name}`);

test('fifty hung lookups hold up no other name, and end when aborted', async (t) => {
  const resolve = await setUp(t, unwanted);
  const controller = new AbortController();
  setMaxListeners(50, controller.signal);
  const hung = Array.from({ length: 50 }, (_, n) =>
    resolve(`hung.${n}.test`, controller.signal).catch((error) => error),
  );
  assert.deepEqual(await resolve('well.test'), ['127.0.0.2', '::1']);
  controller.abort('enough');
  assert.deepEqual(new Set(await Promise.all(hung)), new Set(['enough']));
});

test('the hosts file and localhost need no name server', async (t) => {
  const resolve = await setUp(t, unwanted);
  assert.deepEqual(await resolve('hung.listed.test.'), ['127.0.0.9']);
  assert.deepEqual(await resolve('hung.localhost'), ['127.0.0.1', '::1']);
});

test('one silent address family does not hold up the other', async (t) => {
  const resolve = await setUp(t, unwanted);
  assert.deepEqual(await resolve('half.test', AbortSignal.timeout(5000)), ['127.0.0.2']);
});

test("a name server's failure is not put to the system again", async (t) => {
  const resolve = await setUp(t, unwanted);
  await assert.rejects(resolve('broken.test'), { code: 'ESERVFAIL' });
});

test('names that DNS does not know go to the system, one at a time', async (t) => {
  let [running, most] = [0, 0];
  const resolve = await setUp(t, (_name, _options, callback) => {
    most = Math.max(most, ++running);
    setTimeout(() => callback(null, '127.0.0.7', 4, running--), 20);
  });
  const found = await Promise.all(['database', 'hung.local', 'service.namespace'].map((name) => resolve(name)));
  assert.deepEqual([found.flat(), most], [Array(3).fill('127.0.0.7'), 1]);
});

test("a caller's lookup may return a promise, but only of IP addresses", async () => {
  assert.deepEqual(await resolveWith(async () => [{ address: '::1' }])('a.test'), ['::1']);
  await assert.rejects(resolveWith(async () => [])('a.test'), { code: 'ENOTFOUND' });
  await assert.rejects(resolveWith(async () => [{ address: 'localhost' }])('a.test'), /other than IP addresses/);
});
