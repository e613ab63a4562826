// A host on loopback that follows a script for each path, and notes what it was asked.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';

export const LONG_TEXT = Array.from({ length: 4000 }, (_, index) => index).join(' ');

/** A step: answers at once. */
export const reply =
  (status, body = '', headers = {}) =>
  (response) =>
    response.writeHead(status, { 'content-length': Buffer.byteLength(body), ...headers }).end(body);

export const silence = () => {};

export const hangUp = (response) => response.socket.destroy();

export const stalledBody = (response) => response.writeHead(200, { 'content-length': 10 }).write('AAAAA');

export const cutBody = (headers) => (response) =>
  response.writeHead(200, headers).write('AAAAA', () => setTimeout(() => response.socket?.end(), 50));

export function cutGzip(response) {
  const whole = gzipSync(LONG_TEXT);
  reply(200, whole.subarray(0, whole.length >> 1), { 'content-encoding': 'gzip' })(response);
}

export const endlessBody = (status) => (response) => {
  response.writeHead(status);
  const timer = setInterval(() => response.write('more '.repeat(400)), 50);
  response.once('close', () => clearInterval(timer));
};

/** Says whether the client has closed the connection of the first request. */
export async function tellIfClosed(response, [first]) {
  reply(200, await Promise.race([first.closed.then(() => 'closed'), sleep(4000, 'open', { ref: false })]))(response);
}

/**
 * `scripts` maps a path to its steps, of which the last repeats. Each step is also given the origin `other`.
 * Pages may read every header unless `hidesHeaders` is set.
 */
export async function startSite(scripts, { hidesHeaders = false, other } = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { method, url: path, headers } = request;
    response.setHeader('access-control-allow-origin', '*');
    response.setHeader('access-control-allow-headers', 'authorization, x-api-key');
    response.setHeader('access-control-allow-methods', '*');
    response.setHeader('cache-control', 'no-store');
    response.setHeader('content-type', 'text/html; charset=utf-8');
    if (!hidesHeaders) response.setHeader('access-control-expose-headers', '*');
    if (method === 'OPTIONS') return reply(200)(response);
    const steps = scripts[path] ?? [reply(404)];
    const tries = requests.filter((each) => each.path === path).length;
    const closed = new Promise((resolve) => response.once('close', resolve));
    const seen = { method, path, headers, body: '', at: Date.now(), closed };
    requests.push(seen);
    request.on('data', (chunk) => {
      seen.body += chunk;
    });
    request.on('end', () => steps[Math.min(tries, steps.length - 1)](response, requests, other));
  });
  server.keepAliveTimeout = 60_000;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  return { origin: `http://127.0.0.1:${server.address().port}`, requests, close };
}
