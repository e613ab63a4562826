// What the folder's last refresh has found.
import type { Changes } from '../../crawl/options.js';
import type { Failure } from '../../crawl/store.js';
import { currentResults, isGone } from '../../node/store/refresh.js';
import { describeChanges } from '../changes.js';
import { count, shorten } from '../format.js';
import { type Html, html } from './html.js';

const LISTED = [
  ['new', 'New'],
  ['changed', 'Changed'],
  ['gone', 'Gone'],
] as const;
const URLS_SHOWN = 100;
const URL_CHARACTERS = 200;

export interface Found {
  counts: Partial<Changes>;
  /** The first few of each kind. */
  urls: Map<string, string[]>;
}

/** Gives nothing for a folder that has had no refresh. */
export function changesIn(dir: string, failed: Map<string, Failure>): Found | undefined {
  const found: Found = { counts: {}, urls: new Map() };
  for (const { key, url, change } of currentResults(dir)) {
    const failure = failed.get(key);
    const kind = failure && isGone(failure) ? 'gone' : change;
    if (!kind) continue;
    found.counts[kind] = (found.counts[kind] ?? 0) + 1;
    const urls = found.urls.get(kind) ?? [];
    if (urls.length < URLS_SHOWN) found.urls.set(kind, [...urls, url]);
  }
  return found.urls.size > 0 ? found : undefined;
}

export function changesSection({ counts, urls }: Found): Html {
  const lists = LISTED.map(([kind, title]) => {
    const [shown = [], total = 0] = [urls.get(kind), counts[kind]];
    const items = shown.map((url) => html`<li><code>${shorten(url, URL_CHARACTERS)}</code></li>`);
    const more = total > shown.length && html`<li>and ${count(total - shown.length)} more</li>`;
    return total > 0 && html`<details><summary>${title}: ${count(total)}</summary><ul>${items}${more}</ul></details>`;
  });
  return html`<section><h2>The last refresh</h2><p>${describeChanges(counts)}.</p>${lists}</section>`;
}
