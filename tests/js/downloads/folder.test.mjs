import assert from 'node:assert/strict';
import { cpSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { crawl, createFetch } from 'forbear';
import { folderStore, nodeTransport } from 'forbear/node';
import { replay } from 'forbear/testing';
import { CLI, forbear, launch, records, serve, writeList } from '../cli/support.mjs';
import { ROOT } from '../support/needs.mjs';
import { scratch } from '../support/scratch.mjs';
import { until } from '../support/until.mjs';
import { fileHost, KB } from './file-host.mjs';

const MB = KB * KB;
const FETCH = ['fetch', 'list.txt', '-o', 'run'];
const hosting = (t, host) => serve(t, (request, response) => host(response, request));
const saved = (dir) => readFileSync(join(dir, 'run', records(dir, 'run/results.jsonl')[0].file));

function partBytes(dir) {
  const folder = join(dir, 'run/.partial');
  const name = existsSync(folder) && readdirSync(folder).find((each) => each.endsWith('.part'));
  return name ? statSync(join(folder, name)).size : 0;
}

for (const [signal, stopAt, isChanged] of [
  ['SIGINT', 2 * MB, false],
  ['SIGKILL', 9 * MB, false],
  ['SIGKILL', 9 * MB, true],
]) {
  test(`after ${signal}, the next run ${isChanged ? 'drops the part of a changed file' : 'asks for the rest'}`, async (t) => {
    const change = (n, answer) =>
      Object.assign(answer, n === 0 && { cutAfter: stopAt, stalls: true, headers: { 'set-cookie': 'a=SECRET' } });
    const [host, dir] = [fileHost({ size: 10 * MB, change }), scratch(t)];
    writeList(dir, [(await hosting(t, host)).url]);
    const first = forbear(dir, FETCH);
    await until(() => partBytes(dir) === stopAt);
    first.child.kill(signal);
    await first;
    const head = readdirSync(join(dir, 'run/.partial')).find((name) => name.endsWith('.json'));
    assert.doesNotMatch(readFileSync(join(dir, 'run/.partial', head), 'utf8'), /SECRET/);
    if (isChanged) host.replace();

    assert.equal((await forbear(dir, FETCH)).code, 0);
    assert.deepEqual(host.starts, [0, isChanged ? 0 : stopAt]);
    assert.ok(saved(dir).equals(host.file));
    assert.equal(existsSync(join(dir, 'run/.partial')), false);
  });
}

test('a part of format 1 is resumed, and onPage gets the whole body', async (t) => {
  const dir = scratch(t);
  const host = Object.assign(fileHost({ size: 27 }), { file: Buffer.from('the first half, the second.'), tag: '"v1"' });
  await crawl([], { store: folderStore(join(dir, 'run')) });
  cpSync(join(ROOT, 'tests/fixtures/part-v1'), join(dir, 'run/.partial'), { recursive: true });
  const pages = [];
  await crawl([{ url: (await hosting(t, host)).url, key: '0123456789abcdef' }], {
    store: folderStore(join(dir, 'run')),
    onPage: async (response) =>
      pages.push([response.status, response.headers.get('content-type'), await response.text()]),
  });
  assert.deepEqual([pages, host.starts], [[[200, 'text/plain', `${host.file}`]], [16]]);
  assert.deepEqual(saved(dir), host.file);
});

test('a resumed download replays, and the suggested total timer covers all of it', async (t) => {
  const [host, dir] = [fileHost({ size: 30 * MB, cutAfter: 3 * MB }), scratch(t)];
  const late = (request, response) => setTimeout(host, host.starts.length >= 3 ? 550 : 0, response, request);
  writeList(dir, [(await serve(t, late)).url]);
  assert.equal((await forbear(dir, [...FETCH, '--attempts', '1'])).code, 0);
  assert.ok(saved(dir).equals(host.file));
  assert.equal(host.starts.length, 10);
  assert.deepEqual(replay(records(dir, 'run/attempts.jsonl')), { matched: 10, difference: null });
  const { stdout } = await forbear(dir, ['report', 'run']);
  assert.ok(Number(/--total-timeout (\d+)s/.exec(stdout)[1]) > (3 * 7 * 550) / 1000, stdout);
});

test('with few open files, more requests at once than there is room for cost no URL an attempt', {
  skip: process.platform !== 'linux',
}, async (t) => {
  const dir = scratch(t);
  const hosts = await Promise.all(
    Array.from({ length: 150 }, () => serve(t, (_, response) => setTimeout(() => response.end('page'), 50))),
  );
  writeList(
    dir,
    hosts.map(({ url }) => url),
  );
  const command = [process.execPath, CLI, ...FETCH, '-c', '150', '--attempts', '1', '--no-requeue'];
  const { code, stdout } = await launch('sh', ['-c', 'ulimit -n 100 && exec "$@"', 'sh', ...command], { cwd: dir });
  assert.equal(code, 0, stdout);
  assert.ok(records(dir, 'run/attempts.jsonl').some(({ reason }) => reason === 'local_shortage'));
});

test("the store goes on when the idle connections of the runtime's fetch have taken every file", {
  skip: process.platform !== 'linux',
}, async (t) => {
  const dir = scratch(t);
  const hosts = await Promise.all(Array.from({ length: 70 }, () => serve(t, (_, response) => response.end('page'))));
  const script = `import { crawl } from 'forbear';
    import { folderStore } from 'forbear/node';
    const [dir, ...urls] = process.argv.slice(1);
    await crawl(urls, { store: folderStore(dir) });`;
  const command = [process.execPath, '--input-type=module', '-e', script, dir, ...hosts.map(({ url }) => url)];
  const { code, stderr } = await launch('sh', ['-c', 'ulimit -n 80 && exec "$@"', 'sh', ...command], { cwd: ROOT });
  assert.equal(code, 0, stderr);
  assert.equal(records(dir, 'results.jsonl').length, hosts.length);
});

test('a gzip file that is labelled as encoded is saved packed, or else not as .gz', async (t) => {
  const packed = gzipSync('an archive');
  const headers = { 'content-type': 'application/gzip', 'content-encoding': 'gzip' };
  const { url } = await serve(t, (_, response) => response.writeHead(200, headers).end(packed));
  for (const [transport, ending, bytes] of [
    [nodeTransport(), /\.gz$/, packed],
    [undefined, /\.bin$/, Buffer.from('an archive')],
  ]) {
    const dir = scratch(t);
    await crawl([url], { transport, store: folderStore(join(dir, 'run')) });
    assert.match(records(dir, 'run/results.jsonl')[0].file, ending);
    assert.deepEqual(saved(dir), bytes);
    assert.equal(await (await createFetch({ transport })(url)).text(), 'an archive');
  }
});
