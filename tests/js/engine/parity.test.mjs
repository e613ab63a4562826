// The native build's simulation writes down its calls and their answers. The wasm build must give the same ones.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Engine } from 'forbear';
import { ROOT } from '../support/needs.mjs';
import { scratch } from '../support/scratch.mjs';

function nativeTraces(folder) {
  const path = join(folder, 'traces.json');
  const args = ['test', '--locked', '--quiet', '--test', 'engine', 'the_same_seed_gives_the_same_trace'];
  execFileSync('cargo', args, { cwd: ROOT, env: { ...process.env, FORBEAR_TRACES: path }, stdio: 'pipe' });
  return JSON.parse(readFileSync(path, 'utf8'));
}

function replay(trace) {
  const { policy, seed } = trace[0];
  const permits = new Map();
  let engine;
  const calls = {
    start() {
      engine = new Engine(policy, { seed });
    },
    admit({ job, now }, index) {
      const { permit, ...step } = engine.admit(job, now);
      permits.set(index, permit);
      return step;
    },
    report({ sent, outcome, now, status }, index) {
      const decision = engine.report(permits.get(sent), outcome, now);
      const { url, identity } = trace[sent].job;
      assertSame(engine.host(url, now, identity), status, { seed, index });
      return decision;
    },
    cancel: ({ sent, now }) => engine.cancel(permits.get(sent), now),
    restart({ now }) {
      const snapshot = engine.snapshot(now);
      engine = new Engine(policy, { seed, snapshot });
      return snapshot;
    },
    echo({ host, now }) {
      const state = engine.exportHost(host, now);
      engine.mergeHost(state, now);
      return state;
    },
  };
  for (const [index, entry] of trace.entries()) {
    const answer = calls[entry.call](entry, index);
    assertSame(answer, entry.answer, { seed, index });
  }
}

/** Compares as JSON. `where` is there to show up in the difference. */
function assertSame(wasm, native, where) {
  const plain = (answer) => JSON.parse(JSON.stringify({ ...where, answer }));
  assert.deepEqual(plain(wasm), plain(native));
}

test('wasm gives the same steps, decisions and state as the native build, to the last bit', (t) => {
  const traces = nativeTraces(scratch(t));
  assert.ok(traces.flat().length > 5000);
  for (const trace of traces) replay(trace);
});
