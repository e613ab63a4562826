import { mayLeaveCoding, withoutCoding } from './leftover-coding.js';
import { withPackedSize } from './packed-size.js';
import { type DirectTransport, OPEN, type Reply, type Transport, type TransportInit } from './transport.js';

/** Marks our own fetch functions with the runtime's fetch as it was when they were made. */
export const BENEATH: unique symbol = Symbol.for('forbear.beneath');

type Marked = Transport & { [BENEATH]?: Transport };

/** The runtime's fetch, looked up now so that mocks apply. If that is one of ours, the one beneath it. */
export function runtimeFetch(): Transport {
  const current: Marked = globalThis.fetch;
  return current?.[BENEATH] ?? current;
}

/** Browsers answer `redirect: 'manual'` with a blank, so there the transport has to follow redirects itself. */
export function hidesRedirects(): boolean {
  const scope = globalThis as { process?: { versions?: { node?: string } }; Deno?: unknown; location?: unknown };
  return scope.location !== undefined && scope.process?.versions?.node === undefined && scope.Deno === undefined;
}

/**
 * When a reused connection drops, Bun sends the request again by itself, a POST too, and joins the new body to the
 * part that it already had. It cannot be seen from outside, so there each request gets a connection of its own.
 */
export function resendsOnReuse(): boolean {
  return 'Bun' in globalThis;
}

/** Cloudflare Workers with a compatibility date before 2024-11-11 throw at `cache`, and do not have the property. */
export function takesCacheMode(): boolean {
  return typeof Request === 'function' && 'cache' in Request.prototype;
}

/** A browser shows these answers as status 0. The engine is told the nearest status, so that it does not retry them. */
const HIDDEN_STATUS: Partial<Record<ResponseType, number>> = { opaqueredirect: 300, opaque: 204 };

function chunksOf(response: Response): Pick<Reply, 'read' | 'cancel'> {
  const body: unknown = response.body;
  if (body === null || body === undefined) return { read: async () => undefined };
  if (typeof (body as ReadableStream).getReader !== 'function') {
    const chunks = (body as AsyncIterable<Uint8Array>)[Symbol.asyncIterator]();
    return { read: async () => (await chunks.next()).value };
  }
  const reader = (body as ReadableStream<Uint8Array>).getReader();
  // Not awaited: a cancel can stay pending for ever.
  return { read: async () => (await reader.read()).value, cancel: () => void reader.cancel().catch(() => {}) };
}

/** Sends a request on any fetch-shaped transport. */
export async function open(transport: Transport, url: string, init: TransportInit): Promise<Reply> {
  if (OPEN in transport) return (transport as DirectTransport)[OPEN](url, init);
  const response = await transport(url, init);
  if (typeof response?.status !== 'number') throw new TypeError('the transport must resolve to a Response');
  const { status, statusText, headers } = response;
  const { read, cancel } = chunksOf(response);
  if (init.signal?.aborted) cancel?.();
  return {
    status,
    standsFor: HIDDEN_STATUS[response.type],
    statusText,
    headers,
    url: response.redirected ? response.url : undefined,
    isCrossOrigin: response.type === 'cors',
    ...withPackedSize(mayLeaveCoding(headers) ? withoutCoding(read, headers) : read, headers),
    cancel,
  };
}
