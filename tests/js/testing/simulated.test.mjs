import assert from 'node:assert/strict';
import { test } from 'node:test';
import { simulatedHosts, virtualClock } from 'forbear/testing';

/** Sends one request at each of `times`, and gives the server's answers, the responses and the time at the end. */
async function visit(host, times, seed) {
  const clock = virtualClock({ now: 0 });
  const transport = simulatedHosts({ 'a.example': { latencySpread: 0, ...host } }, { clock, seed });
  const send = (at, index) =>
    clock.sleep(at).then(() => transport(`https://a.example/${index}`).catch((error) => error));
  const responses = await clock.run(Promise.all(times.map(send)));
  return { answers: transport.requests.map(({ answer }) => answer), responses, transport, end: clock.now() };
}

test('a token bucket allows its burst, then its rate', async () => {
  const { answers } = await visit({ limit: { perSecond: 2, burst: 2 } }, [0, 0, 0, 499, 500, 1000]);
  assert.deepEqual(answers, [200, 200, 429, 429, 200, 200]);
});

test('a fixed window opens all at once, a sliding one request by request', async () => {
  const limit = { requests: 2, windowMs: 1000, refuseWith: 503 };
  const times = [500, 900, 950, 1000, 1500];
  assert.deepEqual((await visit({ limit }, times)).answers, [200, 200, 503, 200, 200]);
  assert.deepEqual((await visit({ limit: { ...limit, sliding: true } }, times)).answers, [200, 200, 503, 503, 200]);
});

test('quotas are advertised in three styles', async () => {
  const headers = async (quotaHeaders) =>
    (await visit({ limit: { requests: 5, windowMs: 10_000, quotaHeaders } }, [3000])).responses[0].headers;
  assert.equal((await headers('structured')).get('ratelimit'), '"default";r=4;t=7');
  assert.equal((await headers('split')).get('ratelimit-reset'), '7');
  assert.equal((await headers('epoch')).get('x-ratelimit-reset'), '10');
});

test('a request is rude only once the Retry-After has reached the client', async () => {
  const { transport, responses } = await visit({ limit: { perSecond: 0.2, retryAfter: true } }, [0, 0, 50, 2000, 6000]);
  assert.equal(responses[1].headers.get('retry-after'), '5');
  assert.deepEqual(
    transport.requests.map(({ rude }) => rude),
    [false, false, false, true, false],
  );
  assert.deepEqual(transport.tally(), { requests: 5, pages: 2, refused: 3, rude: 1 });
  assert.equal(transport.tally('b.example').requests, 0);
});

test('a block lasts until the host has been left alone', async () => {
  const limit = { perSecond: 1, refuseWith: 'block', penaltyMs: 5000 };
  const { answers, responses } = await visit({ limit }, [0, 1, 4000, 8000, 13_000]);
  assert.deepEqual(answers, [200, 'block', 'block', 'block', 200]);
  assert.equal(responses[1].status, 200);
  assert.match(await responses[1].text(), /Access denied/);
});

test('outages and changes come on time', async () => {
  const host = {
    outages: [{ afterMs: 1000, forMs: 1000, with: 'reset' }],
    changes: [
      { afterMs: 4000, limit: null },
      { afterMs: 3000, limit: { perSecond: 1 } },
    ],
  };
  const { answers } = await visit(host, [999, 1000, 1999, 2000, 3000, 3001, 4000, 4000]);
  assert.deepEqual(answers, [200, 'reset', 'reset', 200, 200, 429, 200, 200]);
});

test('overload slows a host down, then turns requests away', async () => {
  assert.equal((await visit({ overload: { capacity: 1 } }, [0, 0, 0, 0])).end, 800);
  assert.deepEqual((await visit({ overload: { capacity: 1, refuseAbove: 2 } }, [0, 0, 0])).answers, [200, 200, 503]);
});

test('faults come at their chance, and follow from the seed', async () => {
  const draw = async (seed) =>
    (await visit({ faults: { 502: 0.2, reset: 0.1 }, missing: 0.5 }, Array(1000).fill(0), seed)).answers;
  const answers = await draw(1);
  for (const [answer, expected] of [
    [502, 200],
    ['reset', 100],
    [404, 350],
  ]) {
    const count = answers.filter((given) => given === answer).length;
    assert.ok(Math.abs(count - expected) < 50, `${answer} came ${count} times`);
  }
  assert.deepEqual(await draw(1), answers);
  assert.notDeepEqual(await draw(2), answers);
});

test("each host under '*' has its own limit, and without '*' a stranger does not resolve", async () => {
  const clock = virtualClock();
  const transport = simulatedHosts({ '*': { limit: { perSecond: 1 } } }, { clock });
  await clock.run(Promise.all(['a', 'b', 'a'].map((name) => transport(`https://${name}.example/`))));
  assert.deepEqual(
    transport.requests.map(({ answer }) => answer),
    [200, 200, 429],
  );
  const stranger = simulatedHosts({}, { clock })('https://c.example/');
  await assert.rejects(clock.run(stranger), (error) => error.cause.code === 'ENOTFOUND');
});

test('mistakes in a host are named', () => {
  const make = (host) => () => simulatedHosts({ a: host }, { clock: virtualClock() });
  assert.throws(make({ limit: { perSecond: 0 } }), { field: "hosts['a'].limit.perSecond" });
  assert.throws(make({ limit: { requests: 5 } }), { field: "hosts['a'].limit.windowMs" });
  assert.throws(make({ latency: 5 }), /latency is not an option; the options are: latencyMs/);
  assert.throws(make({ faults: { 500: 0.6, cut: 0.6 } }), /add up to at most 1/);
  assert.throws(() => simulatedHosts({}), /options.clock must be an object/);
});
