// fetch does not decode a transfer coding, nor a list of content codings with a stray word in it (`gzip, utf-8`).
import type { Reply } from './transport.js';

/** Whether the headers name a gzip layer that fetch may have left on. */
export function mayLeaveGzip(headers: Headers): boolean {
  const content = headers.get('content-encoding') ?? '';
  const isPlainList = /^(?:\s*(?:(?:x-)?gzip|deflate|br|zstd)\s*(?:,|$))*$/i.test(content);
  return (!isPlainList && /gzip/i.test(content)) || /gzip/i.test(headers.get('transfer-encoding') ?? '');
}

/** Reads the body, through gzip if it still begins as gzip does. */
export function withoutGzip(read: Reply['read']): Reply['read'] {
  let next: Reply['read'] | undefined;
  return async () => {
    if (next) return next();
    const first = await read();
    next = read;
    if (first?.[0] !== 0x1f || (first[1] ?? 0x8b) !== 0x8b) return first;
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
