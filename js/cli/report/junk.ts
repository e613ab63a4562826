// The part of the report on pages that were not the ones wanted.
import type { JunkTally } from '../../crawl/junk.js';
import { count, plural, shorten } from '../format.js';
import { adviceOn, junkTotal } from '../junk.js';
import { type Html, html, table } from './html.js';

/** Of each kind, so that a flood of one cannot hide another. */
const HOSTS_SHOWN = 20;
const URL_CHARACTERS_SHOWN = 300;

export function junkSection(junk: JunkTally): Html | false {
  const groups = junk.groups();
  const lists = [...new Set(groups.map(({ kind }) => kind))].map((kind) => {
    const own = groups.filter((group) => group.kind === kind);
    const rows = own.slice(0, HOSTS_SHOWN).map(({ host, total, example }) => {
      const url = shorten(example.url, URL_CHARACTERS_SHOWN);
      const evidence = html`<code class="url">${url}</code><div class="soft">${example.evidence}</div>`;
      return [html`<code>${host}</code>`, evidence, count(total)];
    });
    return html`<details class="group" open><summary><b>${kind}</b>: ${plural(junkTotal(own), 'URL')}, ${adviceOn(kind)}</summary>
${table(['Host', 'An example, and its evidence', '#URLs'], rows)}
${own.length > rows.length && html`<p class="soft">And ${plural(own.length - rows.length, 'other host')}.</p>`}</details>`;
  });
  return (
    lists.length > 0 &&
    html`<section><h2>Junk</h2>
<p class="soft">These came as a success, and are not the page that was wanted. Each has <code>junk</code> in its line of results.jsonl or, if it was rejected, of failed.jsonl.</p>
${lists}</section>`
  );
}
