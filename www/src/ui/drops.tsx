import type { Drop } from '../sim/world';
import { count, dropWords } from './words';

const MOST_NAMED = 5;

/** The pages of one lane that were never got, by reason. Some were never sent, and have no mark in the plot. */
export function Drops({ drops }: { drops: Drop[] }) {
  if (drops.length === 0) return null;
  return (
    <ul class="drops" aria-label="Dropped pages">
      {[...new Set(drops.map(({ reason }) => reason))].map((reason) => {
        const pages = drops.flatMap((drop) => (drop.reason === reason ? drop.page : [])).sort((a, b) => a - b);
        return (
          <li key={reason}>
            <b>{count(pages.length)} dropped</b> ({pages.length === 1 ? 'page' : 'pages'}{' '}
            {pages.slice(0, MOST_NAMED).join(', ')}
            {pages.length > MOST_NAMED && ', …'}): <code>{reason}</code>. {dropWords(reason)}
          </li>
        );
      })}
    </ul>
  );
}
