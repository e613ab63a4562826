// Bad input gets an error that names its cause, or a sane decision, and the engine goes on working.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { detectBlock, Engine } from 'forbear';
import { asksToWait, attempt, NOW, permitFor, URL } from './rig.mjs';

const ODD = [
  null,
  true,
  -1,
  0.5,
  1e300,
  Number.NaN,
  Number.POSITIVE_INFINITY,
  '',
  'x',
  [],
  [[]],
  {},
  1n,
  Symbol(),
  () => {},
];

function refuses(action, message) {
  assert.throws(action, (error) => {
    assert.ok(error instanceof Error && !(error instanceof WebAssembly.RuntimeError), String(error));
    assert.match(error.message, message);
    return true;
  });
}

/** Either works, or throws an ordinary error. */
function survives(action) {
  try {
    action();
  } catch (error) {
    assert.ok(error instanceof Error && !(error instanceof WebAssembly.RuntimeError), String(error));
    assert.doesNotMatch(error.message, /recursive use|unreachable|null pointer/);
  }
}

/** Copies of a value, each with one part of it, at any depth, replaced by something odd. */
function* damaged(value) {
  yield* ODD;
  if (typeof value !== 'object' || value === null) return;
  for (const key of Object.keys(value)) {
    for (const part of damaged(value[key])) yield Object.assign(structuredClone(value), { [key]: part });
  }
}

const assertWorks = (engine) =>
  assert.equal(attempt(engine, 'https://well.example/', { status: 200 }, NOW).reason, 'ok');

function troubled() {
  const engine = new Engine({ breaker: { failures: 1 } });
  const permits = [0, 1, 2].map((i) => permitFor(engine, { url: URL + i, identity: i ? undefined : 'a' }, NOW));
  const outcomes = [{ status: 403, headers: { 'cf-mitigated': 'challenge' } }, { status: 503 }, asksToWait(60)];
  return { engine, decisions: permits.map((permit, i) => engine.report(permit, outcomes[i], NOW)) };
}

test('a bad policy is refused, with the name of the option', () => {
  for (const [policy, message] of [
    [{ retyr: {} }, /retyr.*retry/],
    [{ retry: { atempts: 3 } }, /retry\.atempts.*attempts/],
    [{ hosts: { 'a.example': { pace: { persecond: 1 } } } }, /a\.example.*pace\.persecond.*perSecond/],
    [{ retry: { baseMs: Number.NaN } }, /retry\.baseMs/],
    [{ retry: { attempts: 0 } }, /retry\.attempts/],
    [{ retry: { attempts: 2.5 } }, /retry\.attempts/],
    [{ retry: { attempts: () => 3 } }, /retry.+attempts/],
    [{ retry: 3 }, /retry/],
    [{ timeouts: { totalMs: -1 } }, /timeouts\.totalMs/],
    [{ pace: { concurrency: '8' } }, /pace\.concurrency/],
    [{ block: { markers: [/regex/] } }, /block\.markers/],
    [{ guard: { allow: ['10.0.0.0/33'] } }, /guard\.allow/],
    [{ preset: 'crawlr' }, /preset.*crawler/],
    ['polite', /policy/],
  ]) {
    refuses(() => new Engine(policy), message);
  }
  const circular = { hosts: {} };
  circular.hosts['a.example'] = circular;
  refuses(() => new Engine(circular), /policy/);
  refuses(() => new Engine({}, { seed: -1 }), /seed/);
  refuses(() => new Engine({}, { sed: 1 }), /sed is unknown/);
  refuses(() => new Engine({}, 7), /options must be an object/);
});

test('no value in any option of a policy breaks an engine', () => {
  for (const policy of damaged(new Engine().policy)) {
    survives(() => {
      const engine = new Engine(policy);
      engine.report(engine.admit({ url: URL }, NOW).permit, { status: 503 }, NOW);
      engine.admit({ url: URL }, NOW + 1);
    });
  }
  assertWorks(new Engine());
});

test('a damaged or newer snapshot is refused, and says which', () => {
  const { engine } = troubled();
  const snapshot = engine.snapshot(NOW);
  const state = engine.exportHost(URL, NOW);
  refuses(() => new Engine({}, { snapshot: { ...snapshot, version: 999 } }), /version 999, from a newer forbear/);
  refuses(() => new Engine({}, { snapshot: { ...snapshot, hosts: 3 } }), /snapshot cannot be read/);
  refuses(() => new Engine({}, { snapshot: {} }), /snapshot cannot be read.*version/);
  refuses(() => new Engine({}, { snapshot: JSON.stringify(snapshot) }), /snapshot must be an object/);
  refuses(() => engine.mergeHost({ ...state, version: 999 }, NOW), /newer forbear/);
  refuses(() => engine.mergeHost(null, NOW), /host state must be an object/);
  assert.deepEqual(engine.snapshot(NOW), snapshot);
});

test('no damage to a snapshot breaks an engine', () => {
  for (const snapshot of damaged(troubled().engine.snapshot(NOW))) {
    survives(() => {
      const engine = new Engine({}, { snapshot });
      for (const now of [NOW, NOW + 1e9]) {
        const { permit } = engine.admit({ url: URL, identity: 'a' }, now);
        if (permit) engine.report(permit, asksToWait(1), now);
        engine.stats(now);
      }
    });
  }
  assertWorks(new Engine());
});

test('a used, foreign or forged permit is refused, and changes nothing', () => {
  const [engine, twin] = [0, 1].map(() => new Engine());
  const used = permitFor(engine, URL, NOW);
  engine.report(used, { status: 200 }, NOW);
  const [own, foreign] = [permitFor(engine, URL, NOW), permitFor(twin, URL, NOW)];
  const before = engine.snapshot(NOW);
  for (const [permit, message] of [
    [used, /already used/],
    [foreign, /another engine/],
    [undefined, /must come from a "send" step/],
    [{ action: 'send', permit: own }, /must come from a "send" step/],
  ]) {
    refuses(() => engine.report(permit, { status: 500 }, NOW), message);
    refuses(() => engine.cancel(permit, NOW), message);
  }
  assert.deepEqual(engine.snapshot(NOW), before);
  assert.equal(engine.report(own, { status: 200 }, NOW).action, 'accept');
});

test('a permit is foreign even to an engine with the same seed', () => {
  const [engine, twin] = [0, 1].map(() => new Engine({}, { seed: 1 }));
  const [own, foreign] = [permitFor(engine, URL, NOW), permitFor(twin, 'https://other.example/', NOW)];
  refuses(() => engine.report(foreign, { status: 500 }, NOW), /another engine/);
  assert.equal(engine.report(own, { status: 200 }, NOW).action, 'accept');
});

test('a bad outcome or time is refused, and its permit stays good', () => {
  const engine = new Engine();
  const permit = permitFor(engine, URL, NOW);
  for (const [outcome, message] of [
    [undefined, /outcome must be/],
    [{}, /status, an error or a timeout/],
    [{ status: '200' }, /status must be/],
    [{ status: 1000 }, /status must be/],
    [{ status: 200, headers: 'a: b' }, /headers must be/],
    [{ status: 200, body: { parsed: true } }, /body must be/],
    [new Response('unread'), /body must be/],
    [{ timeout: 'read' }, /connect.*silence.*total/],
    [{ error: new Error(), phase: 'upload' }, /first_byte/],
  ]) {
    refuses(() => engine.report(permit, outcome, NOW), message);
  }
  for (const now of [undefined, Number.NaN, -1, Number.POSITIVE_INFINITY, new Date()]) {
    refuses(() => engine.report(permit, { status: 200 }, now), /now must be a Unix time/);
    refuses(() => engine.admit({ url: URL }, now), /now must be a Unix time/);
  }
  assert.equal(engine.report(permit, { error: null, status: 200 }, NOW + 0.5).action, 'accept');
});

test('a bad job is refused, and a bad URL is given up', () => {
  const engine = new Engine();
  refuses(() => engine.admit(URL, NOW), /job must be an object/);
  refuses(() => engine.admit({}, NOW), /url must be a string/);
  for (const field of ['method', 'identity', 'idempotent', 'attempts']) {
    refuses(() => engine.admit({ url: URL, [field]: [] }, NOW), new RegExp(field));
  }
  for (const url of ['', '/relative', 'ftp://example.com/', 'http://', 'http://a b/', 'http://\ud800/']) {
    assert.deepEqual(engine.admit({ url }, NOW), { action: 'give_up', host: '', reason: 'invalid_url' });
  }
  assertWorks(engine);
});

test('no value in a job, an outcome or a page breaks the engine', () => {
  const engine = new Engine();
  const timings = { connectMs: 1, firstByteMs: 1, bodyMs: 1, longestSilenceMs: 1 };
  const page = { status: 200, headers: { 'retry-after': '1' }, body: 'a', url: URL };
  let now = NOW;
  const report = (job, outcome) => {
    now += 1e7;
    engine.report(engine.admit(job, now).permit, outcome, now);
  };
  for (const job of damaged(troubled().decisions[0].job)) survives(() => report(job, { status: 503 }));
  for (const outcome of damaged({ ...page, timings, bytes: 1, invalid: 'why' }))
    survives(() => report({ url: URL }, outcome));
  for (const outcome of damaged({ error: { cause: { code: 'EPIPE' }, errors: [] }, sent: true })) {
    survives(() => report({ url: URL }, outcome));
  }
  for (const each of damaged({ ...page, requestUrl: URL })) survives(() => detectBlock(each));
  assertWorks(engine);
});

test('malformed headers and errors that loop get a sane decision', () => {
  for (const value of ['', '-1', 'NaN', '\0', '٣', '\ud800', 'Thu, 99 Foo 0 99:99:99', 'x'.repeat(100_000)]) {
    const headers = { 'retry-after': value, date: value, ratelimit: value, 'x-ratelimit-reset': value };
    const { action, waitMs } = attempt(new Engine(), URL, { status: 503, headers }, NOW);
    assert.ok(action === 'wait' && waitMs > 0 && waitMs <= 10_000, value.slice(0, 30));
  }
  const error = new AggregateError([]);
  Object.assign(error, { cause: error, errors: [error, error] });
  assert.equal(attempt(new Engine(), URL, { error }, NOW).reason, 'caller_error');
});
