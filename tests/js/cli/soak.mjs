// One list of GETs and POSTs, run again and again while it is killed, stopped, suspended and left without room.
import assert from 'node:assert/strict';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hash, randomNumbers } from '../../../dist/esm/testing/random.js';
import { scratch } from '../support/scratch.mjs';
import { answer, CLI, launch, pageFor, records, serve, writeList } from './support.mjs';

const [HOSTS, CONCURRENCY, SILENCE_MS, URLS_A_ROUND] = [3, 8, 2500, 60];
const MISHAPS = ['SIGKILL', 'SIGINT', 'full disk', 'SIGTERM', 'SIGSTOP'];
/** The unit of `ulimit -f`. */
const BLOCK_BYTES = 512;

const pathOf = (url) => new URL(url).pathname;
const isPost = (path) => Number(path.slice(1)) % 2 === 0;

/** Each five rounds have every mishap once, in a seeded order and at seeded points. Resolves to a line of counts. */
export async function soak(t, { seed, rounds }) {
  const [dir, random] = [scratch(t), randomNumbers(seed)];
  let onRequest = () => {};
  /** The POSTs that the server has carried out, and how often. */
  const effects = new Map();

  function respond({ path, method, tries }, response) {
    onRequest();
    const draw = randomNumbers(hash(`${seed} ${path} ${tries}`));
    if (tries === 1 && draw() < 0.05)
      return answer(response, method === 'POST' ? 429 : 503, '', { 'retry-after': '0' });
    if (method === 'POST') effects.set(path, (effects.get(path) ?? 0) + 1);
    setTimeout(() => answer(response, 200, pageFor(path)), draw() * 30);
  }
  const hosts = await Promise.all(Array.from({ length: HOSTS }, () => serve(t, respond)));
  const urls = Array.from({ length: rounds * URLS_A_ROUND }, (_, index) => `${hosts[index % HOSTS].url}/${index}`);
  writeList(
    dir,
    urls.map((url) => JSON.stringify(isPost(pathOf(url)) ? { url, method: 'POST', body: 'x' } : { url })),
  );
  const policy = { retry: { baseMs: 10 }, pace: { learn: false }, timeouts: { silenceMs: SILENCE_MS } };
  writeFileSync(join(dir, 'policy.json'), JSON.stringify(policy));
  const command = [
    CLI,
    'fetch',
    'list.txt',
    '--out',
    'run',
    '--policy',
    'policy.json',
    '-c',
    `${CONCURRENCY}`,
    '--json',
  ];
  const start = (blocks = 'unlimited') =>
    launch('sh', ['-c', `ulimit -f ${blocks}; exec "$@"`, 'sh', process.execPath, ...command], { cwd: dir });
  const sizeOf = (name) => statSync(join(dir, 'run', name), { throwIfNoEntry: false })?.size ?? 0;

  async function fillDisk() {
    const room = 5000 + random() * 20_000;
    const { code, stderr } = await start(Math.ceil((sizeOf('attempts.jsonl') + room) / BLOCK_BYTES));
    assert.equal(code, 2, stderr);
    assert.match(stderr, /Make room and run again/);
  }

  async function send(signal) {
    const running = start();
    const afterSome = () =>
      new Promise((resolve) => {
        let left = 1 + Math.floor(random() * 25);
        onRequest = () => --left === 0 && resolve();
        void running.then(resolve);
      });
    await afterSome();
    running.child.kill(signal);
    if (signal === 'SIGSTOP') {
      await sleep(SILENCE_MS * 1.2);
      running.child.kill('SIGCONT');
      await afterSome();
      running.child.kill('SIGINT');
    }
    const ending = await running;
    assert.equal(ending.signal ?? ending.code, signal === 'SIGKILL' ? signal : 130, ending.stderr);
    assert.doesNotMatch(ending.stderr, /damaged/);
  }

  /** The POSTs that the folder has as perhaps sent, with no result. */
  function inDoubt() {
    const lines = (name) =>
      readFileSync(join(dir, 'run', name), 'utf8')
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line));
    const marks = new Map(
      lines('jobs.jsonl').flatMap(({ key, sending }) => (sending === undefined ? [] : [[key, sending]])),
    );
    for (const { key } of lines('results.jsonl')) marks.delete(key);
    return lines('jobs.jsonl').flatMap(({ key, url }) => (url && marks.get(key) ? pathOf(url) : []));
  }

  const doubted = new Set();
  let deck = [];
  for (let round = 0; round < rounds; round++) {
    if (deck.length === 0) deck = [...MISHAPS];
    const [mishap] = deck.splice(Math.floor(random() * deck.length), 1);
    await (mishap === 'full disk' ? fillDisk() : send(mishap));
    const fresh = inDoubt().filter((path) => !doubted.has(path));
    // A kill can cost any POST that is under way, and a full disk one whose answer cannot be stored.
    const excused = { SIGKILL: fresh, 'full disk': fresh.filter((path) => effects.has(path)) }[mishap] ?? [];
    assert.deepEqual(fresh, excused, `seed ${seed}, round ${round}: ${mishap}`);
    assert.ok(fresh.length <= CONCURRENCY);
    for (const path of fresh) doubted.add(path);
  }
  const { stdout } = await start();

  const [results, failed] = [records(dir, 'run/results.jsonl'), records(dir, 'run/failed.jsonl')];
  const { total, done, pending } = JSON.parse(stdout.trim().split('\n').at(-1));
  assert.deepEqual({ total, done, pending }, { total: urls.length, done: results.length, pending: 0 });
  assert.deepEqual([...results, ...failed].map(({ url }) => url).sort(), urls.toSorted());
  for (const { url, file } of results) assert.equal(readFileSync(join(dir, 'run', file), 'utf8'), pageFor(pathOf(url)));
  assert.deepEqual(
    failed.map(({ url, reason }) => `${pathOf(url)} ${reason}`).sort(),
    [...doubted].map((path) => `${path} outcome_unknown`).sort(),
  );
  assert.deepEqual(
    [...effects].filter(([, times]) => times > 1),
    [],
  );
  assert.deepEqual(
    records(dir, 'run/attempts.jsonl').filter(({ reason }) => reason === 'timeout'),
    [],
  );
  return `seed ${seed}: ${rounds} mishaps, ${urls.length} URLs, ${done} done, ${failed.length} outcome_unknown, none sent twice`;
}
