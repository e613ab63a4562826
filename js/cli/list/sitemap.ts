// A sitemap as a list.
import type { Load } from '../../crawl/load.js';
import { MOST_BYTES } from '../../node/sitemap/file.js';
import { Walk } from '../../node/sitemap/index.js';
import { InputError } from '../errors.js';
import type { ListJob } from './entry.js';

export interface SitemapContext {
  load: Load;
  /** Gets what is wrong with a sitemap that another has listed. */
  onSkipped(message: string): void;
  /** Gets what is wrong with the first. Thrown, it would stop the pages that are already queued. */
  onFailed(error: InputError): void;
}

async function gather(chunks: AsyncIterable<Buffer>): Promise<Buffer> {
  const all: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    all.push(chunk);
    size += chunk.length;
    if (size > MOST_BYTES) break;
  }
  return Buffer.concat(all);
}

/** `name` is a URL, unless the file's `chunks` are given. */
export async function* readSitemap(
  name: string,
  chunks: AsyncIterable<Buffer> | undefined,
  { load, onSkipped, onFailed }: SitemapContext,
): AsyncGenerator<ListJob> {
  const bytes = chunks && (await gather(chunks));
  try {
    yield* new Walk(load, ({ message }) => onSkipped(message)).read(name, bytes);
  } catch (cause) {
    const { message } = cause as Error;
    const isPage = !chunks && /web page|neither XML/.test(message);
    onFailed(new InputError(isPage ? `${message}. To fetch one URL: echo URL | forbear fetch -` : message, { cause }));
  }
}
