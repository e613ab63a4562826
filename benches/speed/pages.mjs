// The client's CPU for each 20 KB page from nginx, read to the end as text. Each client has a process of its own, so
// that its garbage is its own cost, and they take turns, so that a busy machine slows all alike.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fail } from '../../scripts/setup.mjs';
import { nginx, startNginx } from '../../tests/js/support/nginx.mjs';
import { median, show } from './measure.mjs';

const [WARM_UP, ROUNDS, PAGES] = [12_000, 31, 400];
const item = (i) =>
  `<li><a href="/item/${i}">Item ${i}</a><p>${'A sturdy thing, made to last. '.repeat(12)}</p></li>\n`;
const PAGE = `<!doctype html><title>Shop</title><ul>\n${Array.from({ length: 49 }, (_, i) => item(i)).join('')}</ul>`;

const site = (port) => `access_log off; keepalive_requests 1000000; default_type text/html;
  server { listen 127.0.0.1:${port}; root .; }`;

/** Each client's median CPU microseconds for a page. */
async function compare(names, url) {
  const program = new URL('page-client.mjs', import.meta.url);
  const clients = names.map((name) => ({ name, child: fork(program, [name, url, PAGE.length]), times: [] }));
  for (const { name, child } of clients) child.on('exit', (code) => code && fail(`The ${name} client failed.`));
  await Promise.all(clients.map(({ child }) => once(child, 'message')));
  for (let round = 0; round <= ROUNDS; round++) {
    for (const { child, times } of clients) {
      child.send(round === 0 ? WARM_UP : PAGES);
      const [time] = await once(child, 'message');
      if (round > 0) times.push(time);
    }
  }
  for (const { child } of clients) child.kill();
  return Object.fromEntries(clients.map(({ name, times }) => [name, median(times)]));
}

export async function pages() {
  if (nginx.skip) fail(nginx.skip);
  const { origin, folder, stop } = await startNginx(site);
  process.once('exit', stop);
  writeFileSync(join(folder, 'page.html'), PAGE);
  const time = await compare(['fetch', 'ky', 'onFetch', 'onNode'], `${origin}/page.html`);
  await stop();
  const micro = (name) => `${Math.round(time[name])} µs`;
  show(
    "`createFetch` on the runtime's fetch, a page",
    micro('onFetch'),
    `ky ${micro('ky')}`,
    time.onFetch / time.ky,
    'at most 1.1×',
  );
  show(
    '`createFetch` on `nodeTransport`, a page',
    micro('onNode'),
    `bare fetch ${micro('fetch')}`,
    time.onNode / time.fetch,
    'at most 0.75×',
  );
}
