// One client of pages.mjs. Told a number of pages, it fetches them and answers with its CPU time for each.
import { createFetch } from '../../dist/esm/index.js';
import { cpu } from './measure.mjs';

const AT_ONCE = 8;
const CLIENTS = {
  fetch: () => fetch,
  ky: async () => (await import('ky')).default,
  onFetch: () => createFetch(),
  onNode: async () => createFetch({ transport: (await import('../../dist/esm/node/index.js')).nodeTransport() }),
};

const [name, url, length] = process.argv.slice(2);
const get = await CLIENTS[name]();

async function lane(pages) {
  for (let i = 0; i < pages; i++) {
    if ((await (await get(url)).text()).length !== Number(length)) throw new Error('not the page');
  }
}

process.on('message', async (pages) => {
  const start = cpu();
  await Promise.all(Array.from({ length: AT_ONCE }, () => lane(pages / AT_ONCE)));
  process.send((cpu() - start) / pages);
});
process.send('ready');
