import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { before, describe, test } from 'node:test';
import { startPracticeServer } from 'forbear/testing';
import { reqwestPrograms } from '../../scripts/reqwest.mjs';

let binary;

/** Starts the scraper. `done` has each URL's line, and the last line of the log. */
function scrape(urls) {
  let child;
  const done = new Promise((resolve) => {
    child = execFile(binary, urls, { env: {} }, (error, stdout, stderr) => {
      const lines = stdout.trim().split('\n');
      const lineOf = (url) => lines.find((line) => line.split(' ')[1] === url)?.replace(` ${url}`, '');
      resolve({ code: error?.code ?? 0, results: urls.map(lineOf), stderr, totals: stderr.trim().split('\n').at(-1) });
    });
  });
  return { child, done };
}

async function listen(t, answer) {
  const server = createServer(answer).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close().closeAllConnections());
  return { server, origin: `http://127.0.0.1:${server.address().port}` };
}

describe('examples/rust-scraper', { concurrency: true }, () => {
  before(() => {
    binary = reqwestPrograms()['rust-scraper'];
  });

  test('it gets every page that the practice server has, and keeps no block page', async (t) => {
    const { urls, close } = await startPracticeServer();
    t.after(close);
    const { healthy, rateLimited, flaky, slow, cut, outage, missing, blocked } = urls;
    const [sound, outlasted] = await Promise.all([
      scrape([healthy, rateLimited, flaky, slow, cut, missing, blocked, 'no-url']).done,
      scrape([outage]).done,
    ]);
    const whole = `ok 200 ${(await (await fetch(healthy)).arrayBuffer()).byteLength} bytes`;
    assert.deepEqual(sound.results, [
      ...Array(5).fill(whole),
      'failed not_found',
      'failed blocked',
      'failed invalid_url',
    ]);
    // One request for each of seven URLs; two more for the flaky one, and one more for each of the three faults.
    assert.equal(sound.totals, '12 requests, 5 retries, 0 left');
    assert.equal(sound.code, 1);
    assert.deepEqual([outlasted.results, outlasted.code], [[whole], 0]);
  });

  test('a redirect is followed under its own host, whose pause it waits out', async (t) => {
    const times = [];
    const target = await listen(t, (_, response) => {
      if (times.push(Date.now()) === 1) response.writeHead(429, { 'retry-after': '3' });
      response.end('page');
    });
    const { origin } = await listen(t, (_, response) => {
      setTimeout(() => response.writeHead(302, { location: `${target.origin}/2` }).end(), 1500);
    });
    const { results } = await scrape([`${target.origin}/1`, `${origin}/`]).done;
    assert.deepEqual(results, Array(2).fill('ok 200 4 bytes'));
    assert.equal(times.length, 3);
    assert.ok(times[1] - times[0] >= 3000);
  });

  test('a body that stalls or trickles is fetched again', async (t) => {
    const seen = new Set();
    const { origin } = await listen(t, ({ url }, response) => {
      if (seen.has(url)) return response.end('page');
      seen.add(url);
      response.write('p');
      const timer = url === '/trickle' ? setInterval(() => response.write('.'), 1000) : undefined;
      response.on('close', () => clearInterval(timer));
    });
    const { results, totals } = await scrape([`${origin}/stall`, `${origin}/trickle`]).done;
    assert.deepEqual(results, Array(2).fill('ok 200 4 bytes'));
    assert.equal(totals, '4 requests, 2 retries, 0 left');
  });

  test('Ctrl-C stops it, and it says how many were left', { skip: process.platform === 'win32' }, async (t) => {
    const { server, origin } = await listen(t, () => {});
    const { child, done } = scrape(Array.from({ length: 12 }, (_, i) => `${origin}/${i}`));
    await once(server, 'request');
    child.kill('SIGINT');
    const { results, totals } = await done;
    assert.deepEqual(results, Array(12).fill(undefined));
    assert.match(totals, /^[1-8] requests, 0 retries, 12 left$/);
  });
});
