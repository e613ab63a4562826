// What waiting work costs in memory, with a folder store, and how long a large folder takes to resume. Each row runs in
// a process of its own. Memory is the heap and all that lies outside it, wasm included, after a full collection.
//
//   node benches/memory.mjs [--beside OTHER/dist/esm] [ROW…]     rows: errors uploads links paused resume, and frontier
import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';

const { values, positionals } = parseArgs({
  options: { beside: { type: 'string' }, one: { type: 'string' }, dist: { type: 'string' } },
  allowPositionals: true,
});
const OWN = fileURLToPath(new URL('../dist/esm', import.meta.url));
const load = (path) => import(pathToFileURL(resolve(values.dist ?? OWN, path)));

function used() {
  for (const _ of [1, 2]) globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

function* urls(count, url) {
  for (let index = 0; index < count; index++) yield url(index);
}

const link = (index) => `https://shop.example/catalogue/item/${index}?view=full`;
const later = (body = '') => new Response(body, { status: 429, headers: { 'retry-after': '200' } });

/** How much more is in use once `isReady` holds, in a crawl that is then stopped. */
async function growth(dir, input, options, isReady) {
  const [{ crawl }, { folderStore }] = await Promise.all([load('index.js'), load('node/index.js')]);
  await crawl(['https://warm.example/'], { transport: async () => new Response('') });
  const [stop, before] = [new AbortController(), used()];
  const run = crawl(input, { store: folderStore(dir), signal: stop.signal, onEvent() {}, ...options });
  do await new Promise((resolve) => setTimeout(resolve, 3000));
  while (!isReady());
  const after = used();
  stop.abort();
  await run;
  return after - before;
}

async function queuedLinks(dir, count) {
  let [added, text] = [0, 0];
  const onPage = (_, { add }) => {
    for (; added < count; added++) text += add(link(added)) && link(added).length;
  };
  const transport = async (url) => (url.includes('item') ? later() : new Response('<p>All links</p>'));
  return [await growth(dir, ['https://shop.example/'], { transport, onPage }, () => added === count), text];
}

/** One request to each of `count` hosts, each of which then makes its URL wait. */
function waitingHosts(dir, count, answer) {
  let sent = 0;
  const input = urls(count, (index) => `https://host-${index}.example/`);
  return growth(dir, input, { transport: async () => answer(++sent) }, () => sent >= count);
}

const ROWS = {
  async errors(dir) {
    const page = () =>
      new Response(new Uint8Array(500_000).fill(97), { status: 503, headers: { 'retry-after': '200' } });
    return ['1,000 waiting URLs that each got a 500 KB error page', (await waitingHosts(dir, 1000, page)) / 1e6, 'MB'];
  },
  async uploads(dir) {
    const upload = (index) => ({
      url: link(index),
      method: 'PUT',
      body: Buffer.alloc(250_000, `${index} `).toString(),
    });
    const bytes = await growth(dir, urls(2000, upload), { transport: async () => later() }, () => true);
    return ['2,000 uploads of 250 KB from a generator', bytes / 1e6, 'MB'];
  },
  async links(dir) {
    const [bytes, text] = await queuedLinks(dir, 1_000_000);
    return ['A queued link, beyond its own text', (bytes - text) / 1_000_000, 'bytes'];
  },
  async paused(dir) {
    return ['A paused host with one waiting URL', (await waitingHosts(dir, 50_000, () => later())) / 50_000, 'bytes'];
  },
  async frontier(dir) {
    return ['Ten million queued links', (await queuedLinks(dir, 10_000_000))[0] / 1e6, 'MB'];
  },
  async resume(dir) {
    const [{ crawl }, { folderStore }, { keyOf }] = await Promise.all(
      ['index.js', 'node/index.js', 'crawl/key.js'].map(load),
    );
    await crawl([], { store: folderStore(dir) });
    for (let start = 0; start < 1_000_000; start += 10_000) {
      const jobs = [...urls(10_000, (at) => link(start + at))].map((url) => ({ key: keyOf('GET', url, ''), url }));
      const done = ({ key, url }) => ({
        url,
        status: 200,
        file: `pages/shop-example-item_${key}.html`,
        bytes: 20_000,
        contentType: 'text/html',
        at: 1,
        attempts: 1,
        key,
      });
      const lines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
      appendFileSync(join(dir, 'jobs.jsonl'), lines(jobs));
      if (start < 900_000) appendFileSync(join(dir, 'results.jsonl'), lines(jobs.map(done)));
    }
    const [stop, before] = [new AbortController(), process.cpuUsage()];
    function* input() {
      yield* urls(900_000, link);
      stop.abort();
    }
    await crawl(input(), {
      store: folderStore(dir),
      signal: stop.signal,
      transport: async () => later(),
      onEvent() {},
    });
    const { user, system } = process.cpuUsage(before);
    return ['Resuming a folder of a million URLs, nine tenths done', (user + system) / 1e6, 's of CPU'];
  },
};

if (values.one) {
  const dir = mkdtempSync(join(tmpdir(), 'forbear-bench-'));
  console.log(JSON.stringify(await ROWS[values.one](dir).finally(() => rmSync(dir, { recursive: true }))));
} else {
  for (const row of positionals.length > 0 ? positionals : Object.keys(ROWS).filter((name) => name !== 'frontier')) {
    const [[what, own, unit], other] = [OWN, values.beside].filter(Boolean).map((dist) => {
      const args = ['--expose-gc', fileURLToPath(import.meta.url), '--one', row, '--dist', dist];
      return JSON.parse(execFileSync(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] }));
    });
    const figure = (value) => `${Number(value.toPrecision(3))} ${unit}`;
    console.log(
      `${what}: ${figure(own)}${other ? `, beside ${figure(other[1])} (${(own / other[1]).toFixed(2)}×)` : ''}`,
    );
  }
}
