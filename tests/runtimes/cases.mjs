// What forbear promises in every runtime. Each case has a host of its own, and `other` is a second one.
// A case with a `row` is one that some runtimes cannot meet: docs/runtimes.md says which, and the test holds it to that.
import assert from 'node:assert/strict';
import {
  cutBody,
  cutGzip,
  endlessBody,
  hangUp,
  LONG_TEXT,
  reply,
  silence,
  stalledBody,
  tellIfClosed,
} from './support/site.mjs';

const WHOLE = '0123456789';
const ok = reply(200, WHOLE);
const BLOCK_PAGE =
  '<html><head><title>Access denied</title></head><body><h1>Access denied</h1><p>We have detected unusual traffic from your network. Please verify that you are a human.</p></body></html>';
const QUICK = { timeouts: { connectMs: 1000, silenceMs: 2000 } };
const POST = { method: 'POST', body: 'order=1' };
const toOther = (path) => (response, _, other) => reply(302, '', { location: `${other}${path}` })(response);

function has(actual, expected) {
  assert.deepEqual(
    Object.fromEntries(Object.keys(expected).map((key) => [key, actual[key]])),
    expected,
    actual.message,
  );
}

const secondTryIsWhole = ({ results }) => has(results.at(-1), { text: WHOLE, attempts: 2 });

const waitsTwoSeconds = ({ requests: [first, second] }) => assert.ok(second.at - first.at >= 2000);

const cutCase = (name, headers, isReused) => ({
  name,
  site: { '/warm': [ok], '/': [cutBody(headers), ok] },
  calls: isReused ? [{ path: '/warm' }, {}] : [{}],
  check: secondTryIsWhole,
});

export const CASES = [
  {
    name: 'retries a 503, and gives a real Response',
    site: { '/': [reply(503), reply(503), ok] },
    check({ results: [result], requests, origin }) {
      has(result, { isResponse: true, status: 200, text: WHOLE, attempts: 3, url: `${origin}/`, redirected: false });
      assert.equal(requests.length, 3);
    },
  },
  {
    name: 'does not retry a 404',
    site: { '/': [reply(404, 'gone')] },
    check: ({ results }) => has(results[0], { status: 404, text: 'gone', attempts: 1 }),
  },
  {
    name: 'retries a dropped connection',
    site: { '/': [hangUp, hangUp, ok] },
    check: ({ results }) => has(results[0], { text: WHOLE }),
  },
  { name: 'obeys Retry-After', site: { '/': [reply(429, '', { 'retry-after': '2' }), ok] }, check: waitsTwoSeconds },
  {
    name: 'sends the same body again from a Request',
    site: { '/': [reply(503), ok] },
    calls: [{ asRequest: true, init: { method: 'PUT', body: 'same' } }],
    check: ({ requests }) =>
      assert.deepEqual(
        requests.map(({ body }) => body),
        ['same', 'same'],
      ),
  },
  {
    name: 'does not repeat a POST after a 500',
    site: { '/': [reply(500), ok] },
    calls: [{ init: POST }],
    check: ({ results }) => has(results[0], { status: 500, attempts: 1 }),
  },
  {
    name: 'passes on a 204 and a HEAD',
    site: { '/none': [reply(204)], '/': [ok] },
    calls: [{ path: '/none' }, { init: { method: 'HEAD' } }],
    check({ results }) {
      has(results[0], { status: 204, text: '', attempts: 1 });
      has(results[1], { status: 200, text: '', attempts: 1 });
    },
  },
  { name: 'retries when no byte comes', options: QUICK, site: { '/': [silence, ok] }, check: secondTryIsWhole },
  { name: 'retries when the body stalls', options: QUICK, site: { '/': [stalledBody, ok] }, check: secondTryIsWhole },
  {
    name: 'ends an endless body at the total timer',
    options: { timeouts: { totalMs: 1500 }, retry: { attempts: 1 } },
    site: { '/': [endlessBody(200)] },
    check: ({ results }) => has(results[0], { error: 'TimeoutError', timer: 'total' }),
  },
  cutCase('retries a cut body', { 'content-length': 10 }, false),
  cutCase('retries a cut body on a reused connection', { 'content-length': 10 }, true),
  cutCase('retries a cut chunked body on a reused connection', {}, true),
  {
    name: 'closes the connection of a body that it drops',
    site: { '/': [endlessBody(500), tellIfClosed] },
    check: ({ results }) => has(results[0], { text: 'closed' }),
  },
  {
    name: 'rejects a block page, and pauses the host',
    options: { patienceMs: 0 },
    site: { '/': [reply(200, BLOCK_PAGE)] },
    calls: [{}, { path: '/next' }],
    check({ results, requests }) {
      assert.deepEqual(
        results.map(({ error }) => error),
        ['BlockedError', 'HostUnavailableError'],
      );
      assert.equal(requests.length, 1);
    },
  },
  {
    name: 'aborts a request with the reason, and closes its connection',
    site: { '/': [silence], '/closed': [tellIfClosed] },
    calls: [{ abortAfterMs: 2500 }, { path: '/closed' }],
    check({ results }) {
      has(results[0], { error: 'RangeError', message: 'enough' });
      has(results[1], { text: 'closed' });
    },
  },
  {
    name: 'aborts a wait, and sends nothing more',
    site: { '/': [reply(429, '', { 'retry-after': '250' })] },
    calls: [{ abortAfterMs: 2500 }],
    check({ results, requests }) {
      has(results[0], { error: 'RangeError', message: 'enough' });
      assert.equal(requests.length, 1);
    },
  },
  {
    name: 'follows a redirect, and leaves Authorization behind',
    site: { '/': [toOther('/there')] },
    other: { '/there': [ok] },
    calls: [{ init: { headers: { authorization: 'Bearer 1' } } }],
    check({ results, requests, other }) {
      has(results[0], { text: WHOLE, url: `${other.origin}/there`, redirected: true });
      assert.deepEqual(
        [requests[0], other.requests[0]].map(({ headers }) => headers.authorization),
        ['Bearer 1', undefined],
      );
    },
  },
  {
    name: 'sees a redirect to a sign-in page',
    site: { '/': [reply(302, '', { location: '/login' })], '/login': [ok] },
    check: ({ results }) => has(results[0], { error: 'BlockedError', reason: 'login_required' }),
  },
  {
    name: 'leaves a redirect to a caller who asks for it',
    site: { '/': [reply(302, '', { location: '/there' })] },
    calls: [{ init: { redirect: 'manual' } }],
    check({ results: [{ status, attempts }], requests }) {
      // A browser shows status 0, as its own fetch does.
      assert.ok(status === 302 || status === 0, `status ${status}`);
      assert.deepEqual([attempts, requests.length], [1, 1]);
    },
  },
  {
    name: 'does not retry an answer that a browser hides',
    site: { '/': [ok] },
    calls: [{ init: { mode: 'no-cors' } }],
    check: ({ results }) => has(results[0], { isResponse: true, attempts: 1 }),
  },
  {
    name: 'crawls',
    site: { '/a': [reply(503), reply(200, 'a')], '/b': [reply(200, 'b')] },
    crawl: ['/a', '/b', '/missing'],
    check: ({ results }) => has(results[0], { total: 3, done: 2, failed: 1, pending: 0, pages: ['a', 'b'] }),
  },

  {
    row: 'A gzip body that ends early is retried',
    site: { '/': [cutGzip, reply(200, LONG_TEXT)] },
    check: ({ results }) => assert.ok(results[0].text === LONG_TEXT),
  },
  { ...cutCase('', { connection: 'close' }, false), row: 'A cut chunked body with `Connection: close` is retried' },
  {
    row: 'A POST is sent once when a new connection drops',
    site: { '/': [hangUp, ok] },
    calls: [{ init: POST }],
    check: ({ requests }) => assert.equal(requests.length, 1),
  },
  {
    row: 'A POST is sent once when a reused connection drops',
    site: { '/warm': [ok], '/': [hangUp, ok] },
    calls: [{ path: '/warm' }, { init: POST }],
    check: ({ requests }) => assert.equal(requests.length, 2),
  },
  {
    row: 'Each hop of a redirect is paced and retried by itself',
    site: { '/': [toOther('/there')] },
    other: { '/there': [reply(503), ok] },
    check: ({ requests, other }) => assert.deepEqual([requests.length, other.requests.length], [1, 2]),
  },
  {
    row: '`guard.secretHeaders` stay behind on a redirect to another origin',
    options: { guard: { secretHeaders: ['x-api-key'] } },
    site: { '/': [toOther('/there')] },
    other: { '/there': [ok] },
    calls: [{ init: { headers: { 'x-api-key': '1' } } }],
    check: ({ other }) =>
      assert.deepEqual(
        other.requests.map(({ headers }) => headers['x-api-key']),
        [undefined],
      ),
  },
  {
    row: '`Retry-After` is seen without `Access-Control-Expose-Headers`',
    hidesHeaders: true,
    site: { '/': [reply(503, '', { 'retry-after': '5' }), ok] },
    check: ({ requests: [first, second] }) => assert.ok(second.at - first.at >= 5000),
  },
];
