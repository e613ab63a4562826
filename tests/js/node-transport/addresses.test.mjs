import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { describe, test } from 'node:test';
import { promisify } from 'node:util';
import { nodeTransport } from 'forbear/node';
import { ROOT } from '../support/needs.mjs';
import { client, sayFile, textOf } from './client.mjs';
import { A, B, resolving, STUCK, skip, web } from './rig.mjs';

const lookup = resolving(A, B);

describe('a name with two addresses', { skip, concurrency: 4 }, () => {
  for (const [phase, start] of Object.entries(STUCK)) {
    test(`the first is stuck in ${phase}: the file comes from the second, and later files at once`, async (t) => {
      const { port } = await start(t, { host: A });
      const { url } = await web(t, (_, response) => response.setHeader('connection', 'close').end('file'), {
        host: B,
        port,
        secure: true,
      });
      const fetch = client({ preset: 'userUrl', guard: { allow: [A, B] }, lookup });
      assert.equal(await textOf(fetch(url)), 'file');
      // A silent TCP connection is raced, and so costs no attempt.
      assert.deepEqual(
        fetch.attempts.map((attempt) => attempt.phase),
        phase === 'connect' ? [undefined] : [phase, undefined],
      );

      fetch.attempts.length = 0;
      for (let n = 0; n < 3; n++) assert.equal(await textOf(fetch(url)), 'file');
      assert.equal(fetch.attempts.length, 3);
      assert.ok(Math.min(...fetch.attempts.map(({ timings }) => timings.connectMs)) < 250);
    });
  }

  test('an address that refuses costs no attempt', async (t) => {
    const fetch = client({ lookup });
    assert.equal(await textOf(fetch((await web(t, sayFile, { host: B })).url)), 'file');
    assert.equal(fetch.attempts.length, 1);
  });

  test('idle connections to an address that has stalled are not used again', async (t) => {
    const first = await web(t, (request, response, count) => count <= 3 && sayFile(request, response));
    const second = await web(t, sayFile, { host: B, port: first.port });
    const fetch = client({ lookup, pace: { learn: false } });
    const three = () => Promise.all([1, 2, 3].map(() => textOf(fetch(first.url))));
    await three();
    assert.equal(await textOf(fetch(first.url)), 'file');
    await three();
    assert.deepEqual([first.requests.length, second.requests.length], [4, 4]);
  });

  test('a 503 is retried on the other address, but a 429 is not taken elsewhere', async (t) => {
    for (const [status, elsewhere] of [
      [503, 1],
      [429, 0],
    ]) {
      const first = await web(t, (_, response) => response.writeHead(status).end());
      const second = await web(t, sayFile, { host: B, port: first.port });
      await client({ lookup })(first.url);
      assert.deepEqual([first.requests.length, second.requests.length], [2 - elsewhere, elsewhere]);
    }
  });

  test("the caller's abort is not held against the address", async (t) => {
    const controllers = [new AbortController(), new AbortController()];
    const reasons = [undefined, new DOMException('the deadline', 'TimeoutError')];
    const first = await web(t, (request, response, n) =>
      n <= 2 ? controllers[n - 1].abort(reasons[n - 1]) : sayFile(request, response),
    );
    const second = await web(t, sayFile, { host: B, port: first.port });
    const fetch = client({ lookup });
    for (const { signal } of controllers)
      await assert.rejects(fetch(first.url, { signal }), (error) => error === signal.reason);
    assert.equal(await textOf(fetch(first.url)), 'file');
    assert.equal(second.requests.length, 0);
  });
});

describe('connections', { skip }, () => {
  test('one that the server closed while idle costs no attempt, even for a POST', async (t) => {
    const server = await web(t, sayFile);
    const fetch = client();
    await textOf(fetch(server.url));
    await new Promise((resolve) => server.sockets[0].end().once('close', resolve));
    assert.equal(await textOf(fetch(server.url, { method: 'POST', body: 'x' })), 'file');
    assert.equal(fetch.attempts.length, 2);
  });

  test('an idle one does not hold the process open', async (t) => {
    const { server, port } = await web(t, sayFile);
    server.keepAliveTimeout = 60_000;
    const script = `require('forbear/node').nodeTransport()('http://${A}:${port}/').then((r) => r.text()).then(console.log)`;
    const { stdout } = await promisify(execFile)(process.execPath, ['-e', script], { cwd: ROOT, timeout: 20_000 });
    assert.equal(stdout, 'file\n');
  });
});

test('a bad option is refused at once, by name', () => {
  assert.throws(() => nodeTransport('https://example.com/'), /write `transport: nodeTransport\(\)`/);
  assert.throws(() => nodeTransport({ ca: 'x' }), /unknown option 'ca'/);
  assert.throws(() => nodeTransport({ lookup: '127.0.0.1' }), /lookup must be a function/);
  assert.throws(() => nodeTransport({ tls: true }), /tls must be an object/);
  for (const proxy of ['', 'user:secret@127.0.0.1:8080', 'socks5://user:secret@127.0.0.1']) {
    assert.throws(
      () => nodeTransport({ proxy }),
      ({ message }) => /proxy must be/.test(message) && !message.includes('secret'),
    );
  }
});
