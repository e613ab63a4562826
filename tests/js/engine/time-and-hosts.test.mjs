import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Engine } from 'forbear';
import { asksToWait, attempt, NOW, permitFor, URL } from './rig.mjs';

const DAY = 86_400_000;

function tripped() {
  const engine = new Engine({ breaker: { failures: 1 }, timeouts: { connectMs: 1000, silenceMs: 2000 } });
  const [{ waitMs }] = attempt(engine, URL, { status: 503 }, NOW).events.filter(
    ({ type }) => type === 'breaker_opened',
  );
  return { engine, reopensAt: NOW + waitMs };
}

test('a clock that jumps back does not lengthen a pause, and one that jumps on ends it', () => {
  const engine = new Engine();
  attempt(engine, URL, asksToWait(10), NOW);
  const { waitMs } = engine.admit({ url: URL }, NOW - 365 * DAY);
  assert.ok(waitMs >= 10_000 && waitMs < 15_000, `${waitMs}`);
  const permit = permitFor(engine, URL, NOW - 365 * DAY + waitMs);
  assert.equal(engine.report(permit, { status: 200 }, 0).action, 'accept');
  attempt(engine, URL, asksToWait(10), NOW);
  permitFor(engine, URL, NOW + 365 * DAY);
});

test('a report after a long sleep still gets its decision', () => {
  const engine = new Engine({ pace: { concurrency: 1 } });
  const permit = permitFor(engine, URL, NOW);
  permitFor(engine, URL, NOW + DAY);
  assert.equal(engine.report(permit, { timeout: 'total' }, NOW + DAY).action, 'retry_now');
  assert.equal(engine.host(URL, NOW + DAY).inFlight, 1);
});

test('up to attempt 5,000 the delay stays between 0 and the cap', () => {
  const engine = new Engine({ retry: { attempts: 5001, maxMs: 60_000 } });
  let [job, now] = [{ url: URL }, NOW];
  for (let attempts = 1; attempts <= 5000; attempts++) {
    const decision = attempt(engine, job, { status: 408 }, now);
    const least = attempts > 10 ? 30_000 : 1;
    assert.ok(decision.waitMs >= least && decision.waitMs <= 60_000, `attempt ${attempts}: ${decision.waitMs}`);
    [job, now] = [decision.job, now + decision.waitMs];
  }
});

test('when the cooldown ends, one of 100 callers is the probe', () => {
  const { engine, reopensAt } = tripped();
  assert.equal(engine.admit({ url: URL }, reopensAt - 1).reason, 'breaker_open');
  const steps = Array.from({ length: 100 }, (_, i) => engine.admit({ url: URL + i }, reopensAt));
  assert.deepEqual(
    steps.map(({ action, reason }) => reason ?? action),
    ['send', ...Array(99).fill('probing')],
  );
});

test('a probe that is never reported is replaced after connectMs + silenceMs', () => {
  const { engine, reopensAt } = tripped();
  const lost = permitFor(engine, URL, reopensAt);
  assert.equal(engine.admit({ url: URL }, reopensAt + 2999).reason, 'probing');
  permitFor(engine, URL, reopensAt + 3000);
  assert.equal(engine.report(lost, { status: 200 }, reopensAt + 3001).action, 'accept');
  assert.equal(engine.host(URL, reopensAt + 3001).breaker, 'half_open');
});

test('sixteen requests that get the same 429 teach what the first does', () => {
  const engine = new Engine({ pace: { concurrency: 16 } }, { seed: 1 });
  const permits = Array.from({ length: 16 }, (_, i) => permitFor(engine, URL + i, NOW));
  const paces = permits.map((permit) => {
    const { events } = engine.report(permit, { status: 429 }, NOW + 100);
    return events.filter(({ type }) => type === 'pace_changed').length;
  });
  assert.equal(
    paces.reduce((sum, changes) => sum + changes),
    1,
  );
});

test('a million hosts leave a bounded table, in which a paused host is still paused', () => {
  const engine = new Engine();
  attempt(engine, URL, asksToWait(3600), NOW);
  const ok = { status: 200 };
  for (let i = 0; i < 1_000_000; i++)
    engine.report(engine.admit({ url: `http://h${i}.example/` }, NOW).permit, ok, NOW);
  assert.ok(engine.stats(NOW).hosts <= 50_000);
  assert.equal(engine.admit({ url: URL }, NOW).reason, 'server_wait');
});

test("a slow serial caller's failures add up, whatever other hosts come between", () => {
  const engine = new Engine({ breaker: { failures: 3 } });
  let decision;
  for (let round = 0; round < 3; round++) {
    const now = NOW + round * 120_000;
    for (let i = 0; i < 40_000; i++) attempt(engine, `http://h${round}-${i}.example/`, { status: 200 }, now);
    decision = attempt(engine, URL + round, { status: 500 }, now);
  }
  assert.ok(decision.events.some(({ type }) => type === 'breaker_opened'));
});

test('every spelling of a host is one host', () => {
  for (const [host, ...urls] of [
    ['example.com', 'https://Example.COM./', 'https://example.com:443/', 'http://user@example.com:80?a'],
    ['xn--bcher-kva.example', 'https://bücher.example/', 'https://XN--BCHER-KVA.example/'],
    ['[::1]:8080', 'http://[0:0:0:0:0:0:0:1]:8080/', 'http://[::1]:08080/'],
  ]) {
    const engine = new Engine();
    attempt(engine, urls[0], asksToWait(60), NOW);
    for (const url of urls) {
      const step = engine.admit({ url }, NOW);
      assert.deepEqual([step.host, step.reason], [host, 'server_wait'], url);
    }
    permitFor(engine, 'https://example.com:8443/', NOW);
  }
});

test('steps, jobs and decisions survive JSON', () => {
  const engine = new Engine();
  const viaJson = (value) => JSON.parse(JSON.stringify(value));
  let [job, now] = [{ url: URL, method: 'post', identity: 'a' }, NOW];
  for (const outcome of [
    asksToWait(1),
    { status: 303, headers: { Location: '/b' } },
    { timeout: 'silence' },
    { status: 200 },
  ]) {
    const step = engine.admit(viaJson(job), now);
    const decision = engine.report(viaJson(step.permit), outcome, now);
    assert.deepEqual(viaJson([step, decision]), [step, decision]);
    [job, now] = [decision.job, now + 60_000];
  }
  assert.deepEqual([job.url, job.method, job.attempts, job.hops, job.firstUrl], [`${URL}b`, 'GET', 3, 1, URL]);
});
