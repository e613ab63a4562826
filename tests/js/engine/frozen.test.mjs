// Every release must read what the releases before it stored. The fixtures are never written again.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { Engine } from 'forbear';
import { replay } from 'forbear/testing';
import { attempt, permitFor } from './rig.mjs';

const read = (name) => readFileSync(new URL(`../../fixtures/${name}`, import.meta.url), 'utf8');
const snapshot = JSON.parse(read('snapshot-v1.json'));
const open = () => new Engine({ watchNetwork: true }, { snapshot });

/** Each value under its path. */
function leaves(value, path = '') {
  if (typeof value !== 'object' || value === null) return [[path, value]];
  return Object.entries(value).flatMap(([key, inner]) => leaves(inner, `${path}.${key}`));
}

test('a version 1 snapshot opens whole, and only its probe is freed', () => {
  const kept = new Map(leaves(open().snapshot(snapshot.at)));
  // Of the first controller's pacer, only the rate means anything today.
  const today = (path) => path.replace('.learned.rate.perSecond', '.climb.start');
  const lasting = leaves(snapshot).filter(([path]) => !/\.pacer\.|\d\.version$/.test(path) || today(path) !== path);
  const lost = lasting.filter(([path, value]) => kept.get(today(path)) !== value);
  assert.deepEqual(
    lost.map(([path]) => path.split('.').at(-1)),
    ['probeUntil'],
  );
});

test('its pauses and breakers hold, less the time that has passed', () => {
  const [engine, now] = [open(), snapshot.at + 20_000];
  assert.deepEqual(engine.stats(now).paused, [
    { host: 'blocked.test', reason: 'blocked', waitMs: 90_000 },
    { host: 'blocked.test', identity: 'proxy', reason: 'blocked', waitMs: 90_000 },
    { host: 'limited.test', reason: 'server_wait', waitMs: 30_000 },
    { host: 'quota.test', identity: 'account', reason: 'quota_spent', waitMs: 60_000 },
    { host: 'resting.test', reason: 'server_wait', waitMs: 170_000 },
    { host: 'down.test', reason: 'breaker_open', waitMs: 30_000 },
  ]);
  assert.equal(engine.admit({ url: 'https://down.test/' }, now).reason, 'breaker_open');
});

test('its learned rate holds', () => {
  const [engine, now, url] = [open(), snapshot.at + 60_000, 'https://limited.test/'];
  attempt(engine, 'https://new.test/', { status: 200 }, now);
  permitFor(engine, url, now);
  assert.deepEqual(engine.admit({ url }, now), { action: 'wait', host: 'limited.test', reason: 'pace', waitMs: 582 });
});

test('a job that was stored between attempts goes on', () => {
  const [engine, stored] = [new Engine(), JSON.parse(read('job-v1.json'))];
  const { action, job } = attempt(engine, stored, { status: 200 }, stored.memo.failedAt + 5000);
  assert.equal(action, 'accept');
  assert.deepEqual([job.attempts, job.hops, job.firstUrl], [2, 1, 'https://moved.example/old']);
  assert.deepEqual(engine.stats(stored.memo.failedAt + 5000).rescued, [
    { cause: 'server_error', pages: 1, retries: 1, delayMs: 5000 },
  ]);
});

test('a job that has been to another origin and back remembers that', () => {
  const { job } = attempt(new Engine(), JSON.parse(read('job-left-origin-v1.json')), { status: 503 }, snapshot.at);
  assert.equal(job.leftOrigin, true);
});

test('attempts.jsonl in format 1 replays', () => {
  assert.deepEqual(replay(read('run-v1/attempts.jsonl')), { matched: 18, difference: null });
});

test('a version 1 log with proxies and sign-ins replays', () => {
  assert.deepEqual(replay(read('attempts-login-v1.jsonl')), { matched: 7, difference: null });
});

test('a version 1 log with a refusal under status 200, a hop to another origin and a resumed body replays', () => {
  assert.deepEqual(replay(read('run-quotas-v1/attempts.jsonl')), { matched: 8, difference: null });
});

test('version 2 of a host keeps what its stops have shown', () => {
  const host = JSON.parse(read('host-bans-v2.json'));
  const engine = new Engine({}, { snapshot: { ...snapshot, hosts: [host] } });
  const kept = new Map(leaves(engine.snapshot(snapshot.at).hosts[0]));
  for (const [path, value] of leaves(host)) assert.equal(kept.get(path), value, path);
});

test("a job's progress says when it was stored, so a clock that is set back finds the wait that was left", () => {
  const progress = JSON.parse(read('progress-v1.json'));
  const [{ core }, now] = [new Engine(), progress.at - 86_400_000];
  core.open(0, { isCrawl: true });
  core.push(0, progress, false, false, now);
  assert.equal(core.poll(now).until - now, 116);
});
