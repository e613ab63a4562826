import assert from 'node:assert/strict';
import { appendFileSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { formatTrace, replay } from 'forbear/testing';
import { writeReport } from '../../../dist/esm/cli/commands/report.js';
import { Tally } from '../../../dist/esm/cli/report/tally.js';
import { suggestTimers } from '../../../dist/esm/cli/report/timers.js';
import { scratch } from '../support/scratch.mjs';
import { answer, forbear, records, serve, writeList } from './support.mjs';

const attempt = (at, key, more) => ({
  type: 'attempt',
  at,
  key,
  host: 'a.test',
  latencyMs: 10,
  timings: {},
  action: 'accept',
  reason: 'ok',
  ...more,
});
const retried = (reason) => ({ action: 'wait', reason });

test('rescues are counted by first cause, over several runs, and the gap between runs is left out', () => {
  const tally = new Tally([
    { type: 'start', at: 1000 },
    attempt(1000, 'a', retried('timeout')),
    attempt(2000, 'a', retried('server_error')),
    attempt(2000, 'b', retried('server_error')),
    attempt(3000, 'b', { action: 'dead_letter', reason: 'attempts_spent', cause: 'server_error' }),
    attempt(3000, 'c', { action: 'give_up', reason: 'not_found' }),
    { type: 'start', at: 9e9 },
    attempt(9e9 + 60_000, 'a'),
  ]);
  assert.deepEqual(Object.fromEntries(tally.rescues), {
    timeout: { rescued: 1, lost: 0, retries: 2, delayMs: 62_000 },
    server_error: { rescued: 0, lost: 1, retries: 1, delayMs: 0 },
  });
  assert.equal(
    tally.slices.flatMap((slice) => [...slice.values()]).reduce((a, b) => a + b),
    6,
  );
});

test('timers are suggested from healthy requests alone', () => {
  const timings = { dnsMs: 200, connectMs: 400, tlsMs: 400, firstByteMs: 500, longestSilenceMs: 2000 };
  const healthy = Array.from({ length: 5000 }, (_, at) =>
    attempt(at, `${at}`, { timings, latencyMs: at === 7 ? 500_000 : 4700 }),
  );
  const stuck = Array.from({ length: 100 }, (_, at) =>
    attempt(at, `x${at}`, { ...retried('timeout'), latencyMs: 30_000, timings: { connectMs: 9000 } }),
  );
  assert.deepEqual(suggestTimers(new Tally([...healthy, ...stuck]).healthy), {
    connectMs: 3000,
    silenceMs: 6000,
    totalMs: 15_000,
  });
  assert.equal(suggestTimers(new Tally(stuck).healthy), undefined);
});

test("servers' text stays text in the report", async (t) => {
  const hostile = '</pre></details><script>alert(1)</script><img src=x onerror=alert(1)>\u202e';
  const host = await serve(t, ({ path }, response) =>
    answer(response, path === '/ok' ? 200 : 403, hostile, { 'x-note': '<b>hi</b>' }),
  );
  const dir = scratch(t);
  writeList(dir, [`${host.url}/ok`, `${host.url}/denied?'onload='x`]);
  await forbear(dir, ['fetch', 'list.txt', '-o', 'run']);
  writeFileSync(join(dir, 'outside.txt'), 'PRIVATE');
  const forged = {
    key: 'k',
    url: hostile,
    reason: hostile,
    error: hostile,
    attempts: hostile,
    evidence: 'evidence/../../outside.txt',
  };
  appendFileSync(join(dir, 'run/failed.jsonl'), `${JSON.stringify(forged)}\n`);

  const { code, stdout } = await forbear(dir, ['report', 'run']);
  assert.equal(code, 0);
  assert.match(
    stdout,
    /TCP connection.*First byte.*--connect-timeout \d+s --silence-timeout \d+s --total-timeout \d+s/s,
  );
  const page = readFileSync(join(dir, 'run/report.html'), 'utf8');
  assert.match(page, /x-note: &#60;b&#62;hi.*&#60;script&#62;alert/s);
  assert.match(page, /Content-Security-Policy" content="default-src 'none'/);
  assert.doesNotMatch(page, /<script|<img|<a |href=|'onload|url\(|\u202e|PRIVATE/);
  for (const heading of ['Outcomes over time', 'Worst hosts', 'What retries rescued', 'Latency', 'Failed URLs'])
    assert.ok(page.includes(heading));
});

test('a large body that is cut after it was accepted counts as one fault and one page', async (t) => {
  const [dir, body] = [scratch(t), Buffer.alloc(10 << 20)];
  const host = await serve(t, ({ tries }, response) => {
    response.writeHead(200, { 'content-length': body.length });
    if (tries > 1) response.end(body);
    else response.write(body.subarray(0, 9 << 20), () => response.socket.end());
  });
  writeList(dir, [host.url]);
  const { stdout } = await forbear(dir, ['fetch', 'list.txt', '--out', 'run', '-v']);
  assert.match(stdout, /accept \(ok\)\nundone .* \(body_cut\)\ntry 2 .* accept \(ok\)\n/);

  const log = records(dir, 'run/attempts.jsonl');
  assert.match(formatTrace(log).split('\n')[1], /: withdrawn \(body_cut\)$/);
  assert.deepEqual(replay(log), { matched: 2, difference: null });
  const { hosts, rescues } = writeReport(join(dir, 'run')).tally;
  const [{ attempts, pages, causes }] = hosts.values();
  assert.deepEqual([attempts, pages, [...causes], rescues.get('body_cut').rescued], [2, 1, [['body_cut', 1]], 1]);
});

test('a folder in format 1 gives a report', async (t) => {
  const dir = scratch(t);
  cpSync(new URL('../../fixtures/run-v1', import.meta.url), dir, { recursive: true });
  assert.match((await forbear(dir, ['report', '.'])).stdout, /^4 done, 5 failed, 4 pending, in 18 attempts\./);
});
