// What a run says while it waits, and as it ends.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fit } from '../../../dist/esm/cli/summary.js';
import { panel } from '../../../dist/esm/cli/view/panel.js';
import { Watch } from '../../../dist/esm/cli/view/watch.js';
import { scratch } from '../support/scratch.mjs';
import { answer, forbear, pageFor, serve, writeList } from './support.mjs';

const FETCH = ['fetch', 'list.txt', '--out', 'run', '--per-host', '1'];
const pages = (host, count) => Array.from({ length: count }, (_, page) => `${host.url}/${page}`);

test('a long wait is told, --max-time leaves the rest pending, and the next run keeps to the wait', async (t) => {
  const dir = scratch(t);
  const host = await serve(t, ({ path }, response) =>
    path === '/2' ? answer(response, 429, '', { 'retry-after': '240' }) : answer(response, 200, pageFor(path)),
  );
  writeList(dir, pages(host, 5));
  for (const _ of ['first', 'resumed']) {
    const { code, stdout } = await forbear(dir, [...FETCH, '--max-time', '3s']);
    assert.equal(code, 3);
    assert.match(
      stdout,
      /waiting 127\S+ until .* UTC \(.*min.*\): it asked us to wait\. 3 URLs behind it, done by about/,
    );
    assert.match(stdout, /safe to stop.*same command resumes/);
    assert.match(
      stdout,
      /2 of 5 URLs done.*3 pending\..*sent before .*\n {2}Next {4}To go on, run the same command again\.\n$/s,
    );
    assert.equal(host.requests.length, 3);
  }
});

test('the panel has what is behind a long wait, and the time left goes by it', () => {
  const watch = new Watch(0);
  watch.progress({ total: 1000, done: 0, failed: 0, pending: 1000 });
  watch.progress({ total: 1000, done: 100, failed: 0, pending: 900 });
  const wait = { host: 'api.example', reason: 'quota_spent', waitMs: 900_000, urls: 900, endsAt: 8_101_000, at: 0 };
  watch.event({ type: 'long_wait', ...wait }, 0);
  const [, first, , ...rest] = panel(watch.status(1000), 1000, 80, (_, text) => text);
  assert.match(first, /about 2 h 15 min left$/);
  assert.deepEqual(rest, [
    'paused  api.example  14 min 59 s more: its quota is used up',
    '        until 1970-01-01 00:15:00 UTC, with 900 URLs behind it',
    'It is safe to stop with Ctrl-C: the same command resumes, and keeps to the wait.',
  ]);

  const words = (lines) => lines.join(' ').split(/[ ·█░]+/);
  const [wide, narrow] = [80, 40].map((columns) => panel(watch.status(1000), 1000, columns, (_, text) => text));
  assert.deepEqual(words(narrow), words(wide));
  assert.ok(narrow.every((line) => line.length <= 40));
});

test('on a narrow terminal the last lines break between words, and never in the command', () => {
  assert.deepEqual(fit('  Failed  6 not_found on shop.example: there is no such page', 40), [
    '  Failed  6 not_found on shop.example:',
    '          there is no such page',
  ]);
  assert.deepEqual(fit("  Next    npx forbear retry 'the run of last night'  (1 may work later)", 40), [
    "  Next    npx forbear retry 'the run of last night'",
    '          (1 may work later)',
  ]);
});

test('the last lines say what is missing and why, with one command, and nothing of trouble that was overcome', async (t) => {
  const dir = scratch(t);
  const host = await serve(t, ({ path, tries }, response) => {
    const page = Number(path.slice(1));
    const isFlaky = page >= 70 && page % 2 === 0 && tries === 1;
    answer(response, page === 1 ? 404 : page === 2 || isFlaky ? 500 : 200, pageFor(path));
  });
  writeList(dir, pages(host, 120));
  const { code, stdout } = await forbear(dir, [...FETCH, '--attempts', '2']);
  assert.equal(code, 1);
  assert.doesNotMatch(stdout, /alert/);
  assert.match(stdout, /1 not_found on 127\S+: there is no such page\n/);
  assert.match(stdout, /1 attempts_spent on 127\S+: it kept answering with an error\n/);
  assert.match(stdout, /\n {2}Next {4}forbear retry run {2}\(1 may work later\)\n$/);
  assert.equal(stdout.match(/forbear \w+/g).length, 1);
});
