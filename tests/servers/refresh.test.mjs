// A second night against real servers, each of which has its own way of withholding a 304.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import express from 'express';
// This folder is a package of its own, so it cannot import forbear by name.
import { crawl } from '../../dist/esm/index.js';
import { folderStore, nodeTransport } from '../../dist/esm/node/index.js';
import { forbear, records } from '../js/cli/support.mjs';
import { program } from '../js/support/needs.mjs';
import { freePort, nginx, startNginx } from '../js/support/nginx.mjs';
import { scratch } from '../js/support/scratch.mjs';

const apache = program('apache2', 'apt-get install apache2-bin');

/** About 20 KB. */
const page = (name) =>
  `<html><title>${name}</title>${`<p>All that there is to say of ${name}.</p>`.repeat(450)}</html>`;

function siteFolder(t) {
  const root = scratch(t);
  chmodSync(root, 0o755);
  return root;
}

/** Fetches a page, and asserts that it gets 304 on both transports. Returns its ETag. */
async function revalidate(t, url) {
  const dir = scratch(t);
  await crawl([url], { store: folderStore(dir) });
  for (const transport of [undefined, nodeTransport()])
    assert.equal((await crawl([], { store: folderStore(dir), transport, refresh: true })).unchanged, 1);
  return records(dir, 'results.jsonl')[0].etag;
}

test('Express answers 304', async (t) => {
  const server = express()
    .get('/', (_, response) => response.send(page('home')))
    .listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close().closeAllConnections());
  await revalidate(t, `http://127.0.0.1:${server.address().port}/`);
});

test('Apache with mod_deflate answers 304', apache, async (t) => {
  const [root, port] = [siteFolder(t), await freePort()];
  writeFileSync(join(root, 'a.html'), page('a'));
  const modules = ['mpm_event', 'authz_core', 'deflate'].map(
    (name) => `LoadModule ${name}_module /usr/lib/apache2/modules/mod_${name}.so`,
  );
  const own = ['ServerName localhost', `Listen 127.0.0.1:${port}`, 'PidFile pid', 'ErrorLog errors', 'DocumentRoot .'];
  writeFileSync(join(root, 'conf'), [...modules, ...own, 'SetOutputFilter DEFLATE', ''].join('\n'));
  const child = spawn(apache.path, ['-X', '-d', root, '-f', 'conf'], { stdio: ['ignore', 2, 2] });
  t.after(() => child.kill('SIGKILL'));
  const url = `http://127.0.0.1:${port}/a.html`;
  for (; !(await fetch(url, { method: 'HEAD' }).catch(() => false)); await sleep(20))
    assert.equal(child.exitCode, null, 'Apache did not start');
  assert.match(await revalidate(t, url), /-gzip"$/);
});

test('nginx answers 304 for what it has packed', nginx, async (t) => {
  const root = siteFolder(t);
  writeFileSync(join(root, 'a.html'), page('a'));
  const server = await startNginx(
    (port) => `access_log off; gzip on; server { listen 127.0.0.1:${port}; root ${root}; }`,
  );
  t.after(server.stop);
  assert.match(await revalidate(t, `${server.origin}/a.html`), /^W\//);
});

test('a site of 2,000 pages from its sitemap, and then for a twentieth of the bytes', nginx, async (t) => {
  const [root, dir] = [siteFolder(t), scratch(t)];
  const server = await startNginx(
    (port) =>
      `log_format short '$uri $bytes_sent'; access_log log short; server { listen 127.0.0.1:${port}; root ${root}; }`,
  );
  t.after(server.stop);
  const paths = [...Array.from({ length: 2000 }, (_, at) => `/${at}.html`), '/private/a.html'];
  mkdirSync(join(root, 'private'));
  for (const path of paths) writeFileSync(join(root, path), page(path));
  const entries = paths.map((path) => `<url><loc>${server.origin}${path}</loc></url>`);
  writeFileSync(join(root, 'sitemap.xml'), `<urlset>${entries.join('\n')}</urlset>`);
  writeFileSync(join(root, 'robots.txt'), 'User-agent: mybot\nDisallow: /private/\n');

  let logged = 0;
  async function night(...flags) {
    const args = ['fetch', `${server.origin}/sitemap.xml`, '--out', 'run', '--robots', 'mybot', ...flags];
    const { stdout } = await forbear(dir, args);
    const lines = readFileSync(join(server.folder, 'log'), 'utf8').trim().split('\n').slice(logged);
    logged += lines.length;
    assert.match(lines[0], /^\/robots.txt /);
    assert.deepEqual([lines.length, lines.filter((line) => line.startsWith('/private'))], [2002, []]);
    assert.match(stdout, /2,000 of 2,001 URLs done/);
    return { stdout, bytes: lines.reduce((sum, line) => sum + Number(line.split(' ')[1]), 0) };
  }
  const first = await night();
  for (const path of paths.slice(0, 20)) writeFileSync(join(root, path), page(`${path}, anew`));
  const second = await night('--refresh');
  t.diagnostic(`${first.bytes} bytes, and then ${second.bytes}`);
  assert.ok(second.bytes < first.bytes / 20);
  const changes = /0 new, 20 changed, 1,980 unchanged, 0 gone/;
  assert.match(second.stdout, changes);
  assert.match((await forbear(dir, ['report', 'run'])).stdout, changes);
  assert.match(readFileSync(join(dir, 'run/report.html'), 'utf8'), changes);
});
