import assert from 'node:assert/strict';
import { test } from 'node:test';
import { crawl } from 'forbear';
import { counts, rig, urlsOn } from './support.mjs';

const URL_A = 'https://a.test/';
const to = (location, status = 302) => ({ status, headers: { location } });

test('an empty list ends at once', async () => {
  assert.deepEqual(await crawl([]), counts(0, 0));
});

test('a handler that throws fails its URL with no refetch', async () => {
  const { run, sent } = rig({ script: [200] });
  const onPage = (_, { url }) => url.endsWith('/1') && assert.fail('no price');
  const { summary, failures } = await run(urlsOn('a.test', 3), { onPage });
  assert.deepEqual([summary, sent().length], [counts(3, 2, 1), 3]);
  const { reason, error, retryable } = failures.get('https://a.test/1');
  assert.deepEqual({ reason, error, retryable }, { reason: 'handler_failed', error: 'no price', retryable: false });
});

test('a bad entry fails alone', async () => {
  const input = ['nonsense', null, 'ftp://u:hunter2@a.test/', { url: `${URL_A}x`, method: 'POST', body: {} }, URL_A];
  const { summary, failures } = await rig({ script: [200] }).run(input);
  assert.deepEqual(summary, counts(5, 1, 4));
  assert.deepEqual(
    [...failures].map(([url, { reason }]) => `${url} ${reason}`),
    ['nonsense invalid_url', 'null invalid_url', 'ftp://a.test/ invalid_url', `${URL_A}x caller_error`],
  );
});

test('bad options are named', async () => {
  await assert.rejects(crawl(URL_A), /urls must be an array/);
  await assert.rejects(crawl([], { concurrency: 0 }), /concurrency must be/);
  await assert.rejects(crawl([], { onpage() {} }), /onpage.*onPage/);
  await assert.rejects(crawl([], { store: './run' }), /folderStore/);
  await assert.rejects(
    crawl([], { retry: { retries: 2 } }),
    /retry.retries is unknown. The options there are attempts, /,
  );
  await assert.rejects(crawl([], { headers: { cookie: 'SECRET\nx' } }), /^TypeError: headers must be [^\n]*gives one$/);
});

test('a handler that throws is logged once, if nobody listens', async (t) => {
  const warn = t.mock.method(console, 'warn', () => {});
  const bug = new Error('a typo');
  const onPage = () => Promise.reject(bug);
  const run = (options) => rig({ script: [200] }).run(urlsOn('a.test', 3), { onPage, onEvent: undefined, ...options });
  await run({});
  assert.equal(warn.mock.callCount(), 0);
  await run({ onFailure: undefined });
  assert.deepEqual(
    warn.mock.calls.map((call) => call.arguments.slice(1)),
    [['https://a.test/0', bug]],
  );
});

test('an input that throws stops the crawl with its error', async () => {
  function* input() {
    yield URL_A;
    throw new Error('database gone');
  }
  await assert.rejects(rig({ script: [200] }).run(input()), /database gone/);
});

test('a signal that has aborted already sends nothing', async () => {
  const { run, sent } = rig({ script: [200] });
  await run([URL_A], { signal: AbortSignal.abort() });
  assert.equal(sent().length, 0);
});

test('redirects are followed, secrets stay on their origin, and links are relative to the final page', async () => {
  const { run, sent } = rig({ script: { '/from': to('https://b.test/dir/to'), '*': 200 } });
  const onPage = (_, { add }, response) => response.redirected && add('next');
  const { pages } = await run(['https://me:p%40ss@a.test/from'], {
    onPage,
    headers: (url) => (url.includes('a.test') ? { 'x-app': '1' } : undefined),
  });
  assert.deepEqual([...pages.keys()], ['https://a.test/from', 'https://b.test/dir/next']);
  const seen = sent().map(({ headers }) => [headers.get('authorization'), headers.get('x-app')]);
  assert.deepEqual(seen, [
    [`Basic ${btoa('me:p@ss')}`, '1'],
    [null, '1'],
    [null, null],
  ]);
});

test('a POST is repeated only where it had no effect', async () => {
  const script = {
    '/refused': ['refused', 200],
    '/limited': [429, 200],
    '/reset': ['reset', 200],
    '/order': to('/thanks', 303),
    '/thanks': 500,
  };
  const { run, sent } = rig({ script });
  const posts = ['refused', 'limited', 'reset', 'order'].map((name) => ({
    url: `https://${name}.test/${name}`,
    method: 'POST',
    body: new Uint8Array([0, 255]),
  }));
  const { summary, failures } = await run(posts);
  assert.deepEqual(summary, counts(4, 2, 2));
  assert.deepEqual(
    ['/refused', '/limited', '/reset', '/order'].map((path) => sent(`test${path}`).length),
    [2, 2, 1, 1],
  );
  assert.deepEqual([...sent('test/limited')[1].body], [0, 255]);
  assert.deepEqual(
    [...failures.values()].map(({ reason, retryable }) => [reason, retryable]),
    [
      ['outcome_unknown', false],
      ['outcome_unknown', false],
    ],
  );
});

test('a streamed body that is cut is fetched again', async () => {
  const { run, sent } = rig({ script: ['cut', 200] });
  const { summary, pages } = await run([URL_A], { readAheadBytes: 10 });
  assert.deepEqual([summary, sent().length], [counts(1, 1), 2]);
  assert.match(pages.get(URL_A).text, /<\/html>/);

  const never = await rig({ script: ['cut'] }).run([URL_A], { readAheadBytes: 10, requeue: false });
  const { reason, cause, attempts } = never.failures.get(URL_A);
  assert.deepEqual({ reason, cause, attempts }, { reason: 'attempts_spent', cause: 'body_cut', attempts: 5 });
});

test('a body over the limit, a failed check and a deadline are failures that say so', async () => {
  const reasonWith = async (script, options) => (await rig({ script }).run([URL_A], options)).failures.get(URL_A);
  assert.equal((await reasonWith([200], { guard: { maxBodyBytes: 100 } })).reason, 'body_too_large');
  assert.equal((await reasonWith([200], { expect: () => 'no items' })).error, 'no items');
  assert.equal((await reasonWith(['stall'], { deadlineMs: 1000 })).reason, 'timeout');
});

test('a 403 rate that jumps raises one alert, and a steady one none', async () => {
  const alerts = async (host) =>
    (await rig({ hosts: { '*': host } }).run(urlsOn('a.test', 2000))).events.filter(({ type }) => type === 'alert');
  const jump = await alerts({ faults: { 403: 0.001 }, changes: [{ afterMs: 15_000, faults: { 403: 0.2 } }] });
  assert.deepEqual(
    jump.map(({ signal }) => signal),
    ['forbidden'],
  );
  assert.deepEqual(await alerts({ faults: { 403: 0.02 } }), []);
});

test('onProgress hears of queued URLs before any has ended', async () => {
  const heard = [];
  await rig({ script: ['stall', 200] }).run([URL_A], { onProgress: (progress) => heard.push(progress) });
  assert.deepEqual(heard, [counts(0, 0), counts(1, 0, 0, 1), counts(1, 1)]);
});
