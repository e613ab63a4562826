import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { nodeTransport } from 'forbear/node';
import { client } from './client.mjs';
import { A, raw, resolving, skip, web } from './rig.mjs';

const transport = nodeTransport({ lookup: resolving(A) });
const OK = 'HTTP/1.1 200 OK\r\n';
const latin1 = (text) => Buffer.from(text, 'latin1');
const answering = (t, text) => raw(t, (socket) => socket.end(latin1(text)));

const TAKEN = {
  'bare line feeds': 'HTTP/1.1 200 OK\nx-a: b c\ncontent-length: 4\n\npage',
  'doubled carriage returns': `${OK}x-a: b c\r\r\ncontent-length: 4\r\r\n\r\r\npage`,
  'blanks before the status line': `\xef\xbb\xbf\r\n${OK}x-a: b c\r\n\r\npage`,
  'an odd status line': 'http/1.2  200\r\nx-a: b c\r\n\r\npage',
  'a space before a colon': `${OK}x-a : b c\r\nContent-Length\t: 4\r\n\r\npage and more`,
  'names that are no names': `${OK}x a: 1\r\n: 2\r\n\xe9: 3\r\nx-a: b c\r\n\r\npage`,
  'a control byte': `${OK}x-a: b\0c\r\n\r\npage`,
  'a folded line': `${OK}x-a: b\r\n\t c\r\n\r\npage`,
  'a line with no colon': `${OK}oops\r\nx-a: b c\r\ncontent-length: 4\r\n\r\npage`,
  'one length, several times': `${OK}content-length: 4, 04\r\nx-a: b c\r\ncontent-length: 4\r\n\r\npage`,
  'a length beside chunks': `${OK}content-length: 9\r\nx-a: b c\r\ntransfer-encoding: chunked\r\n\r\n4\r\npage\r\n0\r\n\r\n`,
  'chunked, said twice': `${OK}transfer-encoding: chunked, Chunked\r\nx-a: b c\r\n\r\n4\r\npage\r\n0\r\n\r\n`,
  'a transfer coding that is none': `${OK}transfer-encoding: identity\r\nx-a: b c\r\ncontent-length: 4\r\n\r\npage`,
  'interim responses': `HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 102 Busy\nx-a: no\n\n${OK}x-a: b c\r\n\r\npage`,
  '250 KB of fields': `${OK}${`link: ${'x'.repeat(2500)}\r\n`.repeat(100)}x-a: b c\r\n\r\npage`,
};

const REFUSED = {
  'lengths that differ': `${OK}content-length: 4\r\ncontent-length: 2\r\n\r\npage`,
  'a length that is no number': `${OK}content-length: -4\r\n\r\npage`,
  'chunks beneath another coding': `${OK}transfer-encoding: chunked, gzip\r\n\r\npage`,
  'a body with no blank line before it': `${OK}<p>one\r\n\r\n<p>two`,
  'a switch of protocols': 'HTTP/1.1 101 Switching\r\nupgrade: x\r\nconnection: upgrade\r\n\r\n',
  'a head without end': `${OK}x-a: ${'x'.repeat(400_000)}`,
  'interim responses without end': 'HTTP/1.1 100 Continue\r\n\r\n'.repeat(20_000),
  'a greeting with no line end': '+OK ready',
};

describe('heads', { skip }, () => {
  for (const [what, text] of Object.entries(TAKEN)) {
    test(`a head with ${what} gives its page from one request, a POST too`, async (t) => {
      const { url, sockets } = await answering(t, text);
      const response = await transport(url, { method: 'POST', body: 'x' });
      assert.deepEqual(
        [response.status, response.headers.get('x-a'), await response.text(), sockets.length],
        [200, 'b c', 'page', 1],
      );
    });
  }

  for (const [what, text] of Object.entries(REFUSED)) {
    test(`${what} fails in one try, and is not held against the host`, async (t) => {
      const { url } = await raw(t, (socket) => socket.write(text));
      const fetch = client({ timeouts: {} });
      await assert.rejects(fetch(url), (error) => /was refused: /.test(error.cause.message));
      const faults = fetch.attempts.map(({ fault }) => fault);
      assert.deepEqual([faults, fetch.engine.host(url, Date.now()).failures], [['bad_response'], 0]);
    });
  }

  test('a connection is used again only if its head was sound', async (t) => {
    for (const [field, connections] of [
      ['Content-Length: 4', 1],
      ['Content-Length : 4', 2],
    ]) {
      const { url, sockets } = await raw(t, (socket) => {
        const answer = () => socket.write(`${OK}${field}\r\n\r\npage`);
        socket.on('data', answer);
        answer();
      });
      for (const _ of [1, 2]) assert.equal(await (await transport(url, {})).text(), 'page');
      assert.equal(sockets.length, connections);
    }
  });

  test('a Location is followed as it was written, and of two the first', async (t) => {
    for (const [fields, path] of [
      ['location: /d\xe9j\xe0?q=\xff', '/d%E9j%E0?q=%FF'],
      ['location: next\r\nlocation: other', '/next'],
    ]) {
      const { url } = await web(t, ({ url, socket }, response) =>
        url === '/' ? socket.end(latin1(`HTTP/1.1 302 Found\r\n${fields}\r\n\r\n`)) : response.end(url),
      );
      assert.equal(await (await client()(url)).text(), path);
    }
  });

  test('a TLS alert that refuses our offer is final, and one about the server itself is not', async (t) => {
    for (const [alert, faults] of [
      ...[40, 71, 112, 120].map((alert) => [alert, ['tls_refused']]),
      [70, ['bad_response']],
      [80, ['tls_failed', 'tls_failed']],
    ]) {
      const { url } = await raw(t, (socket) => socket.end(Buffer.from([21, 3, 3, 0, 2, 2, alert])));
      const fetch = client({ timeouts: {} });
      await assert.rejects(fetch(url.replace('http', 'https')));
      const seen = fetch.attempts.map(({ fault }) => fault);
      assert.deepEqual(seen, faults, `alert ${alert}`);
    }
  });

  test('header names go out as they were written, each once', async (t) => {
    const { url, requests } = await web(t, (_, response) => response.end());
    const headers = { 'X-API-Key': 'k', ACCEPT: 'text/html' };
    await transport(url, { headers });
    await client()(url, { headers: new Headers(headers) });
    await client()(new Request(url, { headers }));
    assert.equal(requests.length, 3);
    for (const { rawHeaders } of requests) {
      const names = rawHeaders.filter((name) => /^(x-api-key|accept)$/i.test(name));
      assert.deepEqual(names.sort(), ['ACCEPT', 'X-API-Key']);
    }
  });
});
