// A name has two addresses, and one is stuck in one of four silent ways. Who gets the file, and how soon?
// Every client has the same timers and two tries, and starts each download knowing nothing.
//
//   npm ci --prefix benches && node benches/stuck-server.mjs [downloads per case]     (Linux, Node 22 or later)
import { setTimeout as sleep } from 'node:timers/promises';
import got from 'got';
import { createFetch } from '../dist/esm/index.js';
import { nodeTransport } from '../dist/esm/node/index.js';
import { Agent } from '../node_modules/undici/index.js';
import { A, B, certificates, resolving, STUCK, web } from '../tests/js/node-transport/rig.mjs';

const DOWNLOADS = Number(process.argv[2] ?? 100);
const [CONNECT_MS, SILENCE_MS] = [3000, 5000];
/** Clients and servers share this process, which must never be short of CPU. */
const SPACING_MS = 300;
const FILE = 'x'.repeat(20_000);
const { ca } = certificates();

const CLIENTS = {
  async forbear(url, lookup) {
    const transport = nodeTransport({ lookup, tls: { ca } });
    return (await createFetch({ preset: 'userUrl', guard: { allow: [A, B] }, transport })(url)).text();
  },
  async fetch(url, lookup) {
    const connect = { lookup, ca, timeout: CONNECT_MS };
    const dispatcher = new Agent({ connect, headersTimeout: SILENCE_MS, bodyTimeout: SILENCE_MS });
    const once = async () => (await fetch(url, { dispatcher })).text();
    return once()
      .catch(once)
      .finally(() => dispatcher.destroy());
  },
  got: (url, dnsLookup) =>
    got(url, {
      dnsLookup,
      https: { certificateAuthority: ca },
      agent: { https: false },
      timeout: { connect: CONNECT_MS, secureConnect: CONNECT_MS, response: SILENCE_MS, read: SILENCE_MS },
      retry: { limit: 1, backoffLimit: 1, noise: 0 },
    }).text(),
};

/** The name server's order for the nth download. Shuffled, each pair of first and second answers is equally common. */
const ORDERS = {
  'stuck first': () => resolving(A, B),
  shuffled(n) {
    let lookups = 0;
    return (...args) => ((n >> lookups++) & 1 ? resolving(B, A) : resolving(A, B))(...args);
  },
};

async function measure(download, url, order) {
  const results = await Promise.all(
    Array.from({ length: DOWNLOADS }, async (_, n) => {
      await sleep(n * SPACING_MS);
      const start = performance.now();
      const text = await download(url, order(n)).catch(() => undefined);
      return { whole: text === FILE, ms: performance.now() - start };
    }),
  );
  const times = results.map(({ ms }) => ms).sort((a, b) => a - b);
  const share = Math.round((100 * results.filter(({ whole }) => whole).length) / DOWNLOADS);
  return `${share}%, ${(times[Math.ceil(DOWNLOADS * 0.99) - 1] / 1000).toFixed(2)} s`;
}

const cleanups = [];
const scope = { after: (cleanup) => cleanups.push(cleanup) };
const urls = {};
for (const [phase, start] of Object.entries(STUCK)) {
  const { port } = await start(scope, { host: A });
  urls[phase] = (await web(scope, (_, response) => response.end(FILE), { host: B, port, secure: true })).url;
}

// Each client's first downloads compile its code.
for (const download of Object.values(CLIENTS)) {
  for (let n = 0; n < 10; n++) await download(urls.tls, resolving(B));
}

console.log(`Files got, and the 99th percentile of the time to a file or an error (${DOWNLOADS} downloads a cell)\n`);
console.log(`| DNS order | Client | ${Object.keys(urls).join(' | ')} |\n|${'---|'.repeat(6)}`);
for (const [orderName, order] of Object.entries(ORDERS)) {
  for (const [name, download] of Object.entries(CLIENTS)) {
    const cells = await Promise.all(Object.values(urls).map((url) => measure(download, url, order)));
    console.log(`| ${orderName} | ${name} | ${cells.join(' | ')} |`);
  }
}
await Promise.all(cleanups.map((cleanup) => cleanup()));
