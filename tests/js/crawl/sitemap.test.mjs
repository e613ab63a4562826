import assert from 'node:assert/strict';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { folderStore, sitemap } from 'forbear/node';
import { answer, serve } from '../cli/support.mjs';
import { ROOT } from '../support/needs.mjs';
import { scratch } from '../support/scratch.mjs';
import { counts, rig } from './support.mjs';

const SITE = 'https://a.test';
const urlset = (...paths) => `<urlset>${paths.map((path) => `<url><loc>${SITE}${path}</loc></url>`).join('')}</urlset>`;
const index = (...urls) =>
  `<sitemapindex>${urls.map((url) => `<sitemap><loc>${url}</loc></sitemap>`).join('')}</sitemapindex>`;

const fetchOf = (files) => async (url) => {
  const file = typeof files === 'function' ? files(url) : files[new URL(url).pathname];
  return new Response(file, { status: file === undefined ? 404 : 200 });
};

/** The paths that it yields, and then the message of its error. */
async function read(files, path = '/map', options = {}) {
  const paths = [];
  try {
    for await (const { url } of sitemap(SITE + path, { fetch: fetchOf(files), ...options }))
      paths.push(url.replace(SITE, ''));
  } catch (error) {
    paths.push(error.message);
  }
  return paths;
}

test('XML as sites write it', async () => {
  const xml = `\ufeff\n <?xml version="1.0"?><!-- <url><loc>no</loc></url> --><urlset xmlns="wrong">
    <url><image:image><image:loc>${SITE}/a.png</image:loc></image:image><image:loc>${SITE}/b.png</image:loc>
      <xhtml:link rel="alternate" href="${SITE}/de"/><lastmod> 2026-01-02 </lastmod><loc>\n ${SITE}/é?a=1&amp;b=2\n</loc></url>
    <url><loc><![CDATA[${SITE}/?c=1&amp;d]]></loc></url><url/><url><loc/></url>
    <url><loc>${SITE}/?e=1&copy=2&f</loc></url><url><loc>/relative</loc></url></urlset>`;
  const entries = [];
  for await (const entry of sitemap(`${SITE}/map`, { fetch: fetchOf({ '/map': xml }) })) entries.push(entry);
  assert.deepEqual(entries, [
    { url: `${SITE}/é?a=1&b=2`, data: { lastmod: '2026-01-02' } },
    ...['/?c=1&amp;d', '/?e=1&copy=2&f', '/relative'].map((path) => ({ url: SITE + path, data: {} })),
  ]);
});

test('a robots.txt leads through indexes to every form, and a loop ends', async () => {
  const files = {
    '/robots.txt': `Sitemap: /index\nsitemap: ${SITE}/plain.gz`,
    '/index': index('/index', '/packed.xml', '/list', '/prefixed', '/rss', '/atom', '/plain.gz'),
    '/packed.xml': Buffer.concat([gzipSync(urlset('/1')), Buffer.from('<!-- cached -->')]),
    '/list': gzipSync(`${SITE}/2\r\n\r\n# a note\n${SITE}/3`),
    '/prefixed': `<s:urlset><s:url><s:loc>${SITE}/4</s:loc></s:url></s:urlset>`,
    '/rss': `<rss><channel><link>${SITE}/</link><item><link>${SITE}/5</link></item></channel></rss>`,
    '/atom': `<feed><entry><link rel="edit" href="/no"/><link href="${SITE}/6"/></entry></feed>`,
    '/plain.gz': urlset('/7'),
  };
  assert.deepEqual(await read(files, '/robots.txt'), ['/1', '/2', '/3', '/4', '/5', '/6', '/7']);
});

test('a file that is cut anywhere is an error, and never half a URL', async () => {
  const whole = urlset('/first', '/second');
  // Without its trailer, which holds no data.
  const packed = gzipSync(`${SITE}/first\n${SITE}/second`).subarray(0, -8);
  for (const file of [whole, packed]) {
    for (let length = 2; length < file.length; length++) {
      const paths = await read({ '/map': file.slice(0, length) });
      assert.match(paths.pop(), /^cannot read the sitemap https:\/\/a.test\/map: /);
      assert.deepEqual(paths, ['/first', '/second'].slice(0, paths.length));
    }
  }
});

test('each limit, and each thing that is no sitemap, has its error', async () => {
  const bomb = Buffer.concat([gzipSync('<urlset>'), ...Array(101).fill(gzipSync(`<!--${'x'.repeat(1 << 20)}-->`))]);
  for (const [files, error] of [
    [{}, /answered with 404/],
    [{ '/map': '<!doctype html><html><body>Home' }, /it is a web page/],
    [{ '/map': 'Not found' }, /neither XML nor a list/],
    [{ '/map': `<urlset>${'<a>'.repeat(100_000)}` }, /more than 32 deep/],
    [{ '/map': bomb }, /over 100 MiB/],
    [{ '/map': index('file:///etc/hosts') }, /no http or https URL/],
    [(url) => index(`${url}x`), /more than 5 indexes/],
  ])
    assert.match((await read(files)).join(), error);
  assert.throws(() => sitemap('sitemap.xml'), /needs an http or https URL/);
});

test('one bad sitemap of an index does not cost the others', async () => {
  const files = { '/map': index('/lost', '/good'), '/good': urlset('/1') };
  const error = `cannot read the sitemap ${SITE}/lost: it was answered with 404`;
  assert.deepEqual(await read(files), ['/1', error]);
  const errors = [];
  assert.deepEqual(await read(files, '/map', { onError: ({ message }) => errors.push(message) }), ['/1']);
  assert.deepEqual(errors, [error]);
});

test('by itself it retries', async (t) => {
  const { url } = await serve(t, ({ tries }, response) => answer(response, tries === 1 ? 503 : 200, urlset('/1')));
  assert.equal((await sitemap(url).next()).value.url, `${SITE}/1`);
});

test('in a crawl its files share the pace, the headers and the robots.txt, and are not counted', async () => {
  const files = {
    '/robots.txt': 'User-agent: *\nCrawl-delay: 2\nDisallow: /secret',
    '/map': index('/secret', '/pages'),
    '/pages': urlset('/1'),
    '/1': 'a page',
  };
  const [requests, errors] = [[], []];
  const wrap =
    (clock) =>
    async (url, { headers }) => {
      requests.push([new URL(url).pathname, clock.now() - startedAt, new Headers(headers).get('user-agent')].join());
      return requests.length === 2
        ? new Response('', { status: 429, headers: { 'retry-after': '1' } })
        : fetchOf(files)(url);
    };
  const { run, startedAt } = rig({ wrap });
  const input = sitemap(`${SITE}/map`, { onError: ({ message }) => errors.push(message) });
  const { summary } = await run(input, {
    robots: true,
    concurrency: 1,
    pace: { learn: false },
    headers: { 'user-agent': 'me' },
  });
  assert.deepEqual(summary, counts(1, 1));
  assert.deepEqual(requests, ['/robots.txt,0,me', '/map,0,me', '/map,2000,me', '/pages,4000,me', '/1,6000,me']);
  assert.deepEqual(errors, [`cannot read the sitemap ${SITE}/secret: robots_disallowed`]);
});

test('a crawl fetches every listed page before it rejects for a sitemap that is lost or cut', async () => {
  const paths = Array.from({ length: 30 }, (_, at) => `/${at}`);
  for (const [files, error] of [
    [{ '/map': index('/lost', '/good'), '/good': urlset(...paths) }, /lost: it was answered with 404/],
    [{ '/map': urlset(...paths).slice(0, -3) }, /cut short/],
  ]) {
    const pages = [];
    const input = sitemap(`${SITE}/map`, { fetch: fetchOf(files) });
    await assert.rejects(rig({}).run(input, { onPage: (_, { url }) => pages.push(url) }), error);
    assert.equal(pages.length, paths.length);
  }
});

test('the frozen off-site job is resumed without secret headers', async (t) => {
  const [dir, sent] = [scratch(t), []];
  const wrap = () => async (_, init) => {
    sent.push([...new Headers(init.headers).keys()]);
    return new Response('a page');
  };
  const { run } = rig({ wrap });
  await run([], { store: folderStore(dir) });
  copyFileSync(join(ROOT, 'tests/fixtures/job-off-site-v1.jsonl'), join(dir, 'jobs.jsonl'));
  await run([], { store: folderStore(dir), headers: { cookie: 'a=1', from: 'me' } });
  assert.deepEqual(sent, [['from']]);
});

test('a short sitemap is no block page for the words in its URLs', async () => {
  const paths = ['/how-to-fix-429-too-many-requests', '/why-you-have-been-blocked'];
  for (const file of [urlset(...paths), paths.map((path) => `${SITE}${path}\n`).join('')]) {
    const wrap = () => async (url) => new Response(url.endsWith('/map') ? file : 'a page');
    assert.deepEqual((await rig({ wrap }).run(sitemap(`${SITE}/map`))).summary, counts(2, 2));
  }
});
