// fetch does not decode a transfer coding, nor a list of content codings with a stray word in it (`gzip, utf-8`).
import type { Reply } from './transport.js';

/** Each layer multiplies the size of a bomb, and no honest server uses more. */
export const MAX_LAYERS = 3;

/** The labels that fetch may not have acted on. */
function leftOver(headers: Headers): string {
  const content = headers.get('content-encoding') ?? '';
  const isPlainList = /^(?:\s*(?:(?:x-)?gzip|deflate|br|zstd)\s*(?:,|$))*$/i.test(content);
  return `${isPlainList ? '' : content} ${headers.get('transfer-encoding') ?? ''}`;
}

/** Whether the headers name a compression that fetch may have left on. */
export function mayLeaveCoding(headers: Headers): boolean {
  return /gzip|deflate|\bbr\b|zstd/i.test(leftOver(headers));
}

function refuse(why: string): never {
  throw new TypeError('terminated', { cause: Object.assign(new Error(why), { code: 'FORBEAR_BAD_RESPONSE' }) });
}

/** Only gzip can be told by its first bytes. Of the others it shows only that a text is none. */
function refuseIfPacked(start: Uint8Array, headers: Headers): void {
  const isText = /^text\/|json|xml|^$/i.test(headers.get('content-type') ?? '');
  if (isText && start.subarray(0, 256).some((byte) => byte > 0 && byte < 9))
    refuse('fetch has left the body compressed');
}

/** Reads the body, through gzip as often as the headers name it and it still begins as gzip does. */
export function withoutCoding(read: Reply['read'], headers: Headers): Reply['read'] {
  const layers = leftOver(headers).match(/gzip/gi)?.slice(1, MAX_LAYERS) ?? [];
  return layers.reduce((inner) => withoutLayer(inner, headers), withoutLayer(read, headers));
}

function withoutLayer(read: Reply['read'], headers: Headers): Reply['read'] {
  let next: Reply['read'] | undefined;
  return async () => {
    if (next) return next();
    const first = await read();
    next = read;
    if (first?.[0] !== 0x1f || (first[1] ?? 0x8b) !== 0x8b) {
      if (first) refuseIfPacked(first, headers);
      return first;
    }
    let mayBeCut = false;
    const packed = new ReadableStream({
      start: (controller) => controller.enqueue(first),
      async pull(controller) {
        const chunk = await read().catch((error) => {
          mayBeCut = true;
          throw error;
        });
        mayBeCut = !chunk && !headers.has('content-length');
        if (chunk) controller.enqueue(chunk);
        else controller.close();
      },
    });
    const reader = packed.pipeThrough(new DecompressionStream('gzip')).getReader();
    // Unless the body was cut, the same bytes would come again.
    const fail = (error: unknown) => (mayBeCut ? Promise.reject(error) : refuse('the gzip in the body is not sound'));
    next = async () => (await reader.read().catch(fail)).value;
    return next();
  };
}
