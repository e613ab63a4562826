// The adapter stands on parts of Crawlee that are not public. Without one, requests would go round the engine unseen.
import { describe } from '../../engine/convert.js';
import type { Crawler, Methods } from './types.js';

export const METHODS = [
  'teardown',
  '_isTaskReadyFunction',
  '_defaultIsFinishedFunction',
  '_fetchNextRequest',
  '_runRequestHandler',
  '_requestFunctionErrorHandler',
] as const;
/** A crawler has one of these. */
export const SENDERS = ['_requestAsBrowser', '_navigationHandler'] as const;
export const ADAPTED = Symbol.for('forbear.crawlee');

const WANTED = 'crawler must be an HTTP or browser crawler of Crawlee 3';

function missingParts(crawler: Crawler): string[] {
  const has = (name: keyof Methods): boolean => typeof crawler[name] === 'function';
  const missing: string[] = METHODS.filter((name) => !has(name));
  if (!SENDERS.some(has)) missing.push(SENDERS.join(' or '));
  if (typeof crawler.autoscaledPoolOptions?.runTaskFunction !== 'function')
    missing.push('autoscaledPoolOptions.runTaskFunction');
  if (!('requestManager' in crawler)) missing.push('requestManager');
  return missing;
}

export function checkCrawler(given: { run(): unknown }): Crawler {
  if (typeof given?.run !== 'function') throw new TypeError(`${WANTED}, not ${describe(given)}`);
  const crawler = given as unknown as Crawler;
  if ('adaptiveRequestHandler' in crawler || 'renderingTypePredictor' in crawler) {
    throw new TypeError(
      'AdaptivePlaywrightCrawler cannot be adapted: its plain HTTP requests would go round forbear. Use a CheerioCrawler or a PlaywrightCrawler',
    );
  }
  const missing = missingParts(crawler);
  if (missing.length > 0) {
    throw new TypeError(
      `${WANTED}, and this ${crawler.constructor?.name} has no ${missing.join(', ')}. The adapter is tested with Crawlee 3.18: install that version, or use createRunner`,
    );
  }
  if (ADAPTED in crawler) throw new TypeError('this crawler has been adapted already');
  if (crawler.running) throw new TypeError('adapt the crawler before it runs');
  if (crawler.sameDomainDelayMillis > 0)
    throw new TypeError('sameDomainDelaySecs would work against the engine: set pace.perSecond in its place');
  return crawler;
}
