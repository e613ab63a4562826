// Common outcomes cross into wasm as plain values. With one more field they cross as objects, and must mean the same.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Engine } from 'forbear';

const NOW = 1_800_000_000_000;
const bytes = (text) => new TextEncoder().encode(text);
const article = bytes(`<title>Kettles</title><p>${'A kettle. '.repeat(9000)}</p>`);

/** Gives the same outcomes to two engines, the second time with a field that changes nothing but their shape. */
function compare(policy, call, outcomes) {
  const [plain, general] = [{}, { invalid: null }].map((extra) => {
    const engine = new Engine(policy, { seed: 1 });
    const answers = outcomes.map((outcome, index) => {
      const now = NOW + index * 3_600_000;
      const { permit } = engine.admit({ url: `https://a.test/${index}` }, now);
      return engine[call](permit, { ...outcome, ...extra }, now + 40);
    });
    return { answers, state: engine.snapshot(NOW) };
  });
  assert.deepEqual(plain, general);
}

test('a status alone is decided as any other outcome is', () => {
  const outcomes = [200, 200, 204, 404, 200, 503, 200, 429, 200, 999, 200].map((status) => ({ status }));
  compare({}, 'report', outcomes);
});

test('a page with its timings is decided and recorded as any other outcome is', () => {
  const timings = { dnsMs: 1, connectMs: 20, tlsMs: 300, firstByteMs: 400.5, bodyMs: 5, longestSilenceMs: 2 };
  const outcomes = [
    { status: 200, body: article, timings },
    { status: 200, body: bytes(''), timings: {} },
    { status: 200, body: bytes('<p>Soon</p>'), timings: { firstByteMs: 9 } },
    { status: 200, body: article, timings, headers: { 'retry-after': '3' } },
    { status: 200, body: article, timings, headers: { 'ratelimit-remaining': '90', 'ratelimit-reset': '5' } },
    { status: 200, body: article, timings, headers: { 'cf-mitigated': 'challenge' } },
    { status: 302, body: bytes(''), timings, headers: { location: '/next' } },
    { status: 503, body: bytes('Sorry'), timings },
    { status: 200, body: article, timings },
  ];
  for (const policy of [{}, { block: { canary: true }, timeouts: { learn: true } }])
    compare(policy, 'reportObserved', outcomes);
});
