// A run folder in which a character has changed.
import assert from 'node:assert/strict';
import { appendFileSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folderStore } from 'forbear/node';
import { readState } from '../../../dist/esm/node/store/layout.js';
import { records } from '../cli/support.mjs';
import { scratch } from '../support/scratch.mjs';
import { counts, rig } from './support.mjs';

const FIXTURE = new URL('../../fixtures/stopped-v1/', import.meta.url);
const JOBS = readFileSync(new URL('jobs.jsonl', FIXTURE), 'utf8');
const ORDER = { key: 'order', url: 'https://c.test/order', method: 'POST', body: 'x' };

function folderWith(t, jobs) {
  const dir = scratch(t);
  cpSync(FIXTURE, dir, { recursive: true });
  writeFileSync(join(dir, 'jobs.jsonl'), jobs);
  return dir;
}

async function resume(t, dir, input = [], options = {}) {
  const warn = t.mock.method(console, 'warn', () => {});
  const { run, sent } = rig({ script: [200] });
  const result = await run(input, { store: folderStore(dir), ...options });
  const warnings = warn.mock.calls.map((call) => call.arguments[1]);
  warn.mock.restore();
  return { ...result, warnings, orders: sent('/order').filter(({ method }) => method === 'POST').length };
}

test('a stopped folder, as it was first stored, goes on', async (t) => {
  const dir = folderWith(t, JOBS);
  const { summary, warnings, pages, orders } = await resume(t, dir);
  assert.deepEqual([summary, warnings, orders], [counts(3, 2, 1), [], 0]);
  assert.ok(pages.get('https://a.test/page').afterMs >= 2000);
  assert.equal(records(dir, 'results.jsonl').find(({ key }) => key === 'page').attempts, 2);
});

for (const [what, jobs] of Object.entries({
  'a misspelt reason': JOBS.replace('server_error', 'server_errer'),
  'a negative count': JOBS.replace('"attempts":1', '"attempts":-1'),
  'a time years ahead': JOBS.replace('1893456002000', '2893456002000'),
  'a time minutes ahead': JOBS.replace('1893456002000', '1893456902000'),
  'a time years ahead, with no length beside it': JOBS.replace(/"at":.*3000/, '"notBefore":2893456002000'),
  "a count under the name of a job's field": JOBS.replace('"rank"', '"url"'),
  'a lost quote': JOBS.replace('"memo"', '"memo'),
})) {
  test(`${what} is set aside and told of once, and its job starts afresh`, async (t) => {
    const dir = folderWith(t, jobs);
    const { summary, warnings, elapsedMs } = await resume(t, dir);
    assert.deepEqual([summary, warnings.length], [counts(3, 2, 1), 1]);
    assert.match(warnings[0], /jobs\.jsonl, line 6, is damaged \(.{1,100}\)\. It is set aside/);
    assert.ok(elapsedMs < 1000);
    assert.equal(records(dir, 'results.jsonl').find(({ key }) => key === 'page').attempts, 1);
    assert.deepEqual((await resume(t, dir)).warnings, []);
    assert.deepEqual(
      records(dir, 'damaged.jsonl').map(({ text }) => text),
      [jobs.split('\n')[5]],
    );
  });
}

test('a job whose header names are no list is set aside, and comes back with the input', async (t) => {
  const dir = folderWith(t, JOBS.replace('/page"}', '/page","headerNames":5}'));
  const { summary, warnings } = await resume(t, dir, [{ key: 'page', url: 'https://a.test/page' }]);
  assert.deepEqual([summary, warnings.length], [counts(3, 2, 1), 1]);
});

test('a line that is in damaged.jsonl, as that was first stored, is not told of or copied again', async (t) => {
  const dir = folderWith(t, JOBS.replace('"memo"', '"memo'));
  const frozen = readFileSync(new URL('../damaged-v1.jsonl', FIXTURE), 'utf8');
  writeFileSync(join(dir, 'damaged.jsonl'), frozen);
  assert.deepEqual((await resume(t, dir)).warnings, []);
  assert.equal(readFileSync(join(dir, 'damaged.jsonl'), 'utf8'), frozen);
});

test('no changed character hides that a POST has gone out', (t) => {
  const dir = folderWith(t, JOBS);
  for (let at = 0; at < JOBS.length; at++) {
    for (const character of ['x', '0', '"', '\n', '']) {
      const jobs = JOBS.slice(0, at) + character + JOBS.slice(at + 1);
      writeFileSync(join(dir, 'jobs.jsonl'), jobs);
      const { pending, sending } = readState(dir);
      const orders = [...pending].filter(({ url }) => url === ORDER.url);
      assert.ok(
        ['order', ...orders.map(({ key }) => key)].every((key) => sending.has(key)),
        jobs,
      );
    }
  }
});

test('a POST whose own line is lost is not sent when the input gives it again', async (t) => {
  const { failures, orders } = await resume(t, folderWith(t, JOBS.replace('"order","url"', '"order" "url"')), [ORDER]);
  assert.deepEqual([orders, failures.get(ORDER.url).reason], [0, 'outcome_unknown']);
});

test('a refresh, which rewrites the jobs, does not forget a damaged mark', async (t) => {
  const dir = folderWith(t, JOBS.replace('"sending":true', '"sending":trie'));
  const { orders, warnings } = await resume(t, dir, [], { refresh: true });
  assert.deepEqual([orders, warnings.length], [0, 1]);
});

test('damage to a failure or to a host costs only that record', async (t) => {
  const dir = folderWith(t, JOBS);
  const failure = { key: 'page', url: 'https://a.test/page', reason: 'timeout', at: 1, attempts: -1, retryable: true };
  appendFileSync(join(dir, 'failed.jsonl'), `${JSON.stringify(failure)}\n`);
  const host = readFileSync(new URL('../run-v1/hosts.jsonl', FIXTURE), 'utf8').split('\n')[0];
  appendFileSync(join(dir, 'hosts.jsonl'), `${host.replace('"version":1', '"version":"1"')}\n`);
  const { summary, warnings } = await resume(t, dir);
  assert.deepEqual(summary, counts(3, 2, 1));
  assert.deepEqual(
    warnings.map((text) => /\w+\.jsonl, line 1/.exec(text)?.[0]),
    ['failed.jsonl, line 1', 'hosts.jsonl, line 1'],
  );
});
