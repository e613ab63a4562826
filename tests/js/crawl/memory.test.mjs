import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Engine } from 'forbear';
import { counts, rig } from './support.mjs';

test('uploads from a generator are read ahead by their bytes', async () => {
  let [pulled, mostAhead] = [0, 0];
  const body = 'x'.repeat(1_000_000);
  function* uploads() {
    while (pulled < 60) yield { url: `https://a.test/${pulled++}`, method: 'PUT', body, key: `${pulled}` };
  }
  const onProgress = ({ done }) => (mostAhead = Math.max(mostAhead, pulled - done));
  const { summary } = await rig({ wrap: () => async () => new Response('stored') }).run(uploads(), { onProgress });
  assert.deepEqual(summary, counts(60, 60));
  assert.ok(mostAhead >= 32 && mostAhead <= 36, `${mostAhead}`);
});

test('when the queue is full, add says so, and its page is a dead letter whose links come with its next try', async (t) => {
  const engine = new Engine();
  const isFull = t.mock.method(engine.core, 'isFull', () => true);
  const options = { engine, seed: undefined, onPage: (_, { add }) => add('/link') };
  const { summary, failures } = await rig({ script: [200] }).run(['https://a.test/'], options);
  const failure = failures.get('https://a.test/');
  assert.deepEqual([summary, failure.retryable], [counts(1, 0, 1), true]);
  assert.match(failure.error, /queue is full/);
  isFull.mock.restore();
  assert.deepEqual((await rig({ script: [200] }).run([failure.url], options)).summary, counts(2, 2));
});
