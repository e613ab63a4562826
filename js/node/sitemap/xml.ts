// The entries of a sitemap, an index of them, or an RSS or Atom feed, which the protocol allows in a sitemap's place.

/** Extensions nest five deep. The parser's time grows with the square of this. */
const DEEPEST = 32;

export interface Entry {
  /** As it is written. */
  url: string;
  lastmod?: string;
  /** It names another sitemap. */
  isSitemap?: boolean;
}

const ROOTS = ['urlset', 'sitemapindex', 'rss', 'feed'];
/** For each kind of entry, the children that hold its URL and its date. */
const KINDS = new Map([
  ['url', ['loc', 'lastmod']],
  ['sitemap', ['loc', 'lastmod']],
  ['item', ['link', 'pubdate']],
  ['entry', ['link', 'updated']],
]);

export async function* xmlEntries(texts: AsyncIterable<string>): AsyncGenerator<Entry> {
  const found: Entry[] = [];
  let depth = 0;
  /** Elements with another prefix than the root's are extensions, such as `image:loc`. */
  let root: { depth: number; prefix: string; isClosed?: true } | undefined;
  let open: { depth: number; kind: string; values: string[] } | undefined;
  let field: { index: number; text: string } | undefined;

  // Loaded here, so that a program that reads no sitemap does not pay for it as it starts.
  const { Parser } = await import('htmlparser2');
  const parser = new Parser(
    {
      onopentag(tag, { href, rel = 'alternate' }) {
        const [, prefix = '', name = ''] = /^(.*:)?(.*)$/s.exec(tag) ?? [];
        if (!root && name === 'html') throw new Error('it is a web page');
        if (++depth > DEEPEST) throw new Error(`its elements are nested more than ${DEEPEST} deep`);
        if (!root || root.isClosed) root = ROOTS.includes(name) ? { depth, prefix } : root;
        else if (prefix !== root.prefix && prefix !== '') return;
        else if (!open) open = KINDS.has(name) ? { depth, kind: name, values: [] } : undefined;
        else if (depth === open.depth + 1 && rel === 'alternate')
          field = { index: KINDS.get(open.kind)?.indexOf(name) ?? -1, text: href ?? '' };
      },
      ontext(text) {
        if (field) field.text += text;
      },
      onclosetag() {
        if (open && field && field.index >= 0) open.values[field.index] ??= field.text.trim();
        field = undefined;
        if (open?.depth === depth) {
          const [url, lastmod] = open.values;
          if (url) found.push({ url, lastmod: lastmod || undefined, isSitemap: open.kind === 'sitemap' });
          open = undefined;
        }
        if (root?.depth === depth) root.isClosed = true;
        depth -= 1;
      },
    },
    { xmlMode: true, lowerCaseTags: true },
  );
  // It is never told that the text has ended: it would close what is open, and make a URL of half of one.
  for await (const text of texts) {
    parser.write(text);
    yield* found.splice(0);
  }
  if (!root) throw new Error('it has no <urlset> or <sitemapindex>');
  if (!root.isClosed) throw new Error('it is cut short');
}
