import assert from 'node:assert/strict';
import { test } from 'node:test';
import { scriptedTransport, virtualClock } from 'forbear/testing';

const URL_A = 'https://example.com/a';

test('each URL goes through its own answers, and the last repeats', async () => {
  const transport = scriptedTransport({ [URL_A]: [503, 200], '/b': 404, '*': [500, 204] });
  const statuses = [];
  for (const path of ['a', 'c', 'a', 'b?page=2', 'a', 'd', 'c']) {
    statuses.push((await transport(`https://example.com/${path}`)).status);
  }
  assert.deepEqual(statuses, [503, 500, 200, 404, 200, 500, 204]);
});

test('a response in full comes after its latency, and the request is recorded', async () => {
  const clock = virtualClock({ now: 0 });
  const step = { status: 429, headers: { 'retry-after': '7' }, body: 'slow down', latencyMs: 250 };
  const transport = scriptedTransport([step], { clock });
  const response = await clock.run(transport(new Request(URL_A, { method: 'PUT', headers: { 'x-key': 'k' } })));
  assert.deepEqual(
    [clock.now(), response.status, response.url, response.headers.get('retry-after'), await response.text()],
    [250, 429, URL_A, '7', 'slow down'],
  );
  const [{ at, url, method, headers }] = transport.requests;
  assert.deepEqual([at, url, method, headers.get('x-key')], [0, URL_A, 'PUT', 'k']);
});

test("faults look like those of Node's fetch", async () => {
  const codes = { unknown_host: 'ENOTFOUND', refused: 'ECONNREFUSED', reset: 'ECONNRESET', cut: 'UND_ERR_SOCKET' };
  for (const [fault, code] of Object.entries(codes)) {
    const read = scriptedTransport([fault])(URL_A).then((response) => response.text());
    await assert.rejects(read, (error) => error instanceof TypeError && error.cause.code === code);
  }
  const mine = new RangeError('mine');
  await assert.rejects(scriptedTransport([mine])(URL_A), (error) => error === mine);
});

test('stalls last until the caller aborts', async () => {
  for (const fault of ['stall_connect', 'stall', 'stall_body', 'drip']) {
    const clock = virtualClock({ now: 0 });
    const controller = new AbortController();
    clock.setTimer(60_000, () => controller.abort(new Error('enough')));
    const sent = scriptedTransport([fault], { clock })(URL_A, { signal: controller.signal });
    await assert.rejects(clock.run(sent.then((response) => response.text())), /enough/);
    assert.equal(clock.now(), 60_000);
  }
});

test('mistakes in a script are named', async () => {
  assert.throws(() => scriptedTransport([503, 'stal']), /script\[1\] must be a status .* stall/);
  assert.throws(() => scriptedTransport({ '/a': { staus: 200 } }), /script\['\/a'\]\[0\]\.staus is not an option/);
  assert.throws(() => scriptedTransport({ 'example.com': 200 }), /keyed by a URL/);
  assert.throws(() => scriptedTransport(503), /must be a list of answers/);
  assert.throws(() => scriptedTransport([]), /at least one answer/);
  await assert.rejects(scriptedTransport({ '/b': 200 })(URL_A), /no answer for https:\/\/example.com\/a/);
});
