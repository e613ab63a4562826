// 300 pages through a real nginx that limits the rate, with its upstream stopped for five seconds midway.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { createFetch } from 'forbear';
import { nodeTransport } from 'forbear/node';
import { nginx, startNginx } from '../support/nginx.mjs';

const PATHS = Array.from({ length: 300 }, (_, i) => `/page/${i}`);

const pageAt = (path) => `<title>${path}</title>${`<p>All about ${path}.</p>`.repeat(500)}`;
const listen = async (server, port = 0) =>
  once(server.listen(port, '127.0.0.1'), 'listening').then(() => server.address().port);
const close = (server) => new Promise((resolve) => server.close(resolve).closeAllConnections());

const configuration = (upstream) => (port) =>
  `
  log_format timed '$msec $request_time $status $http_x_refusals_heard $request_uri';
  access_log access.log timed;
  limit_req_zone $server_port zone=all:1m rate=20r/s;
  limit_req_status 429;
  server {
    listen 127.0.0.1:${port};
    error_page 429 @refused;
    location @refused { add_header Retry-After 1 always; return 429; }
    location / { limit_req zone=all burst=3 nodelay; proxy_pass http://127.0.0.1:${upstream}; }
  }`;

function readLog(folder) {
  const lines = readFileSync(join(folder, 'access.log'), 'utf8').trim().split('\n');
  return lines.map((line) => {
    const [end, took, status, heard, path] = line.split(' ');
    return { start: Math.round((end - took) * 1000), end: Math.round(end * 1000), status, heard: Number(heard), path };
  });
}

async function scrape(t, send) {
  let served = 0;
  const upstream = createServer(async ({ url }, response) => {
    if (++served !== 150) return response.end(pageAt(url));
    await close(upstream);
    await sleep(5000);
    await listen(upstream, upstreamPort);
  });
  const upstreamPort = await listen(upstream);
  t.after(() => close(upstream));
  const { origin, folder, stop } = await startNginx(configuration(upstreamPort));
  t.after(stop);

  // Requests that were already on their way may land in a pause. So each says how many refusals had come back.
  const heard = [];
  const transport = (url, init) => send(url, { ...init, headers: { 'x-refusals-heard': heard.length } });
  const fetch = createFetch({
    transport: Object.assign(transport, { capabilities: send.capabilities }),
    onEvent: ({ status, url }) => status === 429 && heard.push(new URL(url).pathname),
  });
  const pages = await Promise.all(PATHS.map(async (path) => (await fetch(origin + path)).text()));
  assert.deepEqual(
    PATHS.filter((path, i) => pages[i] !== pageAt(path)),
    [],
  );

  await stop();
  const log = readLog(folder);
  const [refusals, failures] = ['429', '502'].map((status) => log.filter((line) => line.status === status));
  t.diagnostic(`${log.length} requests: ${refusals.length} refused, ${failures.length} in the outage`);
  assert.ok(refusals.length > 0 && refusals.length === heard.length);
  assert.ok(failures.length > 0 && failures.length <= 30, 'the breaker spares a host that is down');
  for (const [index, path] of heard.entries()) {
    const [{ start }] = refusals.splice(
      refusals.findIndex((line) => line.path === path),
      1,
    );
    const early = log.filter((line) => line.heard > index && line.start < start + 1000);
    assert.deepEqual(early, [], `sent within a second of the refusal at ${start}`);
  }
}

describe('300 pages arrive whole, and the pauses are kept', { skip: nginx.skip, concurrency: true }, () => {
  test('fetch', { timeout: 180_000 }, (t) => scrape(t, fetch));
  test('nodeTransport', { timeout: 180_000 }, (t) => scrape(t, nodeTransport()));
});
