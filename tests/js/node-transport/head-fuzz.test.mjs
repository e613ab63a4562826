// Damaged heads, in random pieces. `FUZZ_ROUNDS=1000000` makes a long run of it.
import assert from 'node:assert/strict';
import { Duplex } from 'node:stream';
import { test } from 'node:test';
import { HeadTidier } from '../../../dist/esm/node/transport/head.js';
import { Client } from '../../../dist/esm/node/transport/undici.js';

const ROUNDS = Number(process.env.FUZZ_ROUNDS ?? 4000);
const SEEDS = [
  'HTTP/1.1 200 OK\r\nServer: a b\r\nContent-Length: 4\r\nConnection: keep-alive\r\n\r\n',
  'HTTP/1.1 103 Hints\r\nLink: </a>\r\n\r\nHTTP/1.0 404 Gone\r\nTransfer-Encoding: gzip, chunked\r\nA: b\r\n\r\n',
];
const PIECES = [...'\r\n\t :,;+0\0\x0b\x7f\xa0\xff', '\r\n', 'Content-Length: 4\r\n', 'Transfer-Encoding: chunked\n'];

let state = 1;
function below(limit) {
  state = (Math.imul(state, 1103515245) + 12345) >>> 0;
  return (state >>> 8) % limit;
}

function damaged() {
  let text = SEEDS[below(SEEDS.length)];
  for (let edits = 1 + below(4); edits > 0; edits--) {
    const at = below(text.length);
    const piece = below(4) ? PIECES[below(PIECES.length)] : String.fromCharCode(below(256));
    text = text.slice(0, at) + piece + text.slice(at + below(3));
  }
  return Buffer.from(`${text}\r\n\r\nbody`, 'latin1');
}

/** What the parser would be given, or nothing if the head is refused or has not ended. */
function tidy(bytes, step) {
  const tidier = new HeadTidier();
  for (let at = 0; at < bytes.length; ) {
    const piece = bytes.subarray(at, at + step());
    at += piece.length;
    try {
      const tidied = tidier.push(piece);
      if (tidied) return Buffer.concat([tidied.bytes, bytes.subarray(at)]).toString('latin1');
    } catch (error) {
      assert.equal(error.code, 'FORBEAR_BAD_RESPONSE');
      return undefined;
    }
  }
}

/** The fields as undici reads them. */
function parse(head) {
  const socket = new Duplex({ read() {}, write: () => socket.push(Buffer.from(head, 'latin1')) });
  const client = new Client('http://a.test', { connect: (_, done) => queueMicrotask(() => done(null, socket)) });
  return new Promise((resolve, reject) => {
    const onResponseStart = (_controller, _status, fields) => resolve(fields);
    client.dispatch(
      { path: '/', method: 'GET' },
      { onRequestStart() {}, onResponseStart, onResponseError: (_, error) => reject(error) },
    );
  }).finally(() => client.destroy());
}

test('a head is refused, or else is one that the parser takes, with one framing and its body untouched', async () => {
  let taken = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const bytes = damaged();
    const context = JSON.stringify(bytes.toString('latin1'));
    const [whole, pieces] = [tidy(bytes, () => bytes.length), tidy(bytes, () => 1 + below(9))];
    assert.equal(whole === undefined, pieces === undefined, context);
    if (whole === undefined) continue;
    taken += 1;
    const [[head, body], [otherHead, otherBody]] = [whole, pieces].map((text) => text.split(/(?<=\r\n\r\n)(.*)/s));
    assert.ok(body === otherBody && bytes.toString('latin1').endsWith(`\n${body}`), context);
    const fields = await parse(head).catch((error) => assert.fail(`${error.message}: ${context}`));
    assert.deepEqual(await parse(otherHead), fields, context);
    assert.ok(!(fields['content-length'] && fields['transfer-encoding']), context);
    assert.doesNotThrow(() => new Headers(Object.entries(fields)), context);
  }
  assert.ok(taken > ROUNDS / 4 && taken < ROUNDS, `${taken} taken`);
});
