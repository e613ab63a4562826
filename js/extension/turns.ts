// Which of a host's pages are tried first, after it has waited for a sign-in.
import type { StoredJob } from '../crawl/store.js';
import { parseUrl } from '../crawl/task.js';
import type { SignIn } from './database.js';

/**
 * Moves the host's jobs up to the one that was refused last to the end. Pages that are closed even to a user who has
 * signed in would otherwise lead every slice, pause the host again, and keep the pages behind them waiting for ever.
 */
export function startAfter(jobs: StoredJob[], { url }: SignIn): StoredJob[] {
  const refused = parseUrl(url);
  const passed = new Set<StoredJob>();
  for (const job of jobs) {
    const own = parseUrl(job.url);
    if (!own || own.host !== refused?.host) continue;
    passed.add(job);
    if (own.pathname === refused.pathname && own.search === refused.search)
      return [...jobs.filter((each) => !passed.has(each)), ...passed];
  }
  return jobs;
}
