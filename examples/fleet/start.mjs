// Starts a Redis unless REDIS_URL names one, three workers, and the producer: on your URLs, or on the practice server.
import { fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { startPracticeServer } from 'forbear/testing';

const children = [];
process.once('exit', () => {
  for (const child of children) child.kill('SIGKILL');
});
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));

async function startRedis() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const redis = spawn('redis-server', ['--port', `${port}`, '--bind', '127.0.0.1', '--save', '']);
  children.push(redis);
  await new Promise((resolve) => {
    redis.stdout.on('data', (text) => text.includes('Ready to accept') && resolve());
    redis.once('close', () => {
      console.error('redis-server could not be started. Install Redis or Valkey, or set REDIS_URL.');
      process.exit(1);
    });
    redis.on('error', () => {});
  });
  return `redis://127.0.0.1:${port}`;
}

async function practiceUrls() {
  const { healthy, rateLimited, flaky, outage, missing } = (await startPracticeServer()).urls;
  const pages = (base, length) => Array.from({ length }, (_, page) => new URL(`/page/${page}`, base).href);
  return [...pages(rateLimited, 3), ...pages(outage, 20), ...pages(flaky, 2), ...pages(healthy, 30), missing];
}

const env = { ...process.env, REDIS_URL: process.env.REDIS_URL ?? (await startRedis()) };
const urls = process.argv.length > 2 ? process.argv.slice(2) : await practiceUrls();
const run = (file, args = []) => fork(new URL(file, import.meta.url), args, { env });
const producer = run('producer.mjs', urls);
children.push(producer, run('worker.mjs'), run('worker.mjs'), run('worker.mjs'));
const [code] = await once(producer, 'exit');
process.exit(code ?? 1);
