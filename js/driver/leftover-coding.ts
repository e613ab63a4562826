// fetch does not decode a transfer coding, nor a list of content codings with a stray word in it (`gzip, utf-8`).
import type { Reply } from './transport.js';

/** Whether the headers name a compression that fetch may have left on. */
export function mayLeaveCoding(headers: Headers): boolean {
  const content = headers.get('content-encoding') ?? '';
  const isPlainList = /^(?:\s*(?:(?:x-)?gzip|deflate|br|zstd)\s*(?:,|$))*$/i.test(content);
  return /gzip|deflate|\bbr\b|zstd/i.test(`${isPlainList ? '' : content} ${headers.get('transfer-encoding') ?? ''}`);
}

/** Only gzip can be told by its first bytes. Of the others it shows only that a text is none. */
function refuseIfPacked(start: Uint8Array, headers: Headers): void {
  const isText = /^text\/|json|xml|^$/i.test(headers.get('content-type') ?? '');
  if (!isText || !start.subarray(0, 256).some((byte) => byte > 0 && byte < 9)) return;
  const cause = Object.assign(new Error('fetch has left the body compressed'), { code: 'FORBEAR_BAD_RESPONSE' });
  throw new TypeError('terminated', { cause });
}

/** Reads the body, through gzip if it still begins as gzip does. */
export function withoutCoding(read: Reply['read'], headers: Headers): Reply['read'] {
  let next: Reply['read'] | undefined;
  return async () => {
    if (next) return next();
    const first = await read();
    next = read;
    if (first?.[0] !== 0x1f || (first[1] ?? 0x8b) !== 0x8b) {
      if (first) refuseIfPacked(first, headers);
      return first;
    }
    const packed = new ReadableStream({
      start: (controller) => controller.enqueue(first),
      async pull(controller) {
        const chunk = await read();
        if (chunk) controller.enqueue(chunk);
        else controller.close();
      },
    });
    const reader = packed.pipeThrough(new DecompressionStream('gzip')).getReader();
    next = async () => (await reader.read()).value;
    return next();
  };
}
