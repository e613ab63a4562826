import type { DriverOptions } from '../../driver/session.js';
import type { ResolvedPolicy } from '../../engine.js';
import type { Crawler } from './types.js';

/** A crawler does not keep which options it was given, so one counts as set if it differs from Crawlee's default. */
const DEFAULTS = { maxRequestRetries: 3, maxSessionRotations: 10, navigationTimeoutMillis: 30_000 };

/** A line for each option of the crawler that no longer does what it says, unless `given` has its counterpart. */
export function overriddenOptions(crawler: Crawler, given: DriverOptions, policy: ResolvedPolicy): string[] {
  const isSet = (name: keyof typeof DEFAULTS): boolean => (crawler[name] ?? DEFAULTS[name]) !== DEFAULTS[name];
  const { maxRequestRetries = 0, navigationTimeoutMillis = 0 } = crawler;
  const { attempts } = policy.retry;
  const lines: string[] = [];

  if (isSet('maxRequestRetries') && given.retry?.attempts === undefined && attempts !== maxRequestRetries + 1) {
    lines.push(
      `maxRequestRetries (${maxRequestRetries}) now counts only errors in your hooks and handlers. A request gets ${attempts} attempts: set retry.attempts to change that`,
    );
  }
  const rotating = Object.entries({
    retryOnBlocked: crawler.retryOnBlocked,
    maxSessionRotations: isSet('maxSessionRotations'),
    blockedStatusCodes: crawler.sessionPoolOptions?.blockedStatusCodes?.length,
  });
  for (const [name, value] of given.block === undefined ? rotating : []) {
    if (value)
      lines.push(`${name} is overridden: a block pauses the host for all sessions. The policy's block sets how`);
  }
  for (const name of ['ignoreHttpErrorStatusCodes', 'additionalHttpErrorStatusCodes'] as const) {
    if (crawler[name]?.size)
      lines.push(`${name} is overridden: forbear decides which statuses are retried, and keeps a 5xx from the handler`);
  }
  const { silenceMs } = policy.timeouts;
  const isCutShort = '_requestAsBrowser' in crawler && navigationTimeoutMillis > silenceMs;
  if (isSet('navigationTimeoutMillis') && isCutShort && given.timeouts?.silenceMs === undefined) {
    lines.push(
      `navigationTimeoutSecs (${navigationTimeoutMillis / 1000}) is overridden: a request is dropped after ${silenceMs / 1000} s of silence. Set timeouts.silenceMs to change that`,
    );
  }
  const { minConcurrency = 1 } = crawler.autoscaledPoolOptions;
  const { concurrency } = policy.pace;
  if (minConcurrency > concurrency && given.pace?.concurrency === undefined) {
    lines.push(
      `minConcurrency (${minConcurrency}) is overridden: one host gets ${concurrency} requests at once. Set pace.concurrency to change that`,
    );
  }
  return lines;
}
