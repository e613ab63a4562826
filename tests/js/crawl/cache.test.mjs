import assert from 'node:assert/strict';
import { test } from 'node:test';
import { crawl } from 'forbear';
import { scriptedTransport, virtualClock } from 'forbear/testing';

test("a transport's cache answers no canary, so no quiet block is kept", async () => {
  const clock = virtualClock({ now: 0 });
  const [good, quiet] = [scriptedTransport([200]), scriptedTransport(['quiet_block'])];
  const cache = new Map();
  const modes = [];
  async function transport(url, init) {
    modes.push(init.cache);
    if (cache.has(url) && init.cache !== 'no-store') return new Response(cache.get(url), { headers });
    const isBlocking = modes.length > 5 && clock.now() < 60_000;
    const body = await (await (isBlocking ? quiet : good)(url)).text();
    if (init.cache !== 'no-store') cache.set(url, body);
    return new Response(body, { headers });
  }
  const headers = { 'content-type': 'text/html' };
  const urls = Array.from({ length: 40 }, (_, page) => `https://a.example/${page}`);
  const real = [];
  const onPage = async (response, { url }) => void real.push((await response.text()).includes(url));
  await clock.run(crawl(urls, { clock, transport, concurrency: 1, seed: 1, onPage, onEvent() {} }));
  assert.deepEqual(real, Array(40).fill(true));
  assert.deepEqual(modes.slice(0, 7), [...Array(6).fill(undefined), 'no-store']);
});
