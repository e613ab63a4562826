// Worker processes against one rate-limited host, and against many healthy ones, with and without a shared Redis.
// Usage: node benches/fleet.mjs [--sizes 1,4,16] [--rate 40] [--burst 10] [--pages 800] [--retry-after] [--only limited|healthy]
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { needPackages } from '../scripts/setup.mjs';

needPackages('tests/redis');
const { bucket, range, startRedis, startSite } = await import('../tests/redis/rig.mjs');

const text = (value) => ({ type: 'string', default: value });
const { values: flags } = parseArgs({
  options: {
    sizes: text('1,4,16'),
    rate: text('40'),
    burst: text('10'),
    pages: text('800'),
    latency: text('20'),
    rounds: text('2'),
    only: text(''),
    'retry-after': { type: 'boolean' },
    'shared-only': { type: 'boolean' },
  },
});
const [rate, burst, pages, latency] = [flags.rate, flags.burst, flags.pages, flags.latency].map(Number);
const WORKER = fileURLToPath(new URL('../tests/redis/crawl-worker.mjs', import.meta.url));
const HEALTHY = { hosts: 100, pages: 4000, workers: 4 };

const redis = await startRedis();
const admin = redis.client();
const warmUp = await startSite();

/** What clients sent to Redis, and the time that it spent on it, which includes the calls inside the script. */
async function redisWork() {
  const rows = [...(await admin.info('commandstats')).matchAll(/cmdstat_eval\w*:calls=(\d+),usec=(\d+)/g)];
  const sum = (column) => rows.reduce((total, row) => total + Number(row[column]), 0);
  return { commands: sum(1), microseconds: sum(2) };
}

/** Deals the URLs out to fresh processes. The time runs from when all are ready until the last is done. */
async function run(size, urls, shared) {
  await admin.flushall();
  await admin.config('RESETSTAT');
  const workers = range(size).map(() => fork(WORKER, [shared ? redis.url : '', warmUp.url]));
  await Promise.all(workers.map((worker) => once(worker, 'message')));
  const began = performance.now();
  const results = workers.map(async (worker, index) => {
    worker.send({ urls: urls.filter((_, number) => number % size === index) });
    return (await once(worker, 'message'))[0];
  });
  const exits = workers.map((worker) => once(worker, 'exit'));
  const done = (await Promise.all(results)).reduce((sum, summary) => sum + summary.done, 0);
  const seconds = (performance.now() - began) / 1000;
  await Promise.all(exits);
  console.error(`  ${size} ${shared ? 'shared' : 'unshared'}: ${done} pages in ${seconds.toFixed(1)} s`);
  return { done, seconds, ...(await redisWork()) };
}

const round = (number, places = 2) => Number(number.toFixed(places));
const cost = ({ commands, microseconds }, requests) => ({
  'commands/request': round(commands / requests),
  'µs/command': commands && round(microseconds / commands, 0),
});

async function limited() {
  const ideal = (pages - burst) / rate;
  console.log(`One host: ${rate} a second, burst ${burst}, ${latency} ms. ${pages} pages take ${ideal} s at best.`);
  const rows = [];
  for (const workers of flags.sizes.split(',').map(Number)) {
    for (const shared of flags['shared-only'] ? [true] : [true, false]) {
      const admits = bucket(rate, burst);
      const headers = flags['retry-after'] ? { 'retry-after': '1' } : {};
      const site = await startSite(() => (admits() ? { ms: latency } : { status: 429, headers }));
      const urls = range(pages).map((page) => `${site.url}/${page}`);
      const result = await run(workers, urls, shared);
      site.close();
      const refused = site.requests.filter(({ status }) => status === 429).length;
      rows.push({
        workers,
        shared,
        pages: result.done,
        'refused %': round((100 * refused) / pages, 1),
        '× ideal': round(result.seconds / ideal),
        'most at once': site.mostInFlight,
        ...cost(result, site.requests.length),
      });
    }
  }
  console.table(rows);
}

async function healthy() {
  const { hosts, pages, workers } = HEALTHY;
  console.log(
    `${hosts} healthy hosts, ${latency} ms. ${workers} workers, which all visit every host, get ${pages} pages.`,
  );
  const sites = await Promise.all(range(hosts).map(() => startSite(() => ({ ms: latency }))));
  const urls = range(pages).map((page) => `${sites[Math.floor(page / workers) % hosts].url}/${page}`);
  const rows = [];
  for (const _ of range(Number(flags.rounds))) {
    const [alone, shared] = [await run(workers, urls, false), await run(workers, urls, true)];
    const speed = ({ done, seconds }) => done / seconds;
    rows.push({
      pages: shared.done,
      'unshared/s': round(speed(alone), 0),
      'shared/s': round(speed(shared), 0),
      ratio: round(speed(shared) / speed(alone)),
      ...cost(shared, pages),
    });
  }
  for (const site of sites) site.close();
  console.table(rows);
}

try {
  if (flags.only !== 'healthy') await limited();
  if (flags.only !== 'limited') await healthy();
} finally {
  warmUp.close();
  await redis.close();
}
