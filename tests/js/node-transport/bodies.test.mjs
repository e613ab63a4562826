import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import zlib from 'node:zlib';
import { nodeTransport } from 'forbear/node';
import { A, allClosed, raw, resolving, skip, web } from './rig.mjs';

const transport = nodeTransport({ lookup: resolving(A) });
const bytesAt = async (url, init = {}) => Buffer.from(await (await transport(url, init)).arrayBuffer());
const serving = (t, encoding, body) =>
  web(t, (_, response) => response.setHeader('content-encoding', encoding).end(body));

const ENCODINGS = [
  ['gzip', zlib.gzipSync],
  ['deflate', zlib.deflateSync],
  ['Deflate', zlib.deflateRawSync],
  ['br', (page) => zlib.brotliCompressSync(page, { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 1 } })],
  ['deflate, gzip', (page) => zlib.gzipSync(zlib.deflateSync(page))],
];
if (zlib.zstdCompressSync) {
  const checked = { params: { [zlib.constants.ZSTD_c_checksumFlag]: 1 } };
  const twoFrames = (page) => [
    zlib.zstdCompressSync(page.subarray(0, 100), checked),
    zlib.zstdCompressSync(page.subarray(100)),
  ];
  ENCODINGS.push(['zstd', zlib.zstdCompressSync], ['ZSTD', (page) => Buffer.concat(twoFrames(page))]);
}

describe('response bodies', { skip }, () => {
  for (const [encoding, encode] of ENCODINGS) {
    test(`${encoding} is decoded when whole, and a cut when not`, async (t) => {
      for (const size of [2000, 600_000]) {
        const page = Buffer.from(randomBytes(size).toString('hex'));
        const encoded = encode(page);
        assert.ok(page.equals(await bytesAt((await serving(t, encoding, encoded)).url)));
        for (const length of [encoded.length >> 1, encoded.length - 1]) {
          const { url } = await serving(t, encoding, encoded.subarray(0, length));
          await assert.rejects(bytesAt(url), (error) => error.cause.code === 'Z_BUF_ERROR');
        }
      }
    });
  }

  test('an empty body, an unknown encoding and trailing bytes are no faults', async (t) => {
    assert.equal(`${await bytesAt((await serving(t, 'gzip', '')).url)}`, '');
    assert.equal(`${await bytesAt((await serving(t, 'gzip', 'page')).url, { method: 'HEAD' })}`, '');
    assert.equal(`${await bytesAt((await serving(t, 'utf-8', 'page')).url)}`, 'page');
    const padded = Buffer.concat([zlib.gzipSync('page'), Buffer.alloc(9)]);
    assert.equal(`${await bytesAt((await serving(t, 'gzip', padded)).url)}`, 'page');
  });

  test('a pile of encodings is refused', async (t) => {
    const { url } = await serving(t, 'gzip,gzip,gzip,gzip', 'x');
    await assert.rejects(bytesAt(url), (error) => error.cause.code === 'FORBEAR_BAD_RESPONSE');
  });

  for (const [what, rest, end] of [
    ['a chunked body', 'transfer-encoding: chunked\r\n\r\n4\r\nhalf\r\n', 'end'],
    [
      'a chunked body with Connection: close',
      'connection: close\r\ntransfer-encoding: chunked\r\n\r\n4\r\nhalf\r\n',
      'end',
    ],
    ['a body of stated length', 'connection: close\r\ncontent-length: 8\r\n\r\nhalf', 'end'],
    ['a body that ends with its connection', '\r\nhalf', 'resetAndDestroy'],
  ]) {
    test(`${what} is seen to be cut`, async (t) => {
      const server = await raw(t, (socket) => socket.write(`HTTP/1.1 200 OK\r\n${rest}`));
      const response = await transport(server.url, {});
      server.sockets[0][end]();
      await assert.rejects(response.text(), { name: 'TypeError', message: 'terminated' });
    });
  }

  test('a body that is not read is not downloaded, and cancelling it closes the connection', async (t) => {
    const total = 200e6;
    const server = await web(t, (_, response) =>
      Readable.from(Array(200).fill(Buffer.alloc(total / 200))).pipe(response),
    );
    const response = await transport(server.url, {});
    await sleep(500);
    assert.ok(server.sockets[0].bytesWritten < total / 4);
    await response.body.cancel();
    await allClosed(server);
  });

  test('a bomb is decoded no faster than it is read', async (t) => {
    const gigabyte = Buffer.concat(Array(1000).fill(zlib.gzipSync(Buffer.alloc(1e6))));
    const { url } = await serving(t, 'gzip, gzip', zlib.gzipSync(gigabyte));
    const before = process.memoryUsage().arrayBuffers;
    const reader = (await transport(url, {})).body.getReader();
    assert.equal((await reader.read()).done, false);
    await sleep(500);
    assert.ok(process.memoryUsage().arrayBuffers - before < 10e6);
    await reader.cancel();
  });

  test('a slow reader gets the whole body though the server has long closed', async (t) => {
    for (const size of [256 * 1024, 300_000]) {
      const { url } = await raw(t, (socket) =>
        socket.end(`HTTP/1.1 200 OK\r\ncontent-length: ${size}\r\n\r\n${'x'.repeat(size)}`),
      );
      const response = await transport(url, {});
      await sleep(100);
      assert.equal((await response.text()).length, size);
    }
  });

  test('headers arrive as fetch gives them', async (t) => {
    const fields = 'set-cookie: a=1\r\nSet-Cookie: b=2\r\nconstructor: x\r\nx-name: caf\xe9\r\ncontent-length: 0';
    const reply = Buffer.from(
      `HTTP/1.1 103 Early Hints\r\nlink: </a>\r\n\r\nHTTP/1.1 200 Fine\r\n${fields}\r\n\r\n`,
      'latin1',
    );
    const { port } = await raw(t, (socket) => socket.end(reply));
    const url = `http://${A}:${port}/`;
    const [ours, theirs] = [await transport(url, {}), await fetch(url)].map((r) => [
      r.status,
      r.statusText,
      r.url,
      ...r.headers,
    ]);
    assert.deepEqual(ours, theirs);
  });
});

describe('requests', { skip }, () => {
  const echo = (t) =>
    web(t, async (request, response) => {
      const { 'content-type': type, 'content-length': length } = request.headers;
      const body = await buffer(request).catch(() => '');
      const seen = JSON.stringify({ method: request.method, type, length, body: body.toString('latin1') });
      response.end(seen.replaceAll(/-+formdata-undici-\d+/g, 'BOUNDARY'));
    });

  test('every kind of body goes out as it does from fetch', async (t) => {
    const url = `http://${A}:${(await echo(t)).port}/`;
    const form = new FormData();
    form.set('file', new Blob(['abc'], { type: 'image/png' }), 'a.png');
    for (const body of [
      () => 'café',
      () => '',
      () => null,
      () => Buffer.from('abcdef').subarray(2, 4),
      () => new Uint16Array([1, 2]),
      () => new ArrayBuffer(3),
      () => new URLSearchParams({ q: 'a b' }),
      () => new Blob(['abc'], { type: 'text/x-test' }),
      () => form,
      () => new Blob(['streamed']).stream(),
      () => Readable.from([Buffer.from('a'), Buffer.from('b')]),
    ]) {
      const through = async (client) => (await client(url, { method: 'post', body: body(), duplex: 'half' })).json();
      assert.deepEqual(await through(transport), await through(fetch), String(body));
    }
  });

  test("an error in the caller's stream comes back as it is", async (t) => {
    const error = new Error('the disk is gone');
    const body = new ReadableStream({ pull: (controller) => controller.error(error) });
    await assert.rejects(transport((await echo(t)).url, { method: 'POST', body }), (thrown) => thrown === error);
  });

  test("a URL's credentials become a header, unless the caller has set one", async (t) => {
    const { url, requests } = await echo(t);
    const withCredentials = `${url.replace('//', '//us%40er:p%C3%A4ss%zz@')}a?b#c`;
    await bytesAt(withCredentials);
    await bytesAt(withCredentials, { headers: { Authorization: 'Bearer mine' } });
    const expected = [`Basic ${Buffer.from('us@er:päss%zz').toString('base64')}`, 'Bearer mine'];
    assert.deepEqual(
      requests.map(({ headers }) => headers.authorization),
      expected,
    );
    assert.equal(requests[0].url, '/a?b');
  });

  test('a bad request is a TypeError, and nothing is sent', async (t) => {
    const { url, requests } = await echo(t);
    for (const init of [
      { headers: { a: 'b\nc' } },
      { headers: { upgrade: 'x' } },
      { body: 'x' },
      { method: 'A B' },
      { method: 'connect' },
    ]) {
      await assert.rejects(
        transport(url, init),
        (error) => error instanceof TypeError && error.message !== 'fetch failed',
      );
    }
    await assert.rejects(transport(url.replace('http', 'ftp'), {}), /only http: and https:/);
    assert.equal(requests.length, 0);
  });
});
