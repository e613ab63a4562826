// crawl with its defaults against nginx's limit_req, which refuses with a bare 503: node benches/limit-req.mjs
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crawl } from '../dist/esm/index.js';
import { fail } from '../scripts/setup.mjs';
import { nginx, startNginx } from '../tests/js/support/nginx.mjs';

const PAGES = 500;
const PAGE = `<!doctype html><title>Shop</title>${'<p>A sturdy thing, made to last.</p>'.repeat(500)}`;
const LIMITS = [
  { perSecond: 20, burst: 0 },
  { perSecond: 35, burst: 10 },
  { perSecond: 50, burst: 0 },
  { perSecond: 60, burst: 60 },
  { perSecond: 100, burst: 5 },
];

const site = (perSecond, burst) => (port) =>
  `access_log off; default_type text/html; limit_req_zone $server_port zone=all:1m rate=${perSecond}r/s;
  server {
    listen 127.0.0.1:${port}; root .;
    location / { limit_req zone=all ${burst > 0 ? `burst=${burst} nodelay` : ''}; try_files /page.html =404; }
  }`;

if (nginx.skip) fail(nginx.skip);
console.log('| Rate, burst | Pages | Refused | Time ÷ ideal |\n|---|---|---|---|');
for (const { perSecond, burst } of LIMITS) {
  const { origin, folder, stop } = await startNginx(site(perSecond, burst));
  writeFileSync(join(folder, 'page.html'), PAGE);
  let [pages, refused] = [0, 0];
  const start = performance.now();
  await crawl(
    Array.from({ length: PAGES }, (_, i) => `${origin}/${i}`),
    {
      onEvent: ({ status }) => {
        if (status === 503) refused += 1;
      },
      onPage: async (response) => {
        if ((await response.text()).length === PAGE.length) pages += 1;
      },
    },
  );
  const ratio = (performance.now() - start) / 1000 / ((PAGES - 1 - burst) / perSecond);
  await stop();
  console.log(`| ${perSecond}, ${burst} | ${pages} | ${((100 * refused) / PAGES).toFixed(1)}% | ${ratio.toFixed(2)} |`);
}
