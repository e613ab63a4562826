// Every address here is one of the test's own servers: `allow` makes B stand for the internet, and A for our own network.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { createFetch, GuardError } from 'forbear';
import { nodeTransport } from 'forbear/node';
import { client, sayFile, textOf } from './client.mjs';
import { A, B, NAME, resolving, skip, web } from './rig.mjs';

const REFUSED = { name: 'GuardError', reason: 'address_refused' };
const guarded = (options) => client({ preset: 'userUrl', guard: { allow: [`${B}/32`] }, timeouts: {}, ...options });

describe('the guard', { skip }, () => {
  test('refuses a name that resolves inward, says why, and does not retry', async (t) => {
    const inside = await web(t, sayFile);
    const fetch = guarded();
    const error = await fetch(inside.url).catch((thrown) => thrown);
    assert.ok(error instanceof GuardError);
    assert.equal(error.reason, 'address_refused');
    assert.match(error.message, /files\.test resolves to 127\.0\.0\.2, a loopback address/);
    assert.deepEqual(
      fetch.attempts.map(({ action, reason }) => [action, reason]),
      [['give_up', 'address_refused']],
    );
    assert.equal(inside.sockets.length, 0);
  });

  test('refuses a literal in every spelling', async (t) => {
    const { port, sockets } = await web(t, sayFile);
    for (const host of [A, `${A}.`, '2130706434', '0x7f.2', '0177.0.0.2', '127.2', `[::ffff:${A}]`, `${B}@${A}`]) {
      await assert.rejects(guarded()(`http://${host}:${port}/`), REFUSED, host);
    }
    assert.equal(sockets.length, 0);
  });

  test('dials only the allowed one of several addresses, even when that one fails', async (t) => {
    const inside = await web(t, sayFile);
    const outside = await web(t, sayFile, { host: B, port: inside.port });
    const fetch = guarded({ lookup: resolving(A, B) });
    assert.equal(await textOf(fetch(inside.url)), 'file');
    await outside.close();
    await assert.rejects(fetch(inside.url), TypeError);
    assert.equal(inside.sockets.length, 0);
  });

  test('a name that changes its address between lookups reaches nothing', async (t) => {
    const inside = await web(t, sayFile);
    const outside = await web(t, ({ socket }) => socket.destroy(), { host: B, port: inside.port });
    let lookups = 0;
    const fetch = guarded({ lookup: (...args) => resolving(lookups++ === 0 ? B : A)(...args) });
    await assert.rejects(fetch(inside.url), REFUSED);
    assert.deepEqual([lookups, outside.requests.length, inside.sockets.length], [2, 1, 0]);
  });

  test('a redirect inward, or to another scheme, reaches nothing', async (t) => {
    const inside = await web(t, sayFile);
    for (const location of [inside.url, `http://${A}:${inside.port}/`, `ftp://${A}:${inside.port}/`, 'data:,x']) {
      const { port } = await web(t, (_, response) => response.writeHead(302, { location }).end(), { host: B });
      await assert.rejects(guarded()(`http://${B}:${port}/`), REFUSED, location);
    }
    await assert.rejects(guarded()('data:,x'), REFUSED);
    assert.equal(inside.sockets.length, 0);
  });

  test('a connection opened under a laxer policy is not lent to a stricter one', async (t) => {
    const inside = await web(t, sayFile);
    const transport = nodeTransport({ lookup: resolving(A) });
    await textOf(createFetch({ transport })(inside.url));
    await textOf(guarded({ transport, guard: { allow: [A] } })(inside.url));
    await assert.rejects(guarded({ transport })(inside.url), REFUSED);
    assert.equal(inside.requests.length, 2);
  });

  test("an exception for one host does not follow that host's redirects", async (t) => {
    const inside = await web(t, (_, response) =>
      response.writeHead(302, { location: `http://other.test:${inside.port}/` }).end(),
    );
    await assert.rejects(guarded({ hosts: { [NAME]: { guard: { allow: [A] } } } })(inside.url), REFUSED);
    assert.equal(inside.requests.length, 1);
  });

  test('maxBodyBytes counts decoded bytes', async (t) => {
    const zeros = (request, response) =>
      response.setHeader('content-encoding', 'gzip').end(gzipSync(Buffer.alloc(+request.url.slice(1))));
    const { url, requests } = await web(t, zeros);
    const fetch = guarded({ guard: { allow: [A], maxBodyBytes: 1e6 } });
    assert.equal((await textOf(fetch(`${url}1000000`))).length, 1e6);
    await assert.rejects(textOf(fetch(`${url}1000001`)), { reason: 'body_too_large' });
    assert.equal(requests.length, 2);
  });
});

test('where the guard cannot be enforced, nothing starts', (t) => {
  const start = (transport) => () => createFetch({ preset: 'userUrl', transport });
  assert.throws(start(undefined), /nodeTransport/);
  assert.throws(start(nodeTransport({ proxy: `http://${A}:1` })), /proxy/);
  assert.throws(start(nodeTransport({ proxy: () => undefined })), /proxy/);
  t.after(() => delete process.versions.bun);
  process.versions.bun = '1.3.0';
  assert.throws(start(nodeTransport()), /on Node/);
});
