// forbear-reqwest and reqwest-retry, each with 400 pages at once, against nginx's limit_req: node benches/rust-limit-req.mjs
import { reqwestPrograms } from '../scripts/reqwest.mjs';
import { fail } from '../scripts/setup.mjs';
import { fetchLimitedSite } from '../tests/js/support/limited-site.mjs';
import { nginx } from '../tests/js/support/nginx.mjs';

if (nginx.skip) fail(nginx.skip);
const { client } = reqwestPrograms('--release');
console.log('| Client | Pages | Refused | Time ÷ ideal |\n|---|---|---|---|');
for (const kind of ['crawl', 'middleware', 'reqwest-retry']) {
  for (const scheme of ['http', 'https']) {
    const { pages, refused, time } = await fetchLimitedSite(client, { kind, count: 400, scheme });
    console.log(`| ${kind}, ${scheme} | ${pages} | ${(100 * refused).toFixed(1)}% | ${time.toFixed(2)} |`);
  }
}
