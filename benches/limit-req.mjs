// crawl with its defaults against nginx's limit_req, which refuses with a bare 503: node benches/limit-req.mjs
import { crawl } from '../dist/esm/index.js';
import { startNginx } from './nginx.mjs';

const PAGES = 500;
const LIMITS = [
  { perSecond: 20, burst: 0 },
  { perSecond: 35, burst: 10 },
  { perSecond: 50, burst: 0 },
  { perSecond: 60, burst: 60 },
  { perSecond: 100, burst: 5 },
];

console.log('| Rate, burst | Pages | Refused | Time ÷ ideal |\n|---|---|---|---|');
for (const { perSecond, burst } of LIMITS) {
  const nginx = await startNginx({ perSecond, burst });
  let [pages, refused] = [0, 0];
  const start = performance.now();
  await crawl(
    Array.from({ length: PAGES }, (_, i) => nginx.url + i),
    {
      onEvent: ({ status }) => {
        if (status === 503) refused += 1;
      },
      onPage: async (response) => {
        if ((await response.text()).length === nginx.pageLength) pages += 1;
      },
    },
  );
  const ratio = (performance.now() - start) / 1000 / ((PAGES - 1 - burst) / perSecond);
  await nginx.stop();
  console.log(`| ${perSecond}, ${burst} | ${pages} | ${((100 * refused) / PAGES).toFixed(1)}% | ${ratio.toFixed(2)} |`);
}
