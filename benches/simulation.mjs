// How fast virtual time passes: a crawl of 10,000 URLs on ten troubled hosts, in Node and in Chromium.
// Run `node benches/simulation.mjs` after `npm run build`. It fails if the two traces differ.
import { createHash } from 'node:crypto';
import { skip } from '../tests/js/support/playground.mjs';
import { longCrawl } from '../tests/js/testing/long-crawl.mjs';
import { longCrawlInChromium } from '../tests/js/testing/long-crawl-in-chromium.mjs';

const options = { count: 10_000, seed: 1 };
const results = { [`Node ${process.versions.node}`]: await longCrawl(options) };
if (skip) console.log(`Not run in Chromium: ${skip}`);
else results.Chromium = await longCrawlInChromium(options);

const row = ({ summary, requests, virtualMs, realMs, trace }) => ({
  pages: summary.done,
  requests,
  'virtual min': Number((virtualMs / 60_000).toFixed(1)),
  'real s': Number((realMs / 1000).toFixed(2)),
  'virtual ÷ real': Math.round(virtualMs / realMs),
  trace: createHash('sha256').update(trace).digest('hex').slice(0, 12),
});
console.table(Object.fromEntries(Object.entries(results).map(([runtime, result]) => [runtime, row(result)])));

if (new Set(Object.values(results).map(({ trace }) => trace)).size > 1) {
  console.error('The traces differ.');
  process.exitCode = 1;
}
