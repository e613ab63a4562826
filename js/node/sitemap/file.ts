// One sitemap, from its bytes. They decide what it is: names and content types are often wrong.
import { constants, gunzipSync } from 'node:zlib';
import { ByteSource } from '../transport/byte-source.js';
import { GZIP, isGzip } from '../transport/codecs.js';
import { type Entry, xmlEntries } from './xml.js';

/** Of one file, unpacked. The protocol allows half of this. */
export const MOST_BYTES = 100 << 20;
/** The entries of this much text are held at once. */
const SLICE_BYTES = 64 << 10;

/** Whether a file that begins so is an XML sitemap or index. */
export function isXmlSitemap(start: Uint8Array): boolean {
  try {
    const some = start.subarray(0, 4096);
    const text = new TextDecoder().decode(
      isGzip(some) ? gunzipSync(some, { finishFlush: constants.Z_SYNC_FLUSH }) : some,
    );
    return /^\s*</.test(text) && /<(?:\w+:)?(?:urlset|sitemapindex)\b/i.test(text);
  } catch {
    return false;
  }
}

async function* unpacked(bytes: Uint8Array): AsyncGenerator<Uint8Array> {
  if (!isGzip(bytes)) {
    for (let at = 0; at < bytes.length; at += SLICE_BYTES) yield bytes.subarray(at, at + SLICE_BYTES);
    return;
  }
  try {
    const left = [bytes];
    yield* GZIP.stream(new ByteSource(async () => left.pop()));
  } catch (cause) {
    throw new Error('its gzip data is damaged or cut short', { cause });
  }
}

async function* texts(bytes: Uint8Array): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let size = 0;
  for await (const chunk of unpacked(bytes)) {
    size += chunk.length;
    if (Math.max(size, bytes.length) > MOST_BYTES) throw new Error(`it is over ${MOST_BYTES >> 20} MiB unpacked`);
    yield decoder.decode(chunk, { stream: true });
  }
}

async function* textEntries(all: AsyncIterable<string>): AsyncGenerator<Entry> {
  let [rest, hasUrls, hasOthers] = ['', false, false];
  function* read(lines: string[]): Generator<Entry> {
    for (const url of lines.map((line) => line.trim())) {
      if (/^https?:\/\//i.test(url)) {
        hasUrls = true;
        yield { url };
      } else hasOthers ||= url !== '';
    }
  }
  for await (const text of all) {
    const lines = text.split(/[\r\n]/);
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    yield* read(lines);
  }
  yield* read([rest]);
  if (hasOthers && !hasUrls) throw new Error('it is neither XML nor a list of URLs');
}

/** It throws what is wrong with the file, after the entries that came before that. */
export async function* entriesOf(bytes: Uint8Array): AsyncGenerator<Entry> {
  let isXml = false;
  for await (const text of texts(bytes)) {
    isXml = text.trimStart().startsWith('<');
    if (text.trim() !== '') break;
  }
  yield* (isXml ? xmlEntries : textEntries)(texts(bytes));
}
