// What `npm start` shows, once dist/ is built.
import { existsSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Engine } from 'forbear';
import { startPracticeServer } from 'forbear/testing';
import { DEFAULT_FOLDER, fetchCommand } from '../dist/esm/cli/commands/fetch.js';
import { describeHosts } from '../dist/esm/cli/commands/practice.js';
import { writeReport } from '../dist/esm/cli/commands/report.js';
import { EXIT } from '../dist/esm/cli/errors.js';
import { parseCommand } from '../dist/esm/cli/flags.js';
import { duration } from '../dist/esm/cli/format.js';
import { exitCodeOf, main } from '../dist/esm/cli/run.js';
import { runSession } from '../dist/esm/cli/session.js';
import { View } from '../dist/esm/cli/view/index.js';
import { lockFolder } from '../dist/esm/node/store/lock.js';

const PRACTICE_FOLDER = 'practice-run';
const PAGES = { healthy: 12, outage: 5 };

/** Short enough to watch, and with no jitter, so that the waits can be checked by eye. */
function practicePolicy(urls) {
  const host = (name) => new URL(urls[name]).host;
  return {
    retry: { baseMs: 1000, factor: 2, jitter: 0 },
    timeouts: { silenceMs: 5000 },
    block: { pauseMs: 3000 },
    pace: { learn: false },
    patienceMs: 10_000,
    hosts: { [host('healthy')]: { pace: { perSecond: 1 } } },
  };
}

/** The time covered by any of these `[from, to]` spans. */
function covered(spans) {
  let [total, reach] = [0, 0];
  for (const [from, to] of spans.toSorted((a, b) => a[0] - b[0])) {
    total += Math.max(0, to - Math.max(from, reach));
    reach = Math.max(reach, to);
  }
  return total;
}

/** What the engine announced for one host, beside the time that it was measured to have nothing in flight. */
function waitsOf(events) {
  const requests = events.filter(({ type }) => type === 'attempt').map(({ at, latencyMs }) => [at - latencyMs, at]);
  const [start, end] = [Math.min(...requests.map(([from]) => from)), Math.max(...requests.map(([, to]) => to))];
  const lastSend = Math.max(...requests.map(([from]) => from));
  const announced = events
    .filter(({ waitMs, at }) => waitMs && at < lastSend)
    .map(({ at, waitMs }) => [at, at + waitMs]);
  return { requests: requests.length, expected: covered(announced), actual: end - start - covered(requests) };
}

function printWaits(urls, events) {
  const row = (name, ...cells) => console.log(name.padEnd(12) + cells.map((cell) => `${cell}`.padStart(15)).join(''));
  const seconds = (ms) => `${(ms / 1000).toFixed(2)} s`;
  const total = { requests: 0, expected: 0, actual: 0 };
  row('\nCase'.padEnd(13), 'Requests', 'Expected wait', 'Actual wait');
  for (const [name, url] of Object.entries(urls)) {
    if (name === 'healthy') continue;
    const waits = waitsOf(events.filter(({ host }) => host === new URL(url).host));
    for (const key of Object.keys(total)) total[key] += waits[key];
    row(name, waits.requests, seconds(waits.expected), seconds(waits.actual));
  }
  console.log(`\nExpected total wait ${seconds(total.expected)}, actual total wait ${seconds(total.actual)}.`);
}

function printReport(dir) {
  console.log(`Open the report: ${pathToFileURL(resolve(writeReport(dir).path))}`);
}

/** The ports differ each time, so an earlier practice run is of no use. */
async function clearEarlierRun(dir) {
  if (!existsSync(join(dir, 'run.json'))) return;
  (await lockFolder(dir)).release();
  rmSync(dir, { recursive: true });
}

async function practise() {
  const dir = PRACTICE_FOLDER;
  await clearEarlierRun(dir);
  const server = await startPracticeServer();
  const { urls } = server;
  console.log(`Crawling the practice server, whose hosts each fail in one way:\n\n${describeHosts(server)}`);
  const list = Object.entries(urls).flatMap(([name, url]) =>
    Array.from({ length: PAGES[name] ?? 1 }, (_, index) => `${url}${name}${PAGES[name] ? `/${index + 1}` : ''}`),
  );
  const engine = new Engine(practicePolicy(urls));
  const view = new View({ dir, verbose: true });
  const events = [];
  const onEvent = (event) => {
    events.push(event);
    if (event.type !== 'breaker_opened') return;
    const url = `${urls.outage}outage/another`;
    const { reason, waitMs } = engine.admit({ url }, event.at);
    view.note({
      label: 'refused',
      tone: 'yellow',
      text: `${url}  not sent: ${reason}${waitMs ? `, ${duration(waitMs)} left` : ''}`,
    });
  };
  const session = { dir, view, settings: { policy: {}, headers: {} }, options: { engine, onEvent, requeue: false } };
  const { total, done, failed, interrupted, elapsedMs } = await runSession(list, session).finally(server.close);
  if (interrupted) return EXIT.interrupted;
  printWaits(urls, events);
  console.log(
    `${done} of ${total} URLs done in ${duration(elapsedMs)}. The 404 and the block page are meant to fail: ${failed} did.`,
  );
  printReport(dir);
  console.log('For a list of your own: npm start -- urls.txt');
  return failed === 2 ? EXIT.done : EXIT.someFailed;
}

async function fetchOwnList(args) {
  const code = await main(['fetch', ...args]);
  if (code === EXIT.couldNotRun || args.includes('--help') || args.includes('-h')) return code;
  const { values } = parseCommand('fetch', fetchCommand, args);
  if (!values['dry-run']) printReport(values.out || DEFAULT_FOLDER);
  return code;
}

export const start = (args) => exitCodeOf(args.length > 0 ? fetchOwnList(args) : practise());
