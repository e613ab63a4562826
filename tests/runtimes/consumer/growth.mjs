// A server that makes an engine for each request and frees none. Prints the memory outside the heap, in MB, as it goes.
import process from 'node:process';

// As in Cloudflare Workers with an early compatibility date. It also shows that nothing rests on finalisers.
delete globalThis.FinalizationRegistry;
const { Engine } = await import('forbear');

const use = (engine, url) =>
  engine.report(engine.admit({ url }, 1).permit, { status: 429, headers: { 'retry-after': '9' } }, 1);

const first = new Engine();
use(first, 'https://first.example/');
const sizes = [];
for (let request = 1; request <= 30_000; request++) {
  use(new Engine(), 'https://a.example/');
  if (request % 100 === 0) await new Promise((resolve) => setImmediate(resolve));
  if (request % 5000 > 0) continue;
  globalThis.gc();
  globalThis.gc();
  sizes.push(process.memoryUsage().external / 2 ** 20);
}
const later = first.admit({ url: 'https://second.example/' }, 1);
console.log(JSON.stringify({ sizes, firstWaitMs: first.host('first.example', 1).waitMs, later }));
