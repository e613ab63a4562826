import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { crawl } from 'forbear';
import { nodeTransport } from 'forbear/node';
import { answer, pageFor, serve } from '../cli/support.mjs';
import { counts } from './support.mjs';

const GIB = 2 ** 30;
/** 2 GiB of zeros. */
const BOMB = Buffer.concat(Array(256).fill(gzipSync(Buffer.alloc(8 << 20))));

for (const [name, transport] of [
  ['fetch', undefined],
  ['nodeTransport', nodeTransport()],
]) {
  test(`on ${name}, a bomb of no stated length is stopped at 1 GiB, and fails alone`, async (t) => {
    const host = await serve(t, ({ path }, response) =>
      path === '/bomb'
        ? answer(response, 200, BOMB, { 'content-encoding': 'gzip' })
        : answer(response, 200, pageFor(path)),
    );
    const failures = [];
    let bytes = 0;
    async function onPage({ body }) {
      for await (const chunk of body) bytes += chunk.length;
    }
    const options = { transport, concurrency: 1, onPage, onFailure: (failure) => failures.push(failure) };
    assert.deepEqual(await crawl([`${host.url}/bomb`, `${host.url}/page`], options), counts(2, 1, 1));
    assert.deepEqual([failures[0].reason, failures[0].retryable, host.requests.length], ['body_too_large', false, 2]);
    assert.match(failures[0].error, /compression bomb.*guard\.maxBodyBytes/);
    assert.ok(bytes > 0.99 * GIB && bytes < 1.01 * GIB, `${bytes} bytes`);
  });
}
