import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { attemptsOf, GuardError } from 'forbear';
import { until } from '../support/until.mjs';
import { BLOCK_PAGE, cut, drip, failure, onBoth, reply, reset, stall, statusOf } from './rig.mjs';

function form() {
  const data = new FormData();
  data.set('file', new Blob(['some text']), 'a.txt');
  return data;
}

onBoth('each kind of request body goes out the same every time', async ({ create, serve }) => {
  const put = (body) => (url) => [url, { method: 'PUT', body }];
  const request = (url, body) => new Request(url, { method: 'PUT', body });
  for (const [argumentsFor, type] of [
    [put('some text'), /^text\/plain/],
    [put(form()), /^multipart\/form-data; boundary=/],
    [put(new URLSearchParams({ some: 'text' })), /^application\/x-www-form-urlencoded/],
    [put(new Blob(['some text'], { type: 'text/csv' })), /^text\/csv/],
    [put(new TextEncoder().encode('some text').buffer), /^$/],
    [(url) => [request(url, 'some text')], /^text\/plain/],
    [(url) => [request(url, form())], /^multipart\/form-data; boundary=/],
    [(url) => [url, request('http://example.com/', 'some text')], /^text\/plain/],
  ]) {
    const server = await serve(503, 200);
    assert.equal((await create()(...argumentsFor(server.url))).status, 200);
    const [first, second] = server.requests.map(({ method, headers, body }) => ({ method, headers, body }));
    assert.deepEqual(second, first);
    assert.equal(first.method, 'PUT');
    assert.match(String(first.body), /some.text/);
    assert.match(first.headers['content-type'] ?? '', type);
  }
});

onBoth('bytes that the caller changes after the call do not reach a retry', async ({ create, serve }) => {
  const server = await serve(503, 200);
  const body = Buffer.from('before');
  const call = create()(server.url, { method: 'PUT', body });
  body.write('after!');
  await call;
  assert.equal(server.requests.map((request) => request.body).join(), 'before,before');
});

onBoth('a streamed request body is sent once, and the real failure comes back', async ({ create, serve }) => {
  for (const stream of [() => new Blob(['once']).stream(), () => Readable.from([Buffer.from('once')])]) {
    const server = await serve(503, reset, 200);
    const put = () => create()(server.url, { method: 'PUT', body: stream(), duplex: 'half' });
    assert.equal((await put()).status, 503);
    assert.equal(attemptsOf(await failure(put()))[0].fault, 'connection_lost');
    assert.equal(server.requests.map((request) => request.body).join(), 'once,once');
  }
});

onBoth('a cut body is fetched again, whole', async ({ create, serve }) => {
  const cutChunks = (response) => response.write('half', () => response.socket.destroy());
  const server = await serve(cut, cutChunks, reply(200, {}, 'whole'));
  const response = await create()(server.url);
  assert.equal(await response.text(), 'whole');
  assert.deepEqual(
    attemptsOf(response).map(({ reason }) => reason),
    ['body_cut', 'body_cut', 'ok'],
  );
});

onBoth('a fault past readAheadBytes errors the stream, and no byte comes twice', async ({ create, serve }) => {
  const server = await serve(stall(), 200);
  const response = await create({ readAheadBytes: 2, timeouts: { silenceMs: 1000 } })(server.url);
  const reader = response.body.getReader();
  assert.equal(String(Buffer.from((await reader.read()).value)), 'half');
  assert.equal((await failure(reader.read())).timer, 'silence');
  assert.equal(server.requests.length, 1);
});

onBoth('a body over the default 8 MiB is handed on whole', async ({ create, serve }) => {
  const body = Buffer.alloc(10 << 20, 'seven b');
  const response = await create()((await serve(reply(200, {}, body))).url);
  assert.ok(attemptsOf(response)[0].bytes < body.length);
  assert.ok(body.equals(Buffer.from(await response.arrayBuffer())));
});

onBoth('a Content-Length that says nothing of the body is no cut', async ({ create, serve }) => {
  const text = 'a page '.repeat(1000);
  const packed = gzipSync(text);
  const length = { 'content-length': 500 };
  for (const [method, status, headers, body, expected] of [
    ['HEAD', 200, length, '', ''],
    ['GET', 204, length, '', ''],
    ['GET', 304, length, '', ''],
    ['GET', 200, { 'content-length': packed.length, 'content-encoding': 'gzip' }, packed, text],
  ]) {
    const response = await create()((await serve(reply(status, headers, body))).url, { method });
    assert.deepEqual([response.status, await response.text()], [status, expected]);
    assert.equal(attemptsOf(response).length, 1);
  }
});

onBoth('responses that the Response constructor refuses still come back', async ({ create, serve }) => {
  const raw = (line) => (response) => response.socket.end(`HTTP/1.1 ${line}\r\ncontent-length: 4\r\n\r\nbody`);
  const fetch = create({ block: false });
  const odd = await fetch((await serve(raw('999 Go away'))).url);
  assert.deepEqual([odd.status, odd.ok, odd.clone().status, await odd.text()], [999, false, 999, 'body']);
  for (const [status, line] of [
    [204, '204 No Content'],
    [205, '205 Reset Content'],
    [200, '200 Всё хорошо'],
  ]) {
    assert.equal((await fetch((await serve(raw(line))).url)).status, status);
  }
});

onBoth('an endless error page is dropped before the wait', async ({ create, serve }) => {
  const server = await serve(drip(10, 'x'.repeat(1000), 500), 200);
  const call = create({ retry: { baseMs: 2000, jitter: 0 } })(server.url);
  await until(() => server.requests.length > 0);
  await server.requests[0].closed;
  assert.equal(server.requests.length, 1);
  assert.equal((await call).status, 200);
});

onBoth('a transport whose cancel never settles holds nothing up', async ({ create }) => {
  const stuck = new ReadableStream({ cancel: () => new Promise(() => {}) });
  const responses = [new Response(stuck, { status: 500 }), new Response('fine')];
  const response = await create({ transport: async () => responses.shift() })('https://example.com/');
  assert.equal(await response.text(), 'fine');
});

onBoth("a body that nobody reads does not keep the host's slot", async ({ create, serve }) => {
  const server = await serve(200, drip(10, 'x'.repeat(1000)));
  const fetch = create({ pace: { concurrency: 1 }, readAheadBytes: 100 });
  for (let i = 0; i < 3; i++) assert.equal((await fetch(server.url)).status, 200);
  assert.equal(statusOf(fetch, server).inFlight, 0);
});

onBoth('guard.maxBodyBytes counts decoded bytes, ahead and in the stream', async ({ create, serve }) => {
  const server = await serve(reply(200, { 'content-encoding': 'gzip' }, gzipSync(Buffer.alloc(1 << 20))));
  const guard = { maxBodyBytes: 500_000 };
  const streamed = await create({ guard, readAheadBytes: 0 })(server.url);
  for (const error of [await failure(create({ guard })(server.url)), await failure(streamed.text())]) {
    assert.ok(error instanceof GuardError);
    assert.equal(error.reason, 'body_too_large');
  }
  assert.equal(server.requests.length, 2);
});

onBoth("a page read ahead behaves as fetch's response does, in any order of use", async ({ create, serve }) => {
  const page = '\ufeff"a=é"';
  const { url } = await serve(reply(200, { 'content-type': 'application/x-www-form-urlencoded' }, page));
  const uses = [
    (r) => r.text(),
    (r) => r.json(),
    (r) => r.arrayBuffer(),
    async (r) => [...(await r.formData())],
    (r) => r.blob().then(({ size, type }) => [size, type]),
    (r) => new Response(r.body, r).text(),
    (r) => Promise.all([r.clone()].flatMap((copy) => [copy.url, copy.statusText, copy.text()])),
    (r) => [r.url, r.ok, r.status, r.statusText, r.redirected, r.body.locked, r instanceof Response],
    (r) => Response.prototype.text.call(r),
    async (r) => (await r.body.getReader({ mode: 'byob' }).read(new Uint8Array(99))).value.length,
    (r) => r.body.cancel(),
    (r) => void r.body.getReader(),
  ];
  const outcomes = async (client, steps) => {
    const response = await client(`${url}#top`);
    const seen = [];
    for (const step of steps)
      seen.push(await (async () => step(response))().catch((error) => error.name), response.bodyUsed);
    return seen;
  };
  const ours = create();
  for (const steps of uses.flatMap((first) => uses.map((second) => [first, second]))) {
    assert.deepEqual(await outcomes(ours, steps), await outcomes(fetch, steps), steps.join('; '));
  }
});

/** Sends each part in a packet of its own. */
const inParts = (parts) => async (response) => {
  response.writeHead(200, { 'content-type': 'text/html' });
  for (const part of parts) await new Promise((resolve) => response.write(part, () => setTimeout(resolve, 5)));
  response.end();
};

onBoth('a page that came in pieces reads whole, however it is read', async ({ create, serve }) => {
  const text = `<p>${'Größe 十 '.repeat(30_000)}</p>`;
  const bytes = Buffer.from(text);
  const { url } = await serve(inParts([bytes.subarray(0, 6), bytes.subarray(6, 200_001), bytes.subarray(200_001)]));
  const expect = async (response) => void new Uint8Array(await response.arrayBuffer()).fill(0);
  const response = await create({ expect })(url);
  assert.equal(await response.clone().text(), text);
  const reader = response.body.getReader({ mode: 'byob' });
  const parts = [];
  for (let read; !read?.done; parts.push(read.value)) read = await reader.read(new Uint8Array(100_000));
  assert.deepEqual(Buffer.concat(parts), bytes);
});

onBoth('a block page is seen across its pieces', async ({ create, serve }) => {
  const { url } = await serve(inParts(BLOCK_PAGE.match(/.{1,20}/g)));
  await assert.rejects(create({ patienceMs: 0, retry: { attempts: 1 } })(url), { name: 'BlockedError' });
});
