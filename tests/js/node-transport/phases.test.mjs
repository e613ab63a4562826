import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { client, sayFile, TIMEOUTS, textOf } from './client.mjs';
import { A, allClosed, closedPort, NAME, raw, resolving, STUCK, skip, web } from './rig.mjs';

const secure = true;
const failingLookup = (code) => ({
  port: 1,
  lookup: (_name, _options, callback) => callback(Object.assign(new Error(code), { code, syscall: 'getaddrinfo' })),
});

/** Each phase's loud failure, and the reason that it is given. */
const LOUD = {
  dns: ['dns_failed', () => failingLookup('EAI_AGAIN')],
  connect: ['connect_failed', closedPort],
  tls: ['tls_failed', (t) => raw(t, (socket) => socket.resetAndDestroy())],
  first_byte: ['connection_lost', (t) => web(t, ({ socket }) => socket.destroy(), { secure })],
  body: ['body_cut', (t) => web(t, ({ socket }, response) => response.write('half', () => socket.end()), { secure })],
};
const SILENT = { dns: () => ({ port: 1, lookup() {} }), ...STUCK };
const UNSENT = ['dns', 'connect', 'tls'];

async function attemptsAt({ port, lookup }, init, options) {
  const fetch = client({ lookup, ...options });
  await assert.rejects(textOf(fetch(`https://${NAME}:${port}/`, init)));
  return fetch.attempts;
}

/** A GET is retried at once; a POST only if it never went out. */
async function assertDecisions(server, phase, reason, options) {
  const [get, post] = await Promise.all(
    [{}, { method: 'POST', body: 'x' }].map((init) => attemptsAt(server, init, options)),
  );
  assert.deepEqual(
    get.map((attempt) => [attempt.phase, attempt.fault]),
    Array(2).fill([phase, reason]),
  );
  assert.match(get[0].action, /^(retry_now|wait)$/);
  assert.equal(get[1].action, 'dead_letter');
  if (UNSENT.includes(phase)) assert.equal(post.length, 2);
  else
    assert.deepEqual(
      post.map((attempt) => attempt.reason),
      ['outcome_unknown'],
    );
  return get;
}

describe('phases', { skip, concurrency: 4 }, () => {
  for (const [phase, [reason, start]] of Object.entries(LOUD)) {
    test(`a loud failure in ${phase} waits for no timer`, async (t) => {
      const timeouts = { connectMs: 20_000, silenceMs: 20_000 };
      for (const { latencyMs } of await assertDecisions(await start(t), phase, reason, { timeouts }))
        assert.ok(latencyMs < 5000);
    });
  }

  for (const [phase, start] of Object.entries(SILENT)) {
    test(`silence in ${phase} costs one timer, and leaves no connection open`, async (t) => {
      const server = await start(t);
      const timerMs = UNSENT.includes(phase) ? TIMEOUTS.connectMs : TIMEOUTS.silenceMs;
      const costs = (await assertDecisions(server, phase, 'timeout')).map(({ latencyMs }) => latencyMs);
      assert.ok(Math.min(...costs) >= timerMs - 5 && Math.min(...costs) < timerMs + TIMEOUTS.connectMs, `${costs}`);
      if (server.sockets) await allClosed(server);
    });
  }

  test('each phase is timed apart, and a reused connection has only the last two', async (t) => {
    const slowly = (_, response) =>
      setTimeout(() => response.write('fi', () => setTimeout(() => response.end('le'), 200)), 150);
    const { url, sockets } = await web(t, slowly, { secure });
    const fetch = client({ timeouts: {}, lookup: (...args) => setTimeout(resolving(A), 100, ...args) });
    assert.deepEqual([await textOf(fetch(url)), await textOf(fetch(url)), sockets.length], ['file', 'file', 1]);
    const [first, second] = fetch.attempts.map(({ timings }) => timings);
    assert.ok(
      first.dnsMs >= 95 && first.connectMs >= 0 && first.tlsMs > 0 && first.firstByteMs >= 145 && first.bodyMs > 0,
    );
    assert.deepEqual([second.dnsMs, second.connectMs, second.tlsMs], [undefined, undefined, undefined]);
    assert.ok(second.firstByteMs >= 145);
  });

  test('the connect timer does not run while the server thinks', async (t) => {
    const { url } = await web(t, (...args) => setTimeout(sayFile, 900, ...args));
    assert.equal(await textOf(client({ timeouts: { connectMs: 600 } })(url)), 'file');
  });

  test('what a retry cannot mend is tried once', async (t) => {
    const [good, plain] = [await web(t, sayFile, { secure }), await web(t, sayFile)];
    for (const [url, options, fault] of [
      [good.url, failingLookup('ENOTFOUND'), 'name_not_found'],
      [good.url, { tls: {} }, 'bad_certificate'],
      [good.url.replace(NAME, 'other.test'), {}, 'bad_certificate'],
      [good.url.replace(NAME, A), {}, 'bad_certificate'],
      [plain.url.replace('http', 'https'), {}, 'bad_response'],
      [(await raw(t, (socket) => socket.end('SSH-2.0\r\n'))).url, {}, 'bad_response'],
    ]) {
      const fetch = client({ lookup: options.lookup, tls: options.tls, timeouts: {} });
      await assert.rejects(fetch(url), TypeError);
      assert.deepEqual(
        fetch.attempts.map((attempt) => attempt.fault),
        [fault],
        url,
      );
    }
    assert.equal(good.requests.length, 0);
  });
});
