import assert from 'node:assert/strict';
import { test } from 'node:test';
import axios from 'axios';
import { attemptsOf, BLOCK, createRunner, Engine, host, QUICK, virtualClock, waitFor } from './support.mjs';

const URL_A = 'https://a.example/1';
const asItIs = { describe: (result) => result };

/** A runner on virtual time, and an attempt that gives these results in turn and notes when it was called. */
function rig(results, policy = {}) {
  const clock = virtualClock();
  const start = clock.now();
  const calls = [];
  const attempt = async (told) => {
    const result = results[Math.min(calls.length, results.length - 1)];
    calls.push({ ...told, at: clock.now() - start });
    if (result instanceof Error) throw result;
    return result === 'stall' ? new Promise(() => {}) : result;
  };
  const runner = createRunner({ clock, seed: 1, onEvent() {}, ...policy });
  const run = (options, url = URL_A) => clock.run(runner(url, attempt, { ...asItIs, ...options }));
  return { clock, calls, run, runner, attempt };
}

const reset = () => Object.assign(new Error('read ECONNRESET'), { code: 'ECONNRESET', syscall: 'read' });

test('a result is retried as it is described, and the last one is given back with its history', async () => {
  const good = { status: 200 };
  const { run, calls } = rig([waitFor(30), reset(), good]);
  assert.equal(await run(), good);
  assert.deepEqual(
    calls.map(({ attempt }) => attempt),
    [1, 2, 3],
  );
  assert.ok(calls[1].at >= 30_000);
  assert.deepEqual(
    attemptsOf(good).map(({ reason }) => reason),
    ['rate_limited', 'connection_lost', 'ok'],
  );
});

test("one call's 429 holds back the next call to that host, and no other host", async () => {
  const { run, calls } = rig([waitFor(30), { status: 200 }], { retry: { attempts: 1 } });
  assert.equal((await run()).status, 429);
  await run({}, 'https://b.example/');
  await run({}, 'https://a.example/2');
  assert.equal(calls[1].at, 0);
  assert.ok(calls[2].at >= 30_000);
});

test('a 404 and a redirect are results, and an unknown error is thrown as it is: each after one attempt', async () => {
  for (const result of [{ status: 404 }, { status: 302, headers: { location: '/next' } }, new RangeError('a bug')]) {
    const { run, calls } = rig([result]);
    assert.equal(await run().catch((error) => error), result);
    assert.equal(calls.length, 1);
  }
});

test('a block page rejects whatever its status, and the host then refuses without an attempt', async () => {
  for (const status of [200, 403]) {
    const { run, calls } = rig([{ status, ...BLOCK }], { patienceMs: 0 });
    const error = await run().catch((error) => error);
    assert.equal(error.name, 'BlockedError');
    assert.equal(await error.response.text(), BLOCK.body);
    await assert.rejects(run({}, 'https://a.example/2'), { name: 'HostUnavailableError', reason: 'blocked' });
    assert.equal(calls.length, 1);
  }
});

test("a URL's password goes to every attempt, and into no event", async () => {
  const url = 'https://me:secret@a.example/#top';
  const events = [];
  const { run, calls } = rig([{ status: 503 }, { status: 200, url, ...BLOCK }], {
    patienceMs: 0,
    onEvent: (event) => events.push(event),
  });
  const error = await run({}, url).catch((error) => error);
  assert.deepEqual(
    calls.map((call) => call.url),
    [url, url],
  );
  assert.doesNotMatch(JSON.stringify([events, error.message]), /secret/);
});

test('a result that is described as invalid rejects', async () => {
  const { run } = rig([{ status: 200, invalid: 'no items' }]);
  await assert.rejects(run(), { name: 'InvalidContentError', message: /no items/ });
});

test('a POST is sent again only when that is known to be safe', async () => {
  for (const [options, sends] of [
    [{}, 1],
    [{ idempotent: true }, 2],
    [{ tookEffect: () => false }, 2],
  ]) {
    const { run, calls } = rig([{ status: 500 }, { status: 200 }]);
    await run({ method: 'post', ...options });
    assert.equal(calls.length, sends);
  }
});

test('the total timer ends an attempt that pays no heed to its signal', async () => {
  const { run, calls } = rig(['stall'], { timeouts: { totalMs: 4000 }, retry: { attempts: 2 } });
  await assert.rejects(run(), { name: 'TimeoutError', timer: 'total' });
  assert.deepEqual(
    calls.map(({ at, signal }) => [at, signal.aborted]),
    [
      [0, true],
      [4000, true],
    ],
  );
});

test('an abort ends an attempt or a wait, and frees the slot', async () => {
  for (const result of ['stall', waitFor(60)]) {
    const { run, clock, runner, calls } = rig([result]);
    const controller = new AbortController();
    clock.setTimer(1000, () => controller.abort(new Error('enough')));
    await assert.rejects(run({ signal: controller.signal }), /enough/);
    assert.equal(calls.length, 1);
    assert.equal(runner.engine.stats(clock.now()).inFlight, 0);
  }
});

test('bad input is named, and holds no slot', async () => {
  const { run, runner, clock, attempt } = rig([{ status: 200 }]);
  await assert.rejects(runner(URL_A, attempt), /describe must be a function/);
  await assert.rejects(run({ metod: 'POST' }), /metod is unknown/);
  await assert.rejects(run({ idempotent: 'yes' }), /^TypeError: idempotent must be true or false/);
  await assert.rejects(run({}, 'a.example'), /"a.example" is not an http or https URL/);
  await assert.rejects(run({ describe: () => ({ statusCode: 200 }) }), /must have a status/);
  assert.equal(runner.engine.stats(clock.now()).inFlight, 0);
  assert.throws(() => createRunner({ retyr: {} }), /retyr.*retry/);
  assert.throws(
    () => createRunner({ engine: new Engine({ preset: 'userUrl' }) }),
    /guard.publicOnly cannot be enforced/,
  );
});

test("a client that throws on a status is read through describeError: axios's own adapter", async (t) => {
  const server = await host(t, { '/flaky': [503, 'cut', 200], '/missing': [404] });
  const run = createRunner(QUICK);
  const describe = ({ status, headers, data }) => ({ status, headers, body: data });
  const get = (path) =>
    run(server.origin + path, ({ url, signal }) => axios.get(url, { signal, proxy: false }), {
      describe,
      describeError: ({ response }) => (response?.status >= 400 ? describe(response) : undefined),
    });
  assert.equal((await get('/flaky')).status, 200);
  await assert.rejects(get('/missing'), { name: 'AxiosError', status: 404 });
  assert.deepEqual([server.count('/flaky'), server.count('/missing')], [3, 1]);
});

test('a cut that shows only while describe reads the body is retried', async (t) => {
  const server = await host(t, ['cut', 200]);
  const describe = async (response) => ({ status: response.status, body: await response.clone().text() });
  const response = await createRunner(QUICK)(server.origin, ({ url, signal }) => fetch(url, { signal }), { describe });
  assert.match(await response.text(), /<\/html>$/);
  assert.equal(server.requests.length, 2);
});
