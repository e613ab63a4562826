// The browser stops a worker whose fetch has had no answer for 30 s, so our own timers must fire before that.
import type { CrawlOptions } from '../crawl/options.js';
import type { ResolvedPolicy } from '../engine.js';

const LIMIT_MS = 28_000;
const CONNECT_MS = 5000;
const SILENCE_MS = 20_000;

/** Lowers the timers that `options` does not set. `resolve` gives the policy that some options come to. */
export function withShortTimers(
  options: CrawlOptions,
  resolve: (options: CrawlOptions) => ResolvedPolicy,
): CrawlOptions {
  const usual = resolve(options).timeouts;
  const connectMs = options.timeouts?.connectMs ?? Math.min(usual.connectMs, CONNECT_MS);
  const silenceMs = options.timeouts?.silenceMs ?? Math.min(usual.silenceMs, SILENCE_MS);
  const lowered = { ...options, timeouts: { ...options.timeouts, connectMs, silenceMs } };
  const policy = resolve(lowered);
  const hosts = Object.entries(policy.hosts ?? {}).map(([host, each]) => [`hosts["${host}"].`, each] as const);
  for (const [path, { timeouts }] of [['', policy] as const, ...hosts]) {
    if (Math.min(timeouts.connectMs + timeouts.silenceMs, timeouts.totalMs) <= LIMIT_MS) continue;
    throw new TypeError(
      `${path}timeouts.connectMs (${timeouts.connectMs}) and silenceMs (${timeouts.silenceMs}) may add up to ${LIMIT_MS} at most: the browser stops a worker that has waited 30 s for a response`,
    );
  }
  return lowered;
}
