// What createFetch asks of a transport, and what it refuses of its caller.
import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { attemptsOf, createFetch, Engine } from 'forbear';
import { scriptedTransport, virtualClock } from 'forbear/testing';
import { failure, onBoth } from './rig.mjs';

const URL = 'https://example.com/';

test("the runtime's fetch is looked up for each call", async (t) => {
  const fetch = createFetch();
  t.mock.method(globalThis, 'fetch', async () => new Response('mocked'));
  assert.equal(await (await fetch(URL)).text(), 'mocked');
});

test('as the global fetch it does not call itself, even from under a wrapper', { timeout: 60_000 }, async (t) => {
  let sent = 0;
  t.mock.method(globalThis, 'fetch', async () => new Response('', { status: sent++ % 2 ? 200 : 503 }));
  const options = { retry: { baseMs: 1 }, pace: { concurrency: 1 } };
  globalThis.fetch = createFetch(options);
  globalThis.fetch = createFetch(options);
  assert.equal(attemptsOf(await fetch(URL)).length, 2);

  const ours = globalThis.fetch;
  globalThis.fetch = async (url, init) => ours(url, { ...init, headers: { traceparent: '1' } });
  assert.equal(attemptsOf(await fetch(URL)).length, 2);
  assert.equal(sent, 4);
});

test('only a transport with capabilities gets init.forbear', async () => {
  const seen = [];
  const plain = async (_url, init) => new Response(null, { status: seen.push(init) === 2 ? 503 : 200 });
  const able = Object.assign((...given) => plain(...given), { capabilities: {} });
  const init = { cache: 'no-store', forbear: { identity: 'proxy-1' } };
  await createFetch({ transport: plain })(URL, init);
  await createFetch({ transport: able, retry: { baseMs: 1 }, timeouts: { connectMs: 1234 } })(URL, init);
  assert.deepEqual([seen[0].forbear, seen[0].cache], [undefined, 'no-store']);
  const { timeouts, guard, identity, attempt } = seen[2].forbear;
  assert.deepEqual([timeouts.connectMs, guard.maxRedirects, identity, attempt], [1234, 20, 'proxy-1', 2]);
});

test('the timers hold on a transport that ignores its signal', async () => {
  const clock = virtualClock();
  const fetch = createFetch({ clock, transport: () => new Promise(() => {}) });
  const error = await clock.run(failure(fetch(URL)));
  assert.deepEqual([error.name, attemptsOf(error).length], ['TimeoutError', 5]);
});

test("a response whose body is one of Node's streams is read", async () => {
  const body = Readable.from([Buffer.from('a'), Buffer.from('b')]);
  const transport = async () => ({ status: 200, statusText: 'OK', headers: new Headers(), body });
  assert.equal(await (await createFetch({ transport })(URL)).text(), 'ab');
});

test("a browser's opaque response is given as it is, and is no failure", async () => {
  const transport = async () => ({ type: 'opaque', status: 0, statusText: '', headers: new Headers(), body: null });
  const response = await createFetch({ transport })(URL, { mode: 'no-cors' });
  assert.deepEqual([response.status, attemptsOf(response).map(({ action }) => action)], [0, ['accept']]);
});

test('an error that is no network fault is given back untried', async () => {
  for (const thrown of [new RangeError('a bug'), 'a string', undefined]) {
    let calls = 0;
    const transport = () => {
      calls += 1;
      throw thrown;
    };
    assert.deepEqual([await failure(createFetch({ transport })(URL)), calls], [thrown, 1]);
  }
  await assert.rejects(createFetch({ transport: async () => 'text' })(URL), /transport must resolve to a Response/);
});

test('a clock that fails rejects its call, and later calls go on', async () => {
  let now = Number.NaN;
  const clock = { now: () => now, setTimer: () => () => {} };
  const fetch = createFetch({ clock, transport: async () => new Response('fine') });
  await assert.rejects(fetch(URL), /now must be a Unix time/);
  now = 0;
  assert.equal((await fetch(URL)).status, 200);
});

test('a seed fixes every wait', async () => {
  const waits = async (seed) => {
    const clock = virtualClock();
    const response = await clock.run(createFetch({ clock, seed, transport: scriptedTransport([503], { clock }) })(URL));
    return attemptsOf(response).map(({ waitMs }) => waitMs);
  };
  assert.deepEqual(await waits(1), await waits(1));
  assert.notDeepEqual(await waits(1), await waits(2));
});

onBoth('a data: URL is read, as in fetch', async ({ create }) => {
  assert.equal(await (await create()('data:,hello')).text(), 'hello');
});

test('guard.publicOnly refuses a transport that cannot enforce it', () => {
  for (const policy of [{ preset: 'userUrl' }, { hosts: { 'example.com': { guard: { publicOnly: true } } } }]) {
    assert.throws(() => createFetch(policy), /nodeTransport/);
  }
});

test('a bad option is refused by name', async () => {
  for (const [options, message] of [
    [null, /options must be an object/],
    [{ onevent() {} }, /onevent.*onEvent/],
    [{ transprot: fetch }, /transprot.*transport/],
    [{ transport: {} }, /transport must be a function/],
    [{ expect: 3 }, /expect must be a function/],
    [{ deadlineMs: Number.NaN }, /deadlineMs must be a number/],
    [{ readAheadBytes: -1 }, /readAheadBytes must be a number/],
    [{ clock: Date }, /clock.setTimer must be a function/],
    [{ engine: {} }, /engine must be an Engine/],
    [{ engine: new Engine(), retry: {} }, /retry cannot be given beside engine/],
  ]) {
    assert.throws(() => createFetch(options), { name: 'TypeError', message });
  }
  for (const [forbear, message] of [
    [true, /forbear must be an object/],
    [{ idempotant: true }, /forbear.idempotant is unknown/],
    [{ idempotent: 'yes' }, /forbear.idempotent must be true or false/],
    [{ identity: 1 }, /forbear.identity must be a string/],
    [{ tookEffect: false }, /forbear.tookEffect must be a function/],
  ]) {
    await assert.rejects(createFetch({ transport: assert.fail })(URL, { forbear }), { name: 'TypeError', message });
  }
});

onBoth('an idle connection that closes just as it is reused is replaced', async ({ create, serve }) => {
  let socket;
  const server = await serve((response) => {
    socket = response.socket;
    response.end('fine');
  });
  const fetch = create();
  for (let round = 0; round < 3; round++) {
    assert.equal(await (await fetch(server.url)).text(), 'fine');
    await sleep(20);
    socket.destroy();
  }
});
