// Each compression, read to its own end and no further: a stream that stops short is an error, and bytes after a whole
// one are not. Node's stream classes tell neither apart by themselves.
import type { Transform } from 'node:stream';
import zlib from 'node:zlib';
import type { ByteSource } from './byte-source.js';
import { coded, codeOf } from './errors.js';

type Decoded = AsyncGenerator<Uint8Array, undefined>;
type Decoder = Transform & zlib.Zlib;

export interface Codec {
  stream(source: ByteSource): Decoded;
  /** Decodes a sound body in one call. */
  whole?(bytes: Uint8Array, options: { maxOutputLength: number }): Uint8Array;
}

const cut = (): Error => coded('Z_BUF_ERROR', 'unexpected end of file');

/** Writes one chunk, and gives what comes of it, no faster than that is read. */
async function* feed(decoder: Decoder, chunk: Uint8Array): Decoded {
  let isTaken = false;
  let wake = (): void => {};
  const onChange = (): void => wake();
  decoder.on('readable', onChange).on('error', onChange);
  decoder.write(chunk, () => {
    isTaken = true;
    wake();
  });
  for (;;) {
    if (decoder.errored) throw decoder.errored;
    const output: Uint8Array | null = decoder.read();
    if (output) yield output;
    else if (isTaken) break;
    else await new Promise<void>((resolve) => (wake = resolve));
  }
  decoder.off('readable', onChange).off('error', onChange);
}

/** Offers one more byte. A decoder that has finished leaves it, or (zstd) finds that it begins no frame. */
async function hasFinished(decoder: Decoder): Promise<boolean> {
  const taken = decoder.bytesWritten;
  try {
    for await (const _ of feed(decoder, new Uint8Array(1)));
    return decoder.bytesWritten === taken;
  } catch (error) {
    return codeOf(error) === 'ZSTD_error_prefix_unknown';
  }
}

/** Decodes one stream, and leaves what follows it in `source`. */
async function* decodeWith(decoder: Decoder, source: ByteSource): Decoded {
  try {
    let given = 0;
    for (let chunk = await source.read(); chunk; chunk = await source.read()) {
      yield* feed(decoder, chunk);
      given += chunk.length;
      if (decoder.bytesWritten < given) return void source.unread(chunk.subarray(decoder.bytesWritten - given));
    }
    if (!(await hasFinished(decoder))) throw cut();
  } finally {
    decoder.destroy();
  }
}

export const isGzip = (bytes: Uint8Array): boolean => bytes[0] === 0x1f && bytes[1] === 0x8b;

/** Passes over a member's header (RFC 1952): ten bytes, and the optional parts that its flags name. */
async function skipGzipHeader(source: ByteSource): Promise<void> {
  const take = async (length: number): Promise<Buffer> => {
    const bytes = await source.take(length);
    if (bytes.length < length) throw cut();
    return bytes;
  };
  if (!isGzip(await take(2))) throw coded('Z_DATA_ERROR', 'incorrect header check');
  const flags = (await take(8)).readUInt8(1);
  const [checksum, extra, name, comment] = [2, 4, 8, 16].map((bit) => flags & bit);
  if (extra) await take((await take(2)).readUInt16LE());
  for (const text of [name, comment]) if (text) while ((await take(1))[0] !== 0);
  if (checksum) await take(2);
}

/** Some servers leave out a trailer's numbers, or its last. None writes half of one, so that is a cut. */
async function checkTrailer(source: ByteSource, expected: Buffer): Promise<void> {
  const found = await source.take(expected.length);
  const agrees = (length: number): boolean => found.subarray(0, length).equals(expected.subarray(0, length));
  const whole = found.length - (found.length % 4);
  if (!agrees(whole)) throw coded('Z_DATA_ERROR', 'incorrect data check');
  if (found.length > whole && agrees(found.length)) throw cut();
}

/** zlib's own gunzip fails on bytes after the last member, and cannot tell a missing trailer from half a page. */
async function* gunzip(source: ByteSource): Decoded {
  do {
    await skipGzipHeader(source);
    let [checksum, size] = [0, 0];
    for await (const chunk of decodeWith(zlib.createInflateRaw(), source)) {
      [checksum, size] = [zlib.crc32(chunk, checksum), size + chunk.length];
      yield chunk;
    }
    const trailer = Buffer.alloc(8);
    trailer.writeUInt32LE(checksum, 0);
    trailer.writeUInt32LE(size >>> 0, 4);
    await checkTrailer(source, trailer);
  } while (isGzip(await source.peek(2)));
}

/** Some servers send `deflate` without its zlib wrapper, whose first byte names method 8. */
const isWrapped = (bytes: Uint8Array): boolean => ((bytes[0] ?? 0) & 0x0f) === 8;

/** The Adler-32 checksum (RFC 1950), of which zlib exports none. */
function adler32(bytes: Uint8Array, before: number): number {
  let [low, high] = [before & 0xffff, before >>> 16];
  for (const byte of bytes) {
    low = (low + byte) % 65_521;
    high = (high + low) % 65_521;
  }
  return high * 0x10000 + low;
}

async function* inflate(source: ByteSource): Decoded {
  if (!isWrapped(await source.peek(1))) return yield* decodeWith(zlib.createInflateRaw(), source);
  await source.take(2);
  let checksum = 1;
  for await (const chunk of decodeWith(zlib.createInflateRaw(), source)) {
    checksum = adler32(chunk, checksum);
    yield chunk;
  }
  const trailer = Buffer.alloc(4);
  trailer.writeUInt32BE(checksum);
  await checkTrailer(source, trailer);
  // The layer beneath checks its own end only when it is read to there.
  await source.peek(1);
}

export const GZIP: Codec = { stream: gunzip, whole: zlib.gunzipSync };

export const CODECS = new Map<string, Codec>([
  ['gzip', GZIP],
  ['x-gzip', GZIP],
  [
    'deflate',
    {
      stream: inflate,
      whole: (bytes, options) => (isWrapped(bytes) ? zlib.inflateSync : zlib.inflateRawSync)(bytes, options),
    },
  ],
  ['br', { stream: (source) => decodeWith(zlib.createBrotliDecompress(), source), whole: zlib.brotliDecompressSync }],
]);

/** zstd is not asked for: that its decoder shows a cut is no documented behaviour. One sent anyway is read. */
export const ACCEPT_ENCODING = 'gzip, deflate, br';

/** Node has zstd from 22.15. */
const { createZstdDecompress } = zlib as { createZstdDecompress?: (options: object) => Decoder };
/** `ZSTD_d_windowLogMax`: HTTP allows a window of 8 MB (RFC 9659), where the decoder would allocate up to 128. */
const ZSTD_OPTIONS = { params: { 100: 23 } };

if (createZstdDecompress) {
  CODECS.set('zstd', {
    async *stream(source): Decoded {
      do yield* decodeWith(createZstdDecompress(ZSTD_OPTIONS), source);
      while ((await source.peek(1)).length > 0);
    },
  });
}
