import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { recall } from '../../../dist/esm/cli/settings.js';
import { ROOT } from '../support/needs.mjs';
import { scratch } from '../support/scratch.mjs';
import { answer, forbear, pageFor, records, serve, writeList } from './support.mjs';

test('a sitemap is a list, in a file, packed, on standard input or at a URL', async (t) => {
  const dir = scratch(t);
  const pages = '<urlset><url><loc>/a</loc><lastmod>2026-01-02</lastmod></url></urlset>';
  const { url } = await serve(t, ({ path }, response) =>
    answer(response, path === '/lost' ? 404 : 200, path === '/pages' ? pages : pageFor(path)),
  );
  const listed = ['/lost', '/pages'].map((path) => `<sitemap><loc>${url}${path}</loc></sitemap>`);
  const index = `<?xml version="1.0"?>\n<sitemapindex>${listed.join('')}</sitemapindex>`;
  writeFileSync(join(dir, 'map.gz'), gzipSync(index));
  const [file, piped, remote, page] = await Promise.all([
    forbear(dir, ['fetch', 'map.gz', '--out', 'run']),
    forbear(dir, ['fetch', '-', '--dry-run'], index),
    forbear(dir, ['fetch', `${url}/pages`, '--dry-run']),
    forbear(dir, ['fetch', `${url}/home`]),
  ]);
  assert.equal(file.code, 1);
  assert.match(file.stderr, /map\.gz: skipped: cannot read the sitemap .*\/lost: not_found \(404\)/);
  assert.deepEqual(records(dir, 'run/results.jsonl')[0].data, { lastmod: '2026-01-02' });
  assert.deepEqual([piped.stdout, remote.stdout], [`${url}/a\n`, `${url}/a\n`]);
  assert.equal(page.code, 2);
  assert.match(page.stderr, /it is a web page\. To fetch one URL: echo URL/);
});

test('--robots needs no value, tells of a delay, and holds for a retry', async (t) => {
  const dir = scratch(t);
  const { url, requests } = await serve(t, ({ path }, response) =>
    answer(response, 200, path === '/robots.txt' ? 'User-agent: *\nDisallow: /b\nCrawl-delay: 0.1' : pageFor(path)),
  );
  writeList(dir, [`${url}/a`, `${url}/b`]);
  const { stdout } = await forbear(dir, ['fetch', '--robots', 'list.txt', '--refresh', '-o', 'run']);
  assert.match(stdout, /asks for 100 ms between pages, so 1,000 pages take 1 min 40 s/);
  assert.match(stdout, /1 robots_disallowed on .*: its robots.txt forbids it/);
  await forbear(dir, ['retry', 'run', '--all']);
  assert.deepEqual(
    requests.map(({ path }) => path),
    ['/robots.txt', '/a', '/robots.txt'],
  );
  assert.match((await forbear(dir, ['fetch', 'list.txt', '--refresh', '7'])).stderr, /--refresh must be a time/);
});

test('what a cut sitemap has given is fetched, and the cut is told', async (t) => {
  const dir = scratch(t);
  const { url, requests } = await serve(t, ({ path }, response) => answer(response, 200, pageFor(path)));
  writeFileSync(join(dir, 'map.xml'), `<urlset><url><loc>${url}/whole</loc></url><url><loc>${url}/ha`);
  const { code, stderr } = await forbear(dir, ['fetch', 'map.xml']);
  assert.deepEqual([code, requests.map(({ path }) => path)], [1, ['/whole']]);
  assert.equal(stderr, 'cannot read the sitemap map.xml: it is cut short\n');
});

test('the frozen options.json with a product token is read', () => {
  assert.equal(recall(join(ROOT, 'tests/fixtures/run-refresh-v1'), {}).robots, '*');
});

test('secret headers go to no other site that a sitemap lists, then or later', async (t) => {
  const dir = scratch(t);
  const urlset = (...urls) => `<urlset>${urls.map((url) => `<url><loc>${url}</loc></url>`).join('')}</urlset>`;
  const other = await serve(t, ({ path }, response) =>
    answer(response, path === '/lost' ? 404 : 200, path === '/map' ? urlset('/a', '/lost') : pageFor(path)),
  );
  const index = `<sitemapindex><sitemap><loc>/map</loc></sitemap><sitemap><loc>${other.url}/map</loc></sitemap></sitemapindex>`;
  const files = { '/index': index, '/map': urlset('/own', `${other.url}/b`) };
  const home = await serve(t, ({ path }, response) => answer(response, 200, files[path] ?? pageFor(path)));
  const headers = ['-H', 'Authorization: Bearer 1', '-H', 'User-Agent: me'];
  for (const flag of ['--dry-run', '--robots', '--refresh'])
    await forbear(dir, ['fetch', `${home.url}/index`, '-o', 'run', ...headers, flag]);
  await forbear(dir, ['retry', 'run', '--all', ...headers]);
  const sent = ({ requests }) =>
    new Set(requests.map(({ headers }) => `${headers['user-agent']} ${headers.authorization}`));
  assert.deepEqual([...sent(home), ...sent(other)], ['me Bearer 1', 'me undefined']);
  const times = (wanted) => other.requests.filter(({ path }) => path === wanted).length;
  assert.deepEqual(['/map', '/robots.txt', '/lost'].map(times), [3, 1, 2]);
  // A canary may ask once more.
  assert.ok(times('/a') >= 2 && times('/b') >= 2);
});

test('a sitemap that gives nothing leaves no folder, but for one that was there or that holds a pause', async (t) => {
  const dir = scratch(t);
  const { url } = await serve(t, ({ path }, response) => {
    if (path === '/busy') response.setHeader('Retry-After', '600');
    answer(response, path === '/busy' ? 429 : 404, 'No');
  });
  mkdirSync(join(dir, 'old'));
  for (const name of ['typo', 'old', 'busy'])
    assert.equal((await forbear(dir, ['fetch', `${url}/${name}`, '-o', name, '--patience', '1s'])).code, 2);
  assert.deepEqual(readdirSync(dir).sort(), ['busy', 'old']);
});

test('a long Crawl-delay is told with no promise that the next run waits it out', async (t) => {
  const dir = scratch(t);
  const { url } = await serve(t, ({ path }, response) =>
    answer(response, 200, path === '/robots.txt' ? 'User-agent: *\nCrawl-delay: 60' : pageFor(path)),
  );
  writeList(dir, [`${url}/a`, `${url}/b`]);
  const { stdout } = await forbear(dir, ['fetch', 'list.txt', '--robots', '--max-time', '3s']);
  assert.match(stdout, /the same command resumes\.$/m);
});
