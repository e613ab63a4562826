import { type Listed, LOAD_WITH, type Load, type Loader } from '../../crawl/load.js';
import { parseUrl } from '../../crawl/task.js';
import { withoutPasswords } from '../../driver/message.js';
import { checkFunctions } from '../../driver/session.js';
import { describe } from '../../engine/convert.js';
import { parseRobots } from '../../engine/robots.js';
import { createFetch } from '../../fetch.js';
import { nodeTransport } from '../transport/index.js';
import { entriesOf, MOST_BYTES } from './file.js';
import type { Entry } from './xml.js';

/** The files above a sitemap. The protocol allows a robots.txt and one index. */
const DEEPEST = 5;
/** Twice what one index may list. It ends a server that makes up indexes without end. */
const MOST_FILES = 100_000;

/** A page that a sitemap lists, as a request for `crawl`. */
export interface SitemapEntry {
  url: string;
  /** `lastmod` is as it is written. */
  data: { lastmod?: string };
}

export interface SitemapOptions {
  /** Fetches the files. Default: the crawl that it is given to, or else a `createFetch` of its own. */
  fetch?(url: string): Promise<Response>;
  /** Gets the error of each listed sitemap that cannot be read. Default: the first is thrown, after all the others are read. */
  onError?(error: Error): void;
}

export function loadBy(fetch: (file: Listed) => Promise<Response>): Load {
  return async (file, mostBytes) => {
    const response = await fetch(file);
    if (!response.ok) {
      void response.body?.cancel().catch(() => undefined);
      throw new Error(`it was answered with ${response.status}`);
    }
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > mostBytes) break;
    }
    return { url: response.url || file.url, bytes: Buffer.concat(chunks) };
  };
}

/**
 * Marks a request that leaves the origin of `home`, other than for https: a file may list any URL, and the user's secrets
 * are for the site that they named. The mark is hidden, since it is for the crawl and no part of an entry.
 */
function marked<T extends { url: string }>(request: T, home: URL | undefined): T {
  const url = home && parseUrl(request.url);
  const isOffSite = url && (url.host !== home.host || (url.protocol !== home.protocol && url.protocol !== 'https:'));
  return isOffSite ? Object.defineProperty(request, 'offSite', { value: true }) : request;
}

/** One reading of a sitemap and all that it leads to. */
export class Walk {
  load: Load;
  readonly #onError: (error: Error) => void;
  readonly #seen = new Set<string>();

  constructor(load: Load, onError: (error: Error) => void) {
    this.load = load;
    this.#onError = onError;
  }

  /**
   * `name` is a URL, unless `bytes` are given. Each file is fetched whole before it is read, since a crawl may take hours
   * over its entries, and no server keeps a connection for that long. `above` is the first URL on the way to it.
   */
  async *read(name: string, bytes?: Uint8Array, depth = 0, above?: URL): AsyncGenerator<SitemapEntry, void> {
    const home = above ?? parseUrl(name);
    const listed: string[] = [];
    this.#seen.add(name);
    try {
      if (depth > DEEPEST) throw new Error(`it is under more than ${DEEPEST} indexes`);
      const file = bytes ? { url: undefined, bytes } : await this.load(marked({ url: name }, home), MOST_BYTES);
      const isRobots = parseUrl(name)?.pathname === '/robots.txt';
      for await (const { url, lastmod, isSitemap } of isRobots ? namedIn(file.bytes) : entriesOf(file.bytes)) {
        const full = URL.canParse(url) ? url : (parseUrl(url, file.url)?.href ?? url);
        if (!isSitemap) yield marked({ url: full, data: lastmod ? { lastmod } : {} }, home);
        else if (this.#isNew(full)) listed.push(full);
      }
    } catch (cause) {
      const why = (cause as Error | undefined)?.message ?? String(cause);
      const error = new Error(withoutPasswords(`cannot read the sitemap ${name}: ${why}`), { cause });
      if (depth === 0) throw error;
      this.#onError(error);
    }
    for (const url of listed) yield* this.read(url, undefined, depth + 1, home);
  }

  #isNew(url: string): boolean {
    if (this.#seen.has(url)) return false;
    if (!parseUrl(url)) {
      this.#onError(
        new Error(withoutPasswords(`cannot read the sitemap ${describe(url)}: it is no http or https URL`)),
      );
      return false;
    }
    if (this.#seen.add(url).size > MOST_FILES) throw new Error(`it leads to more than ${MOST_FILES} sitemaps`);
    return true;
  }
}

function namedIn(robots: Uint8Array): Entry[] {
  const { sitemaps } = parseRobots(robots);
  if (sitemaps.length === 0) throw new Error('it has no Sitemap line');
  return sitemaps.map((url) => ({ url, isSitemap: true }));
}

/**
 * The pages that a sitemap lists. `url` may also be that of an index of sitemaps, or of a robots.txt that names them.
 *
 * ```js
 * await crawl(sitemap('https://example.com/sitemap.xml'), { robots: 'mybot', onPage });
 * ```
 */
export function sitemap(url: string | URL, options: SitemapOptions = {}): AsyncGenerator<SitemapEntry, void> {
  const { href } = parseUrl(url) ?? {};
  if (!href) throw new TypeError(`sitemap needs an http or https URL, not ${withoutPasswords(describe(url))}`);
  const { fetch, onError } = options;
  checkFunctions({ fetch, onError });
  let own: SitemapOptions['fetch'];
  let failure: Error | undefined;
  let failAtEnd: ((error: unknown) => void) | undefined;
  const ownFetch = (each: string): Promise<Response> => {
    own ??= createFetch({ transport: nodeTransport() });
    return own(each);
  };
  const keepFirst = (error: Error): void => {
    failure ??= error;
  };
  const walk = new Walk(
    loadBy((file) => (fetch ?? ownFetch)(file.url)),
    onError ?? keepFirst,
  );
  async function* entries(root: string): AsyncGenerator<SitemapEntry, void> {
    try {
      yield* walk.read(root);
      if (failure) throw failure;
    } catch (error) {
      if (!failAtEnd) throw error;
      failAtEnd(error);
    }
  }
  const loader: Loader = {
    [LOAD_WITH](load, given) {
      if (!fetch) walk.load = load;
      failAtEnd = given;
    },
  };
  return Object.assign(entries(href), loader);
}
