import type { Shared } from './visit.js';

/** Asks the user's `scope`. A fault in it stops the crawl, and is not taken for a no. */
export function isInScope({ options, ledger, stop }: Shared, url: string, depth: number, from: string): boolean {
  if (!options.scope) return true;
  try {
    const answer: unknown = options.scope(url, { depth, from });
    if (answer instanceof Promise) throw new TypeError('scope must answer at once, and not with a promise');
    return Boolean(answer);
  } catch (error) {
    ledger.hasLostLinks = true;
    stop(error);
    return false;
  }
}
