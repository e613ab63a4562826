// The native queue's simulation writes down its calls and their answers. The wasm build must give the same ones.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Engine } from 'forbear';
import { ROOT } from '../support/needs.mjs';
import { scratch } from '../support/scratch.mjs';

/** The caller that a native queue has. */
const OWN = 0;

function replay(trace) {
  const { policy, seed, options } = trace[0];
  let engine;
  const open = (snapshot) => {
    engine = new Engine(policy, { seed, snapshot });
    engine.core.open(OWN, options);
  };
  const calls = {
    start: () => open(),
    restore: ({ now }) => open(engine.snapshot(now)),
    push: ({ progress, canConfirm, now }) => engine.core.push(OWN, progress, false, canConfirm, now),
    poll: ({ now }) => engine.core.poll(now),
    outcome: ({ id, said, now }) => engine.core.handleOutcome(id, now, { said }),
    effect: ({ id, tookEffect, now }) => engine.core.handleEffect(id, tookEffect, now),
    done: ({ id, fault, now }) => engine.core.handleDone(id, fault, now),
    cancel: ({ id, now }) => engine.core.cancelJob(id, now),
  };
  for (const [index, entry] of trace.entries()) {
    const plain = (answer) => JSON.parse(JSON.stringify({ seed, index, answer }));
    assert.deepEqual(plain(calls[entry.call](entry)), plain(entry.answer));
  }
}

test('the same input gives the same output of the queue in wasm as natively', (t) => {
  const path = join(scratch(t), 'traces.json');
  const args = ['test', '--locked', '--quiet', '--test', 'queue', 'the_same_input_gives_the_same_output'];
  execFileSync('cargo', args, { cwd: ROOT, env: { ...process.env, FORBEAR_TRACES: path }, stdio: 'pipe' });
  const traces = JSON.parse(readFileSync(path, 'utf8'));
  assert.ok(traces.flat().length > 5000);
  for (const trace of traces) replay(trace);
});
