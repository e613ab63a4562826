// One client of pages.mjs. It reads each URL of a list as text, and prints how many it has read.
import { readFileSync } from 'node:fs';

const AT_ONCE = 8;
const [name, list] = process.argv.slice(2);
const urls = readFileSync(list, 'utf8').split('\n');
let count = 0;

async function read(response) {
  if (response.ok && (await response.text()) !== '') count++;
}

function inLanes(get) {
  const left = urls.values();
  const lane = async () => {
    for (const url of left) await read(await get(url));
  };
  return Promise.all(Array.from({ length: AT_ONCE }, lane));
}

const forbear = () => import('../../dist/esm/index.js');
const transport = async () => (await import('../../dist/esm/node/index.js')).nodeTransport();
const CLIENTS = {
  fetch: () => inLanes(fetch),
  ky: async () => inLanes((await import('ky')).default),
  onFetch: async () => inLanes((await forbear()).createFetch()),
  onNode: async () => inLanes((await forbear()).createFetch({ transport: await transport() })),
  crawl: async () =>
    (await forbear()).crawl(urls, { transport: await transport(), concurrency: AT_ONCE, onPage: read }),
};

await CLIENTS[name]();
console.log(count);
