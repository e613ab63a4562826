// A Redis server, a web server and workers of the tests' own, all on loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { program } from '../js/support/needs.mjs';

// This folder is a package of its own, so it cannot import forbear by name.
export * from '../../dist/esm/index.js';
export * from '../../dist/esm/redis/index.js';
export { sleep };

const server = program('redis-server', 'apt install redis-server');
export const { skip } = server;

export const range = (count) => Array.from({ length: count }, (_, index) => index);

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await new Promise((resolve) => probe.close(resolve));
  return port;
}

/** A server with its own folder. `stop` and `start` restart it there; `close` removes it and its clients. */
export async function startRedis({ persistent = false, cluster = false } = {}, tries = 3) {
  const dir = mkdtempSync(join(tmpdir(), 'forbear-redis-'));
  const port = await freePort();
  const args = ['--port', port, '--bind', '127.0.0.1', '--dir', dir, '--save', ''];
  if (persistent) args.push('--appendonly', 'yes');
  if (cluster) args.push('--cluster-enabled', 'yes', '--cluster-port', await freePort());
  if (cluster) args.push('--cluster-announce-ip', '127.0.0.1');
  const clients = [];
  let child;
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  const redis = {
    port,
    url: `redis://127.0.0.1:${port}`,
    client(options) {
      const client = new Redis({ port, host: '127.0.0.1', retryStrategy: () => 50, ...options }).on('error', () => {});
      clients.push(client);
      return client;
    },
    start: () =>
      new Promise((resolve, reject) => {
        let log = '';
        child = spawn(server.path, args.map(String), { stdio: ['ignore', 'pipe', 'inherit'] });
        child.once('exit', () => reject(new Error(`redis-server stopped:\n${log}`)));
        child.stdout.on('data', (text) => {
          log += text;
          if (log.includes('Ready to accept connections')) resolve();
        });
      }),
    signal: (name) => child.kill(name),
    async stop() {
      if (kill()) await once(child, 'exit');
    },
    async close() {
      for (const client of clients) client.disconnect();
      await redis.stop();
      process.off('exit', kill);
      rmSync(dir, { recursive: true, force: true });
    },
  };
  try {
    await redis.start();
  } catch (error) {
    await redis.close();
    // Another test may have taken a port between its choice and its use.
    if (tries > 1) return startRedis({ persistent, cluster }, tries - 1);
    throw error;
  }
  return redis;
}

/** A site that logs its requests. `answer` gives `{ status, headers, ms }`, where `ms` may be `Infinity`. */
export async function startSite(answer = () => ({})) {
  const site = { requests: [], inFlight: 0, mostInFlight: 0 };
  const http = createServer(async (request, response) => {
    const { url: path, method, headers } = request;
    const entry = { path, method, headers, at: performance.now(), alongside: site.inFlight };
    site.requests.push(entry);
    site.mostInFlight = Math.max(site.mostInFlight, ++site.inFlight);
    const { status = 200, headers: given, ms = 0 } = answer(entry) ?? {};
    entry.status = status;
    if (ms === Number.POSITIVE_INFINITY) await once(response, 'close');
    else if (ms > 0) await sleep(ms);
    site.inFlight -= 1;
    response.writeHead(status, { 'content-type': 'text/plain', ...given }).end(`page ${path}`);
  }).listen(0, '127.0.0.1');
  await once(http, 'listening');
  site.host = `127.0.0.1:${http.address().port}`;
  site.url = `http://${site.host}`;
  site.close = () => {
    http.close();
    http.closeAllConnections();
  };
  return site;
}

/** A token bucket. Each call says whether a request is let through. */
export function bucket(perSecond, burst) {
  let [tokens, last] = [burst, performance.now()];
  return () => {
    const now = performance.now();
    [tokens, last] = [Math.min(burst, tokens + ((now - last) * perSecond) / 1000), now];
    if (tokens < 1) return false;
    tokens -= 1;
    return true;
  };
}
