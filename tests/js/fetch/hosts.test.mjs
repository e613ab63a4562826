import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { createFetch, Engine, HostUnavailableError } from 'forbear';
import { until } from '../support/until.mjs';
import { blockPage, eventsOf, failure, onBoth, reply, silence, statusOf } from './rig.mjs';

const many = (count, call) => Promise.all(Array.from({ length: count }, (_, i) => call(i)));

/** Opens the breaker of a server whose next answer is a 503. */
async function tripped(create, server, options) {
  const fetch = create({ retry: { attempts: 1 }, breaker: { failures: 1, openMs: 200 }, ...options });
  await fetch(server.url);
  assert.equal(eventsOf(fetch, 'breaker_opened').length, 1);
  return fetch;
}

/** An answer that is given only when `give` is called. */
function held() {
  const responses = [];
  const give = (answer) => responses.splice(0).map((response) => answer(response));
  return Object.assign((response) => responses.push(response), { responses, give });
}

onBoth('of 100 callers waiting for a breaker, one goes as the probe', async ({ create, serve }) => {
  const probe = held();
  const server = await serve(503, probe, 200);
  const fetch = await tripped(create, server);
  const calls = many(100, (i) => fetch(server.url + i));
  await until(() => probe.responses.length > 0);
  await sleep(300);
  assert.equal(server.requests.length, 2);
  probe.give(reply(200));
  assert.ok((await calls).every(({ ok }) => ok));
  assert.equal(eventsOf(fetch, 'breaker_closed').length, 1);
});

onBoth('when the probe is cancelled, another goes', async ({ create, serve }) => {
  const [server, controller] = [await serve(503, silence, 200), new AbortController()];
  const fetch = await tripped(create, server);
  const probe = failure(fetch(server.url, controller));
  await until(() => server.requests.length === 2);
  const next = fetch(server.url);
  controller.abort();
  await probe;
  assert.equal((await next).status, 200);
});

onBoth('a late result from before the trip neither closes the breaker nor lengthens it', async ({ create, serve }) => {
  for (const status of [200, 503]) {
    const late = held();
    const server = await serve(late, 503);
    const fetch = create({ retry: { attempts: 1 }, breaker: { failures: 1, openMs: 60_000 } });
    const early = fetch(server.url);
    await until(() => late.responses.length > 0);
    await fetch(server.url);
    late.give(reply(status));
    assert.equal((await early).status, status);
    const { breaker, waitMs } = statusOf(fetch, server);
    assert.ok(breaker === 'open' && waitMs <= 60_000);
    assert.equal(eventsOf(fetch, 'breaker_opened').length, 1);
  }
});

onBoth('with no patience, an open breaker refuses at once with the time left', async ({ create, serve }) => {
  const server = await serve(503);
  const fetch = await tripped(create, server, { breaker: { failures: 1, openMs: 60_000 }, patienceMs: 0 });
  const error = await failure(fetch(server.url));
  assert.ok(error instanceof HostUnavailableError && error.retryInMs > 30_000);
  assert.match(error.message, /^127\.0\.0\.1:\d+ is unavailable \(breaker_open\); try again in \d+ s$/);
  assert.equal(server.requests.length, 1);
});

onBoth('one URL that always fails does not open the breaker', async ({ create, serve }) => {
  const server = await serve(500);
  const fetch = create({ retry: { attempts: 8, factor: 1 } });
  assert.equal((await fetch(server.url)).status, 500);
  assert.deepEqual([server.requests.length, statusOf(fetch, server).breaker], [8, 'closed']);
});

onBoth('a burst of block pages pauses the host once, and none passes for a page', async ({ create, serve }) => {
  const burst = held();
  const server = await serve(burst);
  const fetch = create({ pace: { concurrency: 16 }, patienceMs: 0 });
  const calls = many(16, (i) => failure(fetch(server.url + i)));
  await until(() => burst.responses.length === 16);
  burst.give(blockPage());
  assert.deepEqual(new Set((await calls).map(({ name }) => name)), new Set(['BlockedError']));
  assert.equal(eventsOf(fetch, 'host_paused').length, 1);
});

onBoth('calls that wait for a paused host hold up no other host', async ({ create, serve }) => {
  const [paused, well] = [await serve(reply(429, { 'retry-after': '60' })), await serve(200)];
  const [fetch, controller] = [create({ pace: { concurrency: 1 } }), new AbortController()];
  const waiting = many(200, (i) => failure(fetch(paused.url + i, controller)));
  await until(() => fetch.events.length > 0);
  assert.ok((await many(20, (i) => fetch(well.url + i))).every(({ ok }) => ok));
  controller.abort();
  await waiting;
  assert.equal(paused.requests.length, 1);
});

onBoth('pace.concurrency and pace.perSecond hold', async ({ create, serve }) => {
  let [open, most] = [0, 0];
  const server = await serve(async (response) => {
    most = Math.max(most, ++open);
    await until(() => most === 3);
    await sleep(20);
    open -= 1;
    response.end();
  });
  const limited = create({ pace: { concurrency: 3 } });
  await many(12, () => limited(server.url));
  assert.equal(most, 3);

  const [spaced, start] = [create({ pace: { perSecond: 20 } }), performance.now()];
  await many(11, () => spaced(server.url));
  assert.ok(performance.now() - start >= 499);
});

onBoth('a 429 pauses only the identity that got it', async ({ create, serve }) => {
  const server = await serve(reply(429, { 'retry-after': '3600' }), 200);
  const fetch = create();
  const as = (identity) => fetch(server.url, { forbear: { identity } });
  assert.equal((await as('first')).status, 429);
  assert.equal((await as('second')).status, 200);
  await assert.rejects(as('first'), HostUnavailableError);
});

onBoth('two fetch functions on one engine share its slots and its pauses', async ({ serve, transport }) => {
  const server = await serve(200, 200, reply(429, { 'retry-after': '3600' }));
  const engine = new Engine({ pace: { concurrency: 1 } });
  const [one, other] = [0, 1].map(() => createFetch({ engine, transport, onEvent() {} }));
  assert.equal(one.engine, engine);
  await Promise.all([one(server.url), other(server.url)]);
  await one(server.url);
  await assert.rejects(other(server.url), HostUnavailableError);
});
