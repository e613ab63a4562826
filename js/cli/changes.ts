import type { Changes } from '../crawl/options.js';
import { count } from './format.js';

/** What a refresh has found, in a line. */
export function describeChanges({
  new: added = 0,
  changed = 0,
  unchanged = 0,
  resent = 0,
  gone = 0,
}: Partial<Changes>): string {
  const whole = resent > 0 ? ` (${count(resent)} of them sent whole)` : '';
  return `${count(added)} new, ${count(changed)} changed, ${count(unchanged + resent)} unchanged${whole}, ${count(gone)} gone`;
}
