// Draws docs/learning.svg from a crawl in virtual time: node benches/learning-plot.mjs
import { writeFileSync } from 'node:fs';
import { crawl } from '../dist/esm/index.js';
import { simulatedHosts, virtualClock } from '../dist/esm/testing/index.js';

const SECONDS = 120;
const TOP = 40;
/** From this second on, the host allows this many requests a second. */
const LIMITS = [
  [0, 12],
  [40, 30],
  [85, 8],
];

const clock = virtualClock();
const start = clock.now();
const [first, ...changes] = LIMITS.map(([at, perSecond]) => ({ afterMs: at * 1000, limit: { perSecond, burst: 6 } }));
const transport = simulatedHosts({ '*': { latencyMs: 100, limit: first.limit, changes } }, { clock, seed: 1 });
const [rates, refusals] = [[], []];
const stop = new AbortController();
clock.setTimer(SECONDS * 1000, () => stop.abort());
const onEvent = ({ type, at, perSecond, status }) => {
  if (type === 'pace_changed') rates.push([(at - start) / 1000, Math.min(perSecond ?? TOP, TOP)]);
  if (status === 429) refusals.push((at - start) / 1000);
};
const urls = Array.from({ length: 5000 }, (_, i) => `https://shop.example/${i}`);
const { done } = await clock.run(crawl(urls, { clock, transport, seed: 1, signal: stop.signal, onEvent, onPage() {} }));

const x = (seconds) => (50 + (seconds / SECONDS) * 690).toFixed(1);
const y = (rate) => (270 - (rate / TOP) * 220).toFixed(1);
const steps = ([head, ...rest]) =>
  `M${x(head[0])} ${y(head[1])}${rest.map(([at, rate]) => `H${x(at)}V${y(rate)}`).join('')}H${x(SECONDS)}`;
const text = (left, top, words, more = '') => `<text x="${left}" y="${top}" ${more}>${words}</text>`;
const parts = [
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 310" font-family="sans-serif" font-size="13" fill="#333">',
  '<title>The learned rate against the true limit</title><rect width="760" height="310" fill="#fff"/>',
  ...[0, 10, 20, 30, 40].map(
    (rate) =>
      `<path d="M50 ${y(rate)}H740" stroke="#e4e4e4"/>${text(42, Number(y(rate)) + 4, rate, 'text-anchor="end"')}`,
  ),
  ...[0, 20, 40, 60, 80, 100, 120].map((at) => text(x(at), 292, `${at} s`, 'text-anchor="middle"')),
  `<path d="${steps(LIMITS)}" fill="none" stroke="#555" stroke-width="1.5" stroke-dasharray="6 4"/>`,
  `<path d="${steps(rates)}" fill="none" stroke="#1f66c1" stroke-width="2"/>`,
  `<path d="${refusals.map((at) => `M${x(at)} 270v-9`).join('')}" stroke="#c4411f"/>`,
  text(20, 26, 'Requests a second', 'font-weight="bold"'),
  `<path d="M330 22h26" stroke="#555" stroke-width="1.5" stroke-dasharray="6 4"/>${text(362, 26, 'true limit')}`,
  `<path d="M450 22h26" stroke="#1f66c1" stroke-width="2"/>${text(482, 26, 'learned rate')}`,
  `<path d="M590 27v-10" stroke="#c4411f"/>${text(598, 26, `${refusals.length} refused, ${done} served`)}`,
  '</svg>\n',
];
writeFileSync(new URL('../docs/learning.svg', import.meta.url), parts.join('\n'));
