// The CPU of a whole process that starts, fetches and reads real pages from nginx, and ends. The clients take turns,
// so that a busy machine slows all alike.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { reqwestPrograms } from '../../scripts/reqwest.mjs';
import { fail } from '../../scripts/setup.mjs';
import { nginx, startNginx } from '../../tests/js/support/nginx.mjs';
import { CORPUS, readCorpus } from '../corpus.mjs';
import { median, show } from './measure.mjs';

const [PAGES, LEAST_BYTES, ROUNDS] = [3000, 20_000, 9];

const site = (port) => `access_log off; keepalive_requests 1000000; default_type text/html;
  server { listen 127.0.0.1:${port}; root .; }`;

/** Seconds of CPU, in all its threads. The shell counts them, so nothing before or after `main` is left out. */
function cpuOf(command) {
  const output = execFileSync('bash', ['-c', '"$@" && times', 'bash', ...command], { encoding: 'utf8' });
  const [count, , children] = output.trim().split('\n');
  if (Number(count) !== PAGES) fail(`${command.join(' ')} read ${count} of ${PAGES} pages.`);
  return [...children.matchAll(/(\d+)m([\d.]+)s/g)].reduce((sum, [, m, s]) => sum + 60 * m + Number(s), 0);
}

/** `rows` are `[work, ours, the peer's name, peer, target]`, and `commandOf` gives a client's command. */
async function compare(commandOf, rows) {
  const corpus = readCorpus(CORPUS)?.filter(({ isBlock, bytes }) => !isBlock && bytes.length > LEAST_BYTES);
  if (!corpus) return console.error(`Pages are skipped: there is no corpus in ${CORPUS}.`);
  if (nginx.skip) fail(nginx.skip);
  const { origin, folder, stop } = await startNginx(site);
  try {
    for (const [i, { bytes }] of corpus.entries()) writeFileSync(join(folder, `${i}.html`), bytes);
    const list = join(folder, 'urls.txt');
    writeFileSync(list, Array.from({ length: PAGES }, (_, i) => `${origin}/${i % corpus.length}.html?${i}`).join('\n'));
    const names = [...new Set(rows.flatMap(([, ours, , peer]) => [peer, ours]))];
    const rounds = Array.from({ length: ROUNDS }, () =>
      Object.fromEntries(names.map((name) => [name, cpuOf([...commandOf(name), list])])),
    );
    const seconds = (name) => `${median(rounds.map((round) => round[name])).toFixed(2)} s`;
    for (const [work, ours, peerName, peer, target] of rows) {
      const ratio = median(rounds.map((round) => round[ours] / round[peer]));
      show(work, seconds(ours), `${peerName} ${seconds(peer)}`, ratio, `at most ${target}×`);
    }
  } finally {
    await stop();
  }
}

export function pages() {
  const client = fileURLToPath(new URL('page-client.mjs', import.meta.url));
  return compare(
    (name) => [process.execPath, client, name],
    [
      ["`createFetch` on the runtime's fetch", 'onFetch', 'ky', 'ky', 1.05],
      ['`createFetch` on `nodeTransport`', 'onNode', 'bare fetch', 'fetch', 0.85],
      ['`crawl` on `nodeTransport`', 'crawl', 'bare fetch', 'fetch', 0.95],
    ],
  );
}

export function rustPages() {
  const client = reqwestPrograms('--release').pages;
  return compare((name) => [client, name], [["Rust's `Crawl`", 'crawl', 'bare reqwest', 'reqwest', 1.3]]);
}
