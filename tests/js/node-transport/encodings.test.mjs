import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { describe, test } from 'node:test';
import { setImmediate as tick } from 'node:timers/promises';
import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { nodeTransport } from 'forbear/node';
import { A, raw, resolving, skip, web } from './rig.mjs';

const transport = nodeTransport({ lookup: resolving(A) });
const PAGE = Buffer.from(randomBytes(3000).toString('hex'));
const PACKED = gzipSync(PAGE);
const IN_CRAWL = { forbear: { keepsArchives: true, guard: { publicOnly: false }, enter() {} } };
const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const bytesOf = async (response) => Buffer.from(await response.arrayBuffer());

/** The response to a body that is sent in pieces of `step` bytes. */
async function get(t, headers, body, { step = body.length, path = '', init = {} } = {}) {
  const { url } = await web(t, async (_, response) => {
    response.writeHead(200, headers);
    for (let at = 0; at < body.length; at += step) await tick(response.write(body.subarray(at, at + step)));
    response.end();
  });
  return transport(url + path, init);
}

describe('encodings', { skip }, () => {
  const withName = join(
    PACKED.subarray(0, 3),
    [4 | 8],
    PACKED.subarray(4, 10),
    [2, 0, 7, 7],
    'a.html\0',
    PACKED.subarray(10),
  );
  for (const [what, encoding, body] of [
    ['gzip with a remark after it', 'gzip', join(PACKED, '\n<!-- 12 ms -->')],
    ['gzip with a name and extras, and a newline', 'gzip', join(withName, '\n')],
    ['two members and a remark', 'gzip', join(gzipSync(PAGE.subarray(0, 9)), gzipSync(PAGE.subarray(9)), 'x')],
    ['gzip with no trailer', 'gzip', PACKED.subarray(0, -8)],
    ['gzip with a checksum and no size', 'gzip', PACKED.subarray(0, -4)],
    [
      'gzip with a newline in place of its trailer',
      'gzip',
      join(PACKED.subarray(0, -8), PACKED.at(-8) === 10 ? ' ' : '\n'),
    ],
    ['deflate with no checksum', 'deflate', deflateSync(PAGE).subarray(0, -4)],
    ['deflate with a remark', 'deflate', join(deflateSync(PAGE), 'remark')],
    ['br with a remark', 'br', join(brotliCompressSync(PAGE), 'remark')],
    ['a charset after gzip', 'gzip, UTF-8', PACKED],
    ['a charset before br', 'binary;br', brotliCompressSync(PAGE)],
  ]) {
    test(`${what} gives the page`, async (t) => {
      for (const step of [body.length, 7]) {
        assert.deepEqual(await bytesOf(await get(t, { 'content-encoding': encoding }, body, { step })), PAGE);
      }
    });
  }

  test('a wrong checksum, and an encoding that cannot be read, are refused', async (t) => {
    for (const [encoding, body, code] of [
      ['gzip', join(PACKED.subarray(0, -8), 'notright', '\n'), 'Z_DATA_ERROR'],
      ['deflate', join(deflateSync(PAGE).subarray(0, -4), 'oops'), 'Z_DATA_ERROR'],
      ['compress', PACKED, 'FORBEAR_BAD_RESPONSE'],
    ]) {
      await assert.rejects(
        bytesOf(await get(t, { 'content-encoding': encoding }, body)),
        (error) => error.cause.code === code,
      );
    }
  });

  test('a transfer coding comes off before the content coding', async (t) => {
    const head = 'HTTP/1.1 200 OK\r\ntransfer-encoding: gzip\r\ncontent-encoding: deflate\r\n\r\n';
    const { url } = await raw(t, (socket) => socket.end(join(head, gzipSync(deflateSync(PAGE)))));
    assert.deepEqual(await bytesOf(await transport(url, {})), PAGE);
  });

  test('a gzip file that is labelled as encoded stays packed, and a text is unpacked whatever its name', async (t) => {
    for (const [path, more, sent, expected] of [
      ['get?id=1', { 'content-type': 'application/x-gzip' }, PACKED, PACKED],
      ['a.tgz', { 'content-type': 'application/x-tar' }, PACKED, PACKED],
      ['dump.sql.gz', {}, PACKED, PACKED],
      ['get', { 'content-disposition': 'attachment; filename="a.tar.gz"' }, PACKED, PACKED],
      ['a.tar.gz', { 'content-type': 'application/gzip' }, gzipSync(PACKED), PACKED],
      ['a.tar.gz', { 'content-type': 'text/html' }, PACKED, PAGE],
      ['rows.json.gz', { 'content-type': 'application/json' }, PACKED, PAGE],
    ]) {
      const response = await get(t, { 'content-encoding': 'gzip', ...more }, sent, { path, step: 500, init: IN_CRAWL });
      assert.deepEqual(await bytesOf(response), expected, path);
      assert.equal(response.headers.has('content-encoding'), sent !== expected, path);
    }
  });
});
