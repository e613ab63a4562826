import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { duration, percent } from '../../../dist/esm/cli/format.js';
import { panel } from '../../../dist/esm/cli/view/panel.js';
import { Screen } from '../../../dist/esm/cli/view/screen.js';
import { Watch } from '../../../dist/esm/cli/view/watch.js';
import { scratch } from '../support/scratch.mjs';
import { answer, launch, serve, writeList } from './support.mjs';

const plain = (_, text) => text;

function busyRun() {
  const watch = new Watch(0);
  watch.unread = () => 89_000;
  watch.progress({ total: 10_000, done: 9000, failed: 0, pending: 1000 });
  watch.progress({ total: 11_000, done: 9990, failed: 10, pending: 1000 });
  watch.event({ type: 'breaker_opened', host: 'over.example', waitMs: 5000 }, 0);
  watch.event({ type: 'host_paused', host: 'shop.example', reason: 'blocked', waitMs: 130_000 }, 0);
  watch.event(
    { type: 'alert', host: `\x1b[2J${'long.'.repeat(3)}example`, signal: 'forbidden', baseline: 0.001, ratio: 0.2 },
    0,
  );
  return watch.status(10_000);
}

test("the panel shows this run's speed, the time left, pauses and alerts", () => {
  assert.deepEqual(panel(busyRun(), 10_000, 80, plain), [
    '',
    '█▓░░░░░░░░░░░░░░░░░░░░  10,000 of 100,000 · 100/s · about 15 min left',
    '9,990 done · 10 failed · 90,000 to go · 10 s so far',
    'paused  shop.example  2 min more: it served a block page',
    'alert   \\u001b[2Jlong.long.long.example: 403s rose from 0.1% to 20%',
  ]);
});

test('the screen erases exactly what it drew, and never draws more than fits', () => {
  const writes = [];
  const screen = new Screen({ rows: 3, write: (text) => writes.push(text) });
  screen.draw(['a', 'b', 'c', 'd']);
  screen.log('news');
  screen.draw([]);
  assert.deepEqual(writes, ['\x1b[?7la\nb\n\x1b[?7h', '\r\x1b[2A\x1b[Jnews\n']);
});

test('figures are rounded without misleading', () => {
  assert.deepEqual([0.24, 999.7, 59_600, 3_599_900, 5_400_000].map(duration), [
    '0.2 ms',
    '1 s',
    '1 min',
    '1 h',
    '1 h 30 min',
  ]);
  assert.deepEqual([0, 1e-6, 0.999999, 1].map(percent), ['0%', '<0.1%', '99.9%', '100%']);
});

/** What `npm start` runs after its build. */
function start(cwd, ...args) {
  const script = JSON.stringify(new URL('../../../scripts/start-run.mjs', import.meta.url));
  const code = `process.exitCode = await (await import(${script})).start(${JSON.stringify(args)})`;
  return launch(process.execPath, ['--input-type=module', '-e', code], { cwd });
}

test('npm start shows every case, compares the waits, and leaves a report', async (t) => {
  const dir = scratch(t);
  const { code, stdout } = await start(dir);
  assert.equal(code, 0);
  const shown = [
    '429 .* wait 2',
    'try 3 .*flaky  200',
    '404 .* give_up',
    'dead_letter \\(blocked',
    'slow  timeout',
    'cut  body_cut',
    'refused .* left',
    'breaker closed',
  ];
  for (const line of shown) assert.match(stdout, new RegExp(line));
  const [expected, actual] = /Expected total wait ([\d.]+) s, actual total wait ([\d.]+) s/
    .exec(stdout)
    .slice(1)
    .map(Number);
  assert.ok(expected > 5 && actual > expected * 0.7);
  assert.ok(existsSync(join(dir, 'practice-run/report.html')));
});

test("npm start runs on the user's own list", async (t) => {
  const [dir, host] = [scratch(t), await serve(t, (_, response) => answer(response, 200, 'hello'))];
  writeList(dir, [host.url]);
  assert.equal((await start(dir, 'list.txt')).code, 0);
  assert.ok(existsSync(join(dir, 'forbear-run/report.html')));
});
