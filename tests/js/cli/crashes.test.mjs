import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { scratch } from '../support/scratch.mjs';
import { until } from '../support/until.mjs';
import { answer, CLI, forbear, launch, pageFor, records, serve, writeList } from './support.mjs';

const FETCH = ['fetch', 'list.txt', '--out', 'run'];
const hangsOnce = ({ path, tries }, response) =>
  (tries > 1 || path === '/quick') && answer(response, 200, pageFor(path));

describe('a run that is cut short', { concurrency: 2, skip: process.platform === 'win32' }, () => {
  test('after kill -9, a safe request is fetched again and an unsafe one never', async (t) => {
    const [dir, host] = [scratch(t), await serve(t, hangsOnce)];
    writeList(dir, [
      JSON.stringify({ url: `${host.url}/order`, method: 'POST', body: 'x' }),
      JSON.stringify({ url: `${host.url}/page` }),
    ]);
    const first = forbear(dir, FETCH);
    await until(() => host.requests.length === 2);
    first.child.kill('SIGKILL');
    await first;
    assert.equal((await forbear(dir, FETCH)).code, 1);
    await forbear(dir, ['retry', 'run', '--all']);
    assert.deepEqual(host.requests.map(({ path }) => path).sort(), ['/order', '/page', '/page']);
    assert.deepEqual(
      records(dir, 'run/failed.jsonl').map(({ reason, retryable }) => [reason, retryable]),
      [['outcome_unknown', false]],
    );
    assert.equal((await forbear(dir, ['retry', 'run', '--reason', 'outcome_unknown'])).code, 0);
  });

  test("after kill -9, a host's pause still holds", async (t) => {
    const host = await serve(t, ({ tries }, response) =>
      answer(response, tries === 1 ? 429 : 200, '', { 'retry-after': '5' }),
    );
    const dir = scratch(t);
    writeList(dir, [host.url]);
    const first = forbear(dir, FETCH);
    await until(() => first.output.stdout.includes('paused'));
    first.child.kill('SIGKILL');
    await first;
    assert.equal((await forbear(dir, FETCH)).code, 0);
    assert.ok(host.requests[1].at - host.requests[0].at >= 5000);
  });

  test('a second process is refused, and Ctrl-C says how to go on', async (t) => {
    const [dir, host] = [scratch(t), await serve(t, hangsOnce)];
    writeList(dir, [`${host.url}/quick`, `${host.url}/slow`]);
    const first = forbear(dir, FETCH);
    await until(() => host.requests.length === 2);
    const second = await forbear(dir, FETCH);
    assert.equal(second.code, 2);
    assert.match(second.stderr, new RegExp(`^forbear: run is in use by process ${first.child.pid}\\.`));

    first.child.kill('SIGINT');
    const { code, stdout } = await first;
    assert.equal(code, 130);
    assert.match(stdout, /1 of 2 URLs done, 0 failed, 1 pending\..*run the same command again/s);
    assert.match((await forbear(dir, FETCH)).stdout, /2 of 2 URLs done \(1 in this run\)/);
    assert.equal(host.requests.length, 3);
  });

  test('Ctrl-C ends a run whose input is still open', async (t) => {
    const [dir, host] = [scratch(t), await serve(t, hangsOnce)];
    const running = forbear(dir, ['fetch', '-'], null);
    running.child.stdin.write(`${host.url}/slow\n`);
    await until(() => host.requests.length === 1);
    running.child.kill('SIGINT');
    assert.equal((await running).code, 130);
  });

  for (const [where, repeats] of [
    ['a page', 20],
    ['a journal', 0],
  ]) {
    test(`no room for ${where} is a clear error, and the run resumes`, async (t) => {
      const bodyFor = (path) => pageFor(path).repeat(path === '/50' ? repeats + 1 : 1);
      const [dir, host] = [scratch(t), await serve(t, ({ path }, response) => answer(response, 200, bodyFor(path)))];
      writeList(
        dir,
        Array.from({ length: repeats ? 60 : 200 }, (_, index) => `${host.url}/${index}`),
      );
      const full = await launch('sh', ['-c', 'ulimit -f 100; exec "$@"', 'sh', process.execPath, CLI, ...FETCH], {
        cwd: dir,
      });
      assert.equal(full.code, 2);
      assert.match(full.stderr, /^forbear: cannot write to run: .*Make room and run again.*\n$/);
      assert.equal((await forbear(dir, FETCH)).code, 0);
      const results = records(dir, 'run/results.jsonl');
      assert.equal(results.length, repeats ? 60 : 200);
      for (const { url, file } of results)
        assert.equal(readFileSync(join(dir, 'run', file), 'utf8'), bodyFor(new URL(url).pathname));
      assert.ok(records(dir, 'run/attempts.jsonl').length > results.length);
    });
  }
});
