// The yardstick: what a careful person writes without forbear. Each request is retried by itself.
import { pageOf, Recorder } from './recorder';
import { type Attempt, CONCURRENCY, type Run, urlsOf, type World } from './world';

export const PLAIN = { attempts: 5, firstWaitMs: 500, timeoutMs: 30_000 };

/** As many as forbear's defaults put in flight. */
export const workersFor = ({ hosts }: World): number => Math.min(CONCURRENCY, 8 * Object.keys(hosts).length);

interface Answer {
  outcome: Attempt['outcome'];
  body?: string;
  retryAfterMs?: number;
}

async function ask({ clock, transport }: Recorder, url: string): Promise<Answer> {
  const timeout = new AbortController();
  const cancel = clock.setTimer(PLAIN.timeoutMs, () => timeout.abort());
  try {
    const response = await transport(url, { signal: timeout.signal });
    const retryAfterMs = 1000 * Number(response.headers.get('retry-after'));
    return { outcome: response.status, body: await response.text(), retryAfterMs };
  } catch {
    return { outcome: timeout.signal.aborted ? 'timeout' : 'network_error' };
  } finally {
    cancel();
  }
}

async function fetchWithRetries(recorder: Recorder, url: string): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    const { outcome, body = '', retryAfterMs } = await ask(recorder, url);
    if (outcome === 200) {
      recorder.attempt(url, { attempt, outcome, action: 'accept', reason: 'plain_ok' });
      return recorder.keep(url, body);
    }
    if (attempt === PLAIN.attempts) {
      recorder.attempt(url, { attempt, outcome, action: 'give_up', reason: 'attempts_spent' });
      return recorder.fail(url, 'attempts_spent');
    }
    const waitMs = retryAfterMs || PLAIN.firstWaitMs * 2 ** (attempt - 1);
    const reason = retryAfterMs ? 'plain_retry_after' : 'plain_backoff';
    recorder.attempt(url, { attempt, outcome, action: 'wait', reason, waitMs });
    await recorder.clock.sleep(waitMs);
  }
}

export function runPlainLoop(world: World): Promise<Run> {
  const recorder = new Recorder(world);
  // The hosts take turns, so that one in trouble does not hold every worker.
  const queue = urlsOf(world)
    .sort((a, b) => pageOf(a) - pageOf(b))
    .values();
  const work = async (): Promise<void> => {
    for (const url of queue) await fetchWithRetries(recorder, url);
  };
  return recorder.finish(Promise.all(Array.from({ length: workersFor(world) }, work)));
}
