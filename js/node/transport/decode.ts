// fetch forgives a compressed stream that stops halfway, and hands over half a page. Here that is an error.
import { pipeline, Readable, type Transform } from 'node:stream';
import zlib from 'node:zlib';
import { coded, networkError } from './errors.js';
import { wholeZstdFrames } from './zstd-frames.js';

/** A body as it comes from the wire. */
export interface Chunks {
  read(): Promise<Uint8Array | undefined>;
  /** Every chunk has been read, and the body was whole. */
  readonly drained: boolean;
  /** Gives up whatever is still to come. */
  cancel(reason: unknown): void;
}

interface Codec {
  streams(): Transform[];
  whole?(bytes: Uint8Array, options: { maxOutputLength: number }): Uint8Array;
}

/** Node has zstd from 22.15. */
const { createZstdDecompress } = zlib as { createZstdDecompress?: (options: object) => Transform };
/** `ZSTD_d_windowLogMax`: HTTP allows a window of 8 MB (RFC 9659), where the decoder would allocate up to 128. */
const ZSTD_OPTIONS = { params: { 100: 23 } };

const GZIP: Codec = { streams: () => [zlib.createGunzip()], whole: zlib.gunzipSync };
const CODECS = new Map<string, Codec>([
  ['gzip', GZIP],
  ['x-gzip', GZIP],
  ['deflate', { streams: () => [zlib.createInflate()], whole: zlib.inflateSync }],
  ['br', { streams: () => [zlib.createBrotliDecompress()], whole: zlib.brotliDecompressSync }],
]);
if (createZstdDecompress)
  CODECS.set('zstd', { streams: () => [wholeZstdFrames(), createZstdDecompress(ZSTD_OPTIONS)] });
/** What some servers send as `deflate`: the stream without its zlib wrapper. */
const RAW_DEFLATE: Codec = { streams: () => [zlib.createInflateRaw()], whole: zlib.inflateRawSync };

export const ACCEPT_ENCODING = `gzip, deflate, br${CODECS.has('zstd') ? ', zstd' : ''}`;

/** Each layer multiplies the size of a bomb, and no honest server uses more. */
const MAX_LAYERS = 3;
/** A body that came in one piece and decodes to no more than this is decoded in one call, which costs far less. */
const MAX_AT_ONCE = 512 * 1024;

/** Decodes only as fast as it is read, so a small body that expands without end costs no memory. */
export function decoded(body: Chunks, contentEncoding: string | null): Chunks['read'] {
  const names = contentEncoding?.toLowerCase().split(',') ?? [];
  const layers = names.map((name) => name.trim()).filter((name) => name !== '' && name !== 'identity');
  // As in fetch, a body with an unknown encoding is left as it is: some servers put a charset there.
  if (layers.length === 0 || !layers.every((name) => CODECS.has(name))) return () => body.read();
  const chunks = decode(body, layers.reverse());
  return async () => (await chunks.next()).value;
}

async function* decode(body: Chunks, layers: string[]): AsyncGenerator<Uint8Array, undefined> {
  const first = await body.read();
  if (!first) return;
  let bodyFailed = false;
  async function* encoded() {
    try {
      for (let chunk: Uint8Array | undefined = first; chunk; chunk = await body.read()) yield chunk;
    } catch (error) {
      bodyFailed = true;
      throw error;
    }
  }

  try {
    if (layers.length > MAX_LAYERS)
      throw coded('FORBEAR_BAD_RESPONSE', `the body has ${layers.length} content encodings`);
    const codecs = layers.flatMap((name) => CODECS.get(name) ?? []);
    if (layers[0] === 'deflate' && ((first[0] ?? 0) & 0x0f) !== 8) codecs[0] = RAW_DEFLATE;

    const whole = body.drained && codecs.length === 1 ? atOnce(codecs[0], first) : undefined;
    if (whole) {
      if (whole.length > 0) yield whole;
      return;
    }
    const streams = codecs.flatMap((codec) => codec.streams());
    // The last stream's reader sees any error.
    pipeline([Readable.from(encoded(), { objectMode: false }), ...streams], () => {});
    yield* streams.at(-1) as Transform;
  } catch (error) {
    throw bodyFailed ? error : networkError(error, true);
  } finally {
    body.cancel(undefined);
  }
}

/** Nothing if the body is too large or damaged: the stream then deals with it. */
function atOnce(codec: Codec | undefined, bytes: Uint8Array): Uint8Array | undefined {
  try {
    return codec?.whole?.(bytes, { maxOutputLength: MAX_AT_ONCE });
  } catch {
    return undefined;
  }
}
