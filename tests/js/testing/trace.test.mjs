import assert from 'node:assert/strict';
import { test } from 'node:test';
import { attemptsOf, createFetch } from 'forbear';
import { formatTrace, scriptedTransport, virtualClock } from 'forbear/testing';

async function fetchThrough(script, policy, now) {
  const clock = virtualClock({ now });
  const events = [];
  const transport = scriptedTransport(script, { clock, latencyMs: 50 });
  const fetch = createFetch({ ...policy, clock, transport, seed: 1, onEvent: (event) => events.push(event) });
  return { response: await clock.run(fetch('https://example.com/a')), events };
}

test('a trace has a line for each attempt, and does not depend on the date', async () => {
  const policy = { retry: { baseMs: 1000, factor: 2, jitter: 0, immediate: false }, timeouts: { silenceMs: 5000 } };
  for (const now of [undefined, 1e12]) {
    const { response, events } = await fetchThrough([502, 'stall', 'cut', 200], policy, now);
    assert.deepEqual(formatTrace(events).split('\n'), [
      '0.050s GET https://example.com/a #1: 502 -> wait 1000 ms (server_error)',
      '6.050s GET https://example.com/a #2: timeout -> wait 2000 ms (timeout)',
      '8.100s GET https://example.com/a #3: body_cut -> wait 4000 ms (body_cut)',
      '12.150s GET https://example.com/a #4: 200 -> accept (ok)',
    ]);
    assert.equal(formatTrace(attemptsOf(response)), formatTrace(events));
  }
});

test("the engine's events have lines of their own", async () => {
  const { events } = await fetchThrough([{ status: 429, headers: { 'retry-after': '30' } }, 200], {});
  assert.match(formatTrace(events), /^0\.050s example\.com: host_paused reason=server_wait waitMs=30000$/m);
});

test("a server's words stay on one line, and records that are no events are left out", () => {
  const records = [
    { type: 'cancel', at: 1, id: 1 },
    { type: 'soft_block', at: 5, host: 'a.example', kind: 'denied', vendor: null, evidence: 'go\n\u001b[2Jaway' },
  ];
  assert.equal(formatTrace(records), '0.000s a.example: soft_block evidence="go\\n\\u001b[2Jaway" kind=denied');
  assert.equal(formatTrace([]), '');
});

test('each named fault reaches the engine as what it is, also through a wrapper that hides the short cut', async () => {
  const reasons = {
    unknown_host: 'name_not_found',
    refused: 'connect_failed',
    stall_connect: 'timeout',
    reset: 'connection_lost',
    stall: 'timeout',
    stall_body: 'timeout',
    drip: 'timeout',
    cut: 'body_cut',
    block: 'blocked',
    quiet_block: 'ok',
  };
  for (const [fault, reason] of Object.entries(reasons)) {
    for (const wrap of [(transport) => transport, (transport) => (url, init) => transport(url, init)]) {
      const clock = virtualClock();
      const fetch = createFetch({ clock, transport: wrap(scriptedTransport([fault, 200], { clock })), onEvent() {} });
      const ending = await clock.run(fetch('https://example.com/')).catch((error) => error);
      assert.equal(attemptsOf(ending)[0].reason, reason, fault);
    }
  }
});

test('a response, or the text of a log, is refused with what to give instead', () => {
  for (const wrong of [new Response(), '{}\n']) assert.throws(() => formatTrace(wrong), /attemptsOf\(response\)/);
  assert.throws(() => formatTrace(['{}']), /records\[0\] must be an object/);
});
