// CPU per 20 KB page: createFetch on nodeTransport, beside bare fetch. Each client has a process of its own, so that
// its garbage is its own cost, and they take turns, so that a busy machine slows both alike.
//
//   node benches/transport-cpu.mjs
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createFetch } from '../dist/esm/index.js';
import { nodeTransport } from '../dist/esm/node/index.js';

const [WARM_UP, ROUNDS, PAGES, AT_ONCE] = [3000, 20, 200, 8];
const [name, url] = process.argv.slice(2);

function beClient(get) {
  process.on('message', async (pages) => {
    const before = process.cpuUsage();
    const lane = async () => {
      for (let n = 0; n < pages / AT_ONCE; n++) await (await get(url)).text();
    };
    await Promise.all(Array.from({ length: AT_ONCE }, lane));
    const { user, system } = process.cpuUsage(before);
    process.send((user + system) / pages);
  });
}

async function compare() {
  const items = Array.from({ length: 400 }, (_, n) => `<p class="item">Item ${n} ships in ${n % 7} days</p>`);
  const page = Buffer.from(`<!doctype html><title>Items</title>${items.join('\n')}`.padEnd(20_000));
  const server = createServer((_, response) => response.setHeader('content-type', 'text/html').end(page));
  server.keepAliveTimeout = 60_000;
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const address = `http://127.0.0.1:${server.address().port}/`;
  const clients = ['fetch', 'forbear'].map((each) => ({ child: fork(process.argv[1], [each, address]), micros: 0 }));
  for (let round = 0; round <= ROUNDS; round++) {
    for (const client of clients) {
      client.child.send(round === 0 ? WARM_UP : PAGES);
      const [micros] = await once(client.child, 'message');
      if (round > 0) client.micros += micros / ROUNDS;
    }
  }
  for (const { child } of clients) child.kill();
  server.close();
  const [bare, ours] = clients.map(({ micros }) => Math.round(micros));
  console.log(
    `Node ${process.version}: fetch ${bare} µs, forbear ${ours} µs a page; ratio ${(ours / bare).toFixed(2)}`,
  );
}

if (name) beClient(name === 'fetch' ? fetch : createFetch({ transport: nodeTransport() }));
else await compare();
