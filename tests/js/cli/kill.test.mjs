import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { hash, randomNumbers } from '../../../dist/esm/testing/random.js';
import { scratch } from '../support/scratch.mjs';
import { answer, forbear, pageFor, records, serve, writeList } from './support.mjs';

const [KILLS, URLS, HOSTS, CONCURRENCY] = [20, 600, 4, 6];
const SEED = Number(process.env.SEED ?? 1);

test(`killed at ${KILLS} seeded points, a run loses no URL and spoils no page`, async (t) => {
  const dir = scratch(t);
  const random = randomNumbers(SEED);
  let onRequest = () => {};
  let servedWhole = 0;
  const isGone = (path) => Number(path.slice(1)) % 23 === 0;
  const isPost = (path) => Number(path.slice(1)) % 7 === 0;

  function faulty({ path, tries }, response) {
    onRequest();
    const body = pageFor(path);
    const draw = tries > 2 || isPost(path) ? 1 : randomNumbers(hash(`${SEED} ${path} ${tries}`))();
    if (isGone(path)) return answer(response, 404);
    if (draw < 0.06) return answer(response, 503);
    if (draw < 0.1) return response.destroy();
    response.writeHead(200, { 'content-type': 'text/html', 'content-length': body.length }).write(body.slice(0, 3000));
    if (draw >= 0.15) servedWhole += 1;
    setTimeout(() => (draw < 0.15 ? response.destroy() : response.end(body.slice(3000))), 5);
  }

  const hosts = await Promise.all(Array.from({ length: HOSTS }, () => serve(t, faulty)));
  const urls = Array.from({ length: URLS }, (_, index) => `${hosts[index % HOSTS].url}/${index}`);
  const pathOf = (url) => new URL(url).pathname;
  writeList(
    dir,
    urls.map((url) => JSON.stringify(isPost(pathOf(url)) ? { url, method: 'POST', body: 'x' } : { url })),
  );
  writeFileSync(
    join(dir, 'policy.json'),
    '{ "retry": { "baseMs": 10 }, "breaker": { "maxOpenMs": 50 }, "pace": { "learn": false } }',
  );
  const command = ['fetch', 'list.txt', '--out', 'run', '--policy', 'policy.json', '-c', `${CONCURRENCY}`, '--json'];

  for (let kill = 0; kill < KILLS; kill++) {
    const running = forbear(dir, command);
    const killIn = (ms) => setTimeout(() => running.child.kill('SIGKILL'), ms);
    let [left, delayMs] = [1 + Math.floor(random() * 30), random() * 8];
    onRequest = () => --left === 0 && killIn(delayMs);
    // Every fifth falls on the clock instead, which may be while the folder is being opened.
    const early = kill % 5 === 0 && killIn(150 + random() * 400);
    const { signal, stderr } = await running;
    clearTimeout(early);
    assert.deepEqual({ signal, stderr }, { signal: 'SIGKILL', stderr: '' }, `run ${kill + 1}`);
  }
  onRequest = () => {};
  const { code, stdout } = await forbear(dir, command);

  const [results, failed] = [records(dir, 'run/results.jsonl'), records(dir, 'run/failed.jsonl')];
  const { total, done, pending } = JSON.parse(stdout.trim().split('\n').at(-1));
  assert.deepEqual({ code, total, done, pending }, { code: 1, total: URLS, done: results.length, pending: 0 });
  assert.deepEqual([...results, ...failed].map(({ url }) => url).sort(), urls.toSorted());
  for (const { url, file } of results) assert.equal(readFileSync(join(dir, 'run', file), 'utf8'), pageFor(pathOf(url)));
  for (const name of readdirSync(join(dir, 'run/pages')))
    assert.match(readFileSync(join(dir, 'run/pages', name), 'utf8'), /<\/html>$/);
  for (const { url, reason } of failed) {
    assert.ok(
      reason === 'not_found' ? isGone(pathOf(url)) : reason === 'outcome_unknown' && isPost(pathOf(url)),
      `${url} ${reason}`,
    );
  }
  const requests = hosts.flatMap((host) => host.requests);
  assert.deepEqual(
    requests.filter(({ method, tries }) => method === 'POST' && tries > 1),
    [],
  );
  assert.ok(servedWhole - done <= KILLS * CONCURRENCY, 'only what was in flight is fetched again');
  assert.ok(records(dir, 'run/attempts.jsonl').length > URLS);
  t.diagnostic(`${done} done, ${failed.length} failed, ${servedWhole - done} pages served but cut off by a kill`);
});
