import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { attemptsOf, createFetch, HostUnavailableError, TimeoutError } from 'forbear';
import { scriptedTransport } from 'forbear/testing';
import { drip, failure, onBoth, reply, silence, stall, statusOf } from './rig.mjs';

const ONCE = { attempts: 1 };

onBoth('Retry-After is waited out, by the other URLs of the host too', async ({ create, serve }) => {
  const server = await serve(reply(429, { 'retry-after': '1' }), 200);
  let other;
  const onEvent = () => {
    other ??= fetch(`${server.url}other`);
  };
  const fetch = create({ onEvent });
  assert.equal((await fetch(server.url)).status, 200);
  assert.equal((await other).status, 200);
  const [first, ...later] = server.requests;
  assert.equal(later.length, 2);
  for (const { at } of later) assert.ok(at - first.at >= 1000, `sent after ${at - first.at} ms`);
});

onBoth('a wait past the cap is never cut short', async ({ create, serve }) => {
  const server = await serve(reply(429, { 'retry-after': '300' }), 200);
  const fetch = create({ retry: { maxServerWaitMs: 60_000 } });
  const start = Date.now();
  const response = await fetch(server.url);
  assert.equal(response.status, 429);
  const [{ action, reason, notBefore }] = attemptsOf(response);
  assert.deepEqual([action, reason], ['dead_letter', 'server_wait']);
  assert.ok(notBefore >= start + 300_000);

  const error = await failure(fetch(`${server.url}other`));
  assert.ok(error instanceof HostUnavailableError);
  assert.deepEqual([error.name, error.reason, error.host], ['HostUnavailableError', 'server_wait', server.host]);
  assert.ok(error.retryInMs > 270_000 && error.retryInMs <= 300_000);
  assert.deepEqual(attemptsOf(error), []);
  assert.equal(server.requests.length, 1);
});

onBoth("a date is measured against the server's own clock", async ({ create, serve }) => {
  for (const hoursOff of [-7, 7]) {
    const date = Date.now() + hoursOff * 3_600_000;
    const headers = { date: new Date(date).toUTCString(), 'retry-after': new Date(date + 90_000).toUTCString() };
    const server = await serve(reply(503, headers));
    const [{ at, notBefore }] = attemptsOf(await create({ retry: ONCE })(server.url));
    assert.equal(notBefore - at, 90_000);
  }
});

test('a wall clock that is set back during a pause does not lengthen it', async (t) => {
  const transport = scriptedTransport([{ status: 429, headers: { 'retry-after': '1' } }, 200]);
  const realNow = Date.now;
  const onEvent = ({ status }) => status === 429 && t.mock.method(Date, 'now', () => realNow() - 3_600_000);
  const start = performance.now();
  const response = await createFetch({ transport, onEvent, deadlineMs: 20_000 })('https://example.com/');
  assert.equal(response.status, 200);
  assert.ok(performance.now() - start >= 1000);
});

onBoth('a timer too long for setTimeout does not fire at once', async ({ create, serve }) => {
  const server = await serve((response) => setTimeout(reply(200), 50, response));
  for (const ms of [9_999_999_000, Number.POSITIVE_INFINITY]) {
    const fetch = create({ retry: ONCE, timeouts: { connectMs: ms, silenceMs: ms, totalMs: ms }, deadlineMs: ms });
    assert.equal((await fetch(server.url)).status, 200);
  }
});

onBoth('nor does a wait that long', async ({ create, serve }) => {
  const server = await serve(reply(503, { 'retry-after': '9999999' }), 200);
  const forever = Number.POSITIVE_INFINITY;
  const fetch = create({ retry: { maxServerWaitMs: forever }, pace: { maxPauseMs: forever } });
  const error = await failure(fetch(server.url, { signal: AbortSignal.timeout(2000) }));
  assert.equal(attemptsOf(error)[0].action, 'wait');
  assert.equal(server.requests.length, 1);
});

onBoth('the second try gets fresh timers', async ({ create, serve }) => {
  const server = await serve(silence, (response) => setTimeout(reply(200), 300, response));
  const response = await create({ timeouts: { totalMs: 2000 } })(server.url);
  const [first, second] = attemptsOf(response);
  assert.deepEqual([first.fault, first.outcome.timeout, first.action], ['timeout', 'total', 'retry_now']);
  assert.equal(second.status, 200);
});

onBoth('deadlineMs bounds the whole call', async ({ create, serve }) => {
  const server = await serve(503, silence);
  const fetch = create({ deadlineMs: 2000 });
  const error = await failure(fetch(server.url));
  assert.ok(error instanceof TimeoutError);
  assert.equal(error.timer, 'deadline');
  await server.requests[1].closed;
  assert.equal(statusOf(fetch, server).inFlight, 0);
});

onBoth('a wait that would pass the deadline is not begun', async ({ create, serve }) => {
  const server = await serve(reply(429, { 'retry-after': '200' }, 'later'));
  const response = await create({ deadlineMs: 100_000 })(server.url);
  assert.deepEqual([response.status, await response.text()], [429, 'later']);
});

onBoth('on a plain fetch, connect and silence add up until the first byte', async ({ create, serve, isNode }) => {
  const server = await serve(silence);
  const error = await failure(create({ retry: ONCE, timeouts: { connectMs: 2000, silenceMs: 200 } })(server.url));
  assert.deepEqual([error.name, error.reason, error.timer], ['TimeoutError', 'timeout', 'silence']);
  assert.match(error.message, isNode ? /after 200 ms, in the first_byte phase/ : /after 2200 ms/);
});

onBoth('silence after the headers is timed, and retried', async ({ create, serve }) => {
  const server = await serve(stall(), reply(200, {}, 'whole'));
  const response = await create({ timeouts: { silenceMs: 1000 } })(server.url);
  assert.equal(await response.text(), 'whole');
  const [{ phase, outcome }] = attemptsOf(response);
  assert.deepEqual([phase, outcome.timeout], ['body', 'silence']);
  await server.requests[0].closed;
});

onBoth('a trickle that beats each gap still counts as silence', async ({ create, serve }) => {
  const server = await serve(drip(800, '.'));
  const error = await failure(create({ retry: ONCE, timeouts: { silenceMs: 1000 } })(server.url));
  assert.deepEqual([error.timer, error.phase], ['silence', 'body']);
});

onBoth('the total timer runs to the end of the body', async ({ create, serve }) => {
  const server = await serve(drip(20, 'x'.repeat(100)));
  const options = { retry: ONCE, timeouts: { totalMs: 1000 } };
  const streamed = await create({ ...options, readAheadBytes: 0 })(server.url);
  for (const error of await Promise.all([failure(create(options)(server.url)), failure(streamed.text())])) {
    assert.deepEqual([error.timer, error.phase], ['total', 'body']);
  }
});

onBoth('an error page that stalls is given by its status, and times out when read', async ({ create, serve }) => {
  const server = await serve(stall(404));
  const response = await create({ timeouts: { silenceMs: 1500 } })(server.url);
  assert.equal(response.status, 404);
  assert.equal((await failure(response.text())).timer, 'silence');
});

onBoth('a slow reader is not taken for a silent server', async ({ create, serve }) => {
  const server = await serve(reply(200, {}, Buffer.alloc(1 << 20)));
  const response = await create({ readAheadBytes: 10, timeouts: { silenceMs: 1000 } })(server.url);
  let size = 0;
  for await (const chunk of response.body) {
    if (size === 0) await sleep(1500);
    size += chunk.length;
  }
  assert.equal(size, 1 << 20);
});

onBoth('an event stream comes at once, and has no total or trickle timer', async ({ create, serve }) => {
  const type = { 'content-type': 'text/event-stream' };
  const server = await serve(drip(100, ':\n', 200, type), drip(60_000, ':\n', 200, type));
  const fetch = create({ timeouts: { totalMs: 1000, silenceMs: 1000 } });
  let size = 0;
  for await (const chunk of (await fetch(server.url)).body) {
    size += chunk.length;
    if (size >= 30) break;
  }
  await server.requests[0].closed;
  assert.equal((await failure((await fetch(server.url)).text())).timer, 'silence');
});
