// Which of a body's codings come off. fetch forgives a compressed stream that stops halfway, and hands over one whose
// label it does not know still packed. Here neither passes as a page.
import { MAX_LAYERS } from '../../driver/leftover-coding.js';
import { ByteSource, type Read } from './byte-source.js';
import { CODECS, type Codec, GZIP, isGzip } from './codecs.js';
import { badResponse, networkError } from './errors.js';
import type { Head } from './exchange.js';

/** A body as it comes from the wire. */
export interface Chunks {
  read: Read;
  /** Every chunk has been read, and the body was whole. */
  readonly drained: boolean;
  /** Gives up whatever is still to come. */
  cancel(reason: unknown): void;
}

/** A body that came in one piece and decodes to no more than this is decoded in one call, which costs far less. */
const MAX_AT_ONCE = 512 * 1024;
/** Enough for a gzip header with a file name, and the tables of its first block. */
const SNIFF_BYTES = 2048;
/** Compressions that we may have no decoder for. Any other unknown name is a slip, most often a charset. */
const OTHER_COMPRESSION = /^(?:zstd|(?:x-)?compress|dcb|dcz)$/;

const GZIP_TYPE =
  /^application\/(?:x-)?(?:gzip|gunzip|gzip-compressed|gtar-compressed|compressed-tar|tgz|tar\+gzip)\b/i;
const TEXT_TYPE = /^text\/|json|xml|javascript/i;

/** The codings that a header names, in the order in which they were applied. */
function codingsIn(header: string | null): string[] {
  const names = header?.toLowerCase().split(/[\s,;]+/) ?? [];
  return names.filter((name) => CODECS.has(name) || OTHER_COMPRESSION.test(name));
}

/** Whether the file that was asked for is itself gzipped, by its type or else by its name. */
function namesGzipFile(headers: Headers, url: URL): boolean {
  const type = headers.get('content-type') ?? '';
  if (GZIP_TYPE.test(type)) return true;
  const saveAs = /filename\*?="?([^";]*)/i.exec(headers.get('content-disposition') ?? '')?.[1];
  const name = saveAs ?? url.pathname;
  // `rows.json.gz`, sent as JSON, is a text that is stored packed. A tarball is never that, but a page may be about one.
  return /\.(?:tar\.gz|tgz)$/i.test(name) ? !/html|json/i.test(type) : /\.gz$/i.test(name) && !TEXT_TYPE.test(type);
}

/** Whether there is another gzip stream within this one. */
async function isPackedTwice(source: ByteSource): Promise<boolean> {
  const start = new ByteSource(async () => undefined);
  start.unread(await source.peek(SNIFF_BYTES));
  const inner = GZIP.stream(start);
  const first = await new ByteSource(async () => (await inner.next()).value).take(2).catch(() => undefined);
  await inner.return(undefined);
  return first !== undefined && isGzip(first);
}

/**
 * A reader of the body with its codings taken off, no faster than it is read: a small body that expands without end
 * costs no memory. With `keepsArchives`, a `Content-Encoding` that only describes a gzip file is removed, and the file
 * is left packed.
 */
export async function decoded(body: Chunks, { status, headers }: Head, url: URL, keepsArchives = false): Promise<Read> {
  let content = codingsIn(headers.get('content-encoding'));
  const transfer = codingsIn(headers.get('transfer-encoding'));
  if (content.length + transfer.length === 0) return () => body.read();

  const source = new ByteSource(() => body.read());
  const isOneGzip = transfer.length === 0 && content.length === 1 && CODECS.get(content[0] ?? '') === GZIP;
  if (keepsArchives && isOneGzip && status < 300 && namesGzipFile(headers, url) && !(await isPackedTwice(source))) {
    headers.delete('content-encoding');
    content = [];
  }
  const chunks = decode(body, source, [...content, ...transfer].reverse());
  return async () => (await chunks.next()).value;
}

async function* decode(body: Chunks, source: ByteSource, layers: string[]): AsyncGenerator<Uint8Array, undefined> {
  const first = await source.read();
  if (!first) return;
  let bodyFailed = false;
  let last = new ByteSource(() =>
    source.read().catch((error) => {
      bodyFailed = true;
      throw error;
    }),
  );
  last.unread(first);

  try {
    if (layers.length > MAX_LAYERS) throw badResponse(`the body has ${layers.length} content encodings`);
    const codecs = layers.map(codecFor);
    const isAllHere = codecs.length === 1 && body.drained && (await source.peek(1)).length === 0;
    const whole = isAllHere ? atOnce(codecs[0], first) : undefined;
    if (whole) {
      if (whole.length > 0) yield whole;
      return;
    }
    for (const codec of codecs) {
      const chunks = codec.stream(last);
      last = new ByteSource(async () => (await chunks.next()).value);
    }
    for (let chunk = await last.read(); chunk; chunk = await last.read()) yield chunk;
  } catch (error) {
    throw bodyFailed ? error : networkError(error, true);
  } finally {
    body.cancel(undefined);
  }
}

function codecFor(name: string): Codec {
  const codec = CODECS.get(name);
  if (!codec) throw badResponse(`the body is in the encoding ${name}, which was not asked for and cannot be decoded`);
  return codec;
}

/** Nothing if the body is too large or not quite sound: the stream then deals with it. */
function atOnce(codec: Codec | undefined, bytes: Uint8Array): Uint8Array | undefined {
  try {
    return codec?.whole?.(bytes, { maxOutputLength: MAX_AT_ONCE });
  } catch {
    return undefined;
  }
}
