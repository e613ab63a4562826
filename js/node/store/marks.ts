// The line of jobs.jsonl that says a request may have taken effect. It is all that keeps a POST from going twice.
import type { StoredJob } from '../../crawl/store.js';

export const canHaveMark = ({ method, idempotent }: StoredJob): boolean => method !== undefined || idempotent === false;

export const markOf = (key: string, sending: true | null = true): string => JSON.stringify({ key, sending });

/** Whether two texts differ by at most one character that was changed, added or lost. */
function isOneEditFrom(a: string, b: string): boolean {
  if (Math.abs(a.length - b.length) > 1) return false;
  let same = 0;
  while (same < a.length && a[same] === b[same]) same += 1;
  const rest = Math.max(a.length, b.length) - same - 1;
  return rest <= 0 || a.slice(-rest) === b.slice(-rest);
}

/** The keys whose mark a damaged text may hold, or may have been. */
export function* suspects(text: string, isWhole: boolean, keys: Iterable<string>): Generator<string> {
  for (const key of keys) {
    const mark = markOf(key);
    if (text.includes(mark) || (isWhole && isOneEditFrom(text, mark))) yield key;
  }
}
