// Draws docs/learning.svg from a night's crawl in virtual time, on the defaults: node benches/learning-plot.mjs
import { writeFileSync } from 'node:fs';
import { crawl } from '../dist/esm/index.js';
import { simulatedHosts, virtualClock } from '../dist/esm/testing/index.js';

const [MINUTE, HOUR] = [60_000, 3_600_000];
const HOURS = 10;
const TOP = 30;
const BAN_MS = 15 * MINUTE;
/** From this hour on, the host allows this many requests a minute. One more earns a ban. */
const LIMITS = [
  [0, 20],
  [7, 12],
];
const OUTAGE = { afterMs: 4.5 * HOUR, forMs: 40 * MINUTE, with: 503 };

const clock = virtualClock();
const start = clock.now();
const [first, ...changes] = LIMITS.map(([hour, requests]) => ({
  afterMs: hour * HOUR,
  limit: { requests, windowMs: MINUTE, penaltyMs: BAN_MS },
}));
const host = { latencyMs: 200, limit: first.limit, changes, outages: [OUTAGE] };
const transport = simulatedHosts({ '*': host }, { clock, seed: 1 });
const [served, refusals] = [Array(HOURS * 30).fill(0), []];
const stop = new AbortController();
clock.setTimer(HOURS * HOUR - 1, () => stop.abort());
const onEvent = ({ type, at, status }) => {
  if (type !== 'attempt') return;
  if (status === 200) served[Math.floor((at - start) / (2 * MINUTE))] += 1;
  else refusals.push((at - start) / HOUR);
};
const urls = Array.from({ length: 20_000 }, (_, i) => `https://shop.example/${i}`);
const { done } = await clock.run(crawl(urls, { clock, transport, seed: 1, signal: stop.signal, onEvent, onPage() {} }));

const x = (hours) => (50 + (hours / HOURS) * 690).toFixed(1);
const y = (rate) => (270 - (Math.min(rate, TOP) / TOP) * 220).toFixed(1);
const steps = ([head, ...rest]) =>
  `M${x(head[0])} ${y(head[1])}${rest.map(([at, rate]) => `H${x(at)}V${y(rate)}`).join('')}H${x(HOURS)}`;
const text = (left, top, words, more = '') => `<text x="${left}" y="${top}" ${more}>${words}</text>`;
const [from, to] = [OUTAGE.afterMs, OUTAGE.afterMs + OUTAGE.forMs].map((ms) => Number(x(ms / HOUR)));
const parts = [
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 310" font-family="sans-serif" font-size="13" fill="#333">',
  '<title>Pages a minute over a night, against the true limit</title><rect width="760" height="310" fill="#fff"/>',
  `<path d="M${from} 50H${to}V270H${from}z" fill="#f1f1f1"/>${text((from + to) / 2, 68, 'outage', 'text-anchor="middle"')}`,
  ...[0, 10, 20, 30].map(
    (rate) =>
      `<path d="M50 ${y(rate)}H740" stroke="#e4e4e4"/>${text(42, Number(y(rate)) + 4, rate, 'text-anchor="end"')}`,
  ),
  ...[0, 2, 4, 6, 8, 10].map((at) => text(x(at), 298, `${at} h`, 'text-anchor="middle"')),
  `<path d="${steps(LIMITS)}" fill="none" stroke="#555" stroke-width="1.5" stroke-dasharray="6 4"/>`,
  `<path d="${steps(served.map((pages, slot) => [slot / 30, pages / 2]))}" fill="none" stroke="#1f66c1" stroke-width="2"/>`,
  `<path d="${refusals.map((at) => `M${x(at)} 273v9`).join('')}" stroke="#c4411f"/>`,
  text(20, 26, 'Requests a minute', 'font-weight="bold"'),
  `<path d="M330 22h26" stroke="#555" stroke-width="1.5" stroke-dasharray="6 4"/>${text(362, 26, 'true limit')}`,
  `<path d="M450 22h26" stroke="#1f66c1" stroke-width="2"/>${text(482, 26, `${done} served`)}`,
  `<path d="M610 27v-10" stroke="#c4411f"/>${text(618, 26, `${refusals.length} refused`)}`,
  '</svg>\n',
];
writeFileSync(new URL('../docs/learning.svg', import.meta.url), parts.join('\n'));
