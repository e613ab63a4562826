import { AGREE_ON_CLOCK, type Clocked } from '../driver/test-hooks.js';
import { type DirectTransport, OPEN, type Reply, type Transport, type TransportInit } from '../driver/transport.js';
import { hasBody } from './answers.js';

/** A stand-in for `fetch` that never touches the network, and does not follow redirects. */
export interface TestTransport extends Pick<Transport, 'capabilities'> {
  (input: string | URL | Request, init?: TransportInit): Promise<Response>;
}

export type Open = (url: URL, init: TransportInit & { method: string }) => Promise<Reply>;

function streamOf(reply: Reply): ReadableStream<Uint8Array> {
  const pull = async (controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> => {
    const chunk = await reply.read();
    if (chunk) controller.enqueue(chunk);
    else controller.close();
  };
  return new ReadableStream({ pull }, { highWaterMark: 0 });
}

/** Gives `open` the shape of `fetch`, and the drivers' short cut past web streams. */
export function testTransport(open: Open, agreeOnClock: Clocked[typeof AGREE_ON_CLOCK]): TestTransport {
  const direct: DirectTransport[typeof OPEN] = async (url, init) => {
    if (init.signal?.aborted) throw init.signal.reason;
    return open(new URL(url), { ...init, method: (init.method ?? 'GET').toUpperCase() });
  };
  const transport: TestTransport = async (input, init = {}) => {
    const request = typeof input === 'object' && 'url' in input ? input : undefined;
    const url = request?.url ?? String(input);
    const method = (init.method ?? request?.method ?? 'GET').toUpperCase();
    const reply = await direct(url, { signal: request?.signal, headers: request?.headers, ...init, method });
    const { status, headers } = reply;
    const response = new Response(hasBody(status, method) ? streamOf(reply) : null, { status, headers });
    return Object.defineProperty(response, 'url', { value: url });
  };
  // It dials no address at all, so no policy's guard can be broken.
  return Object.assign(transport, {
    capabilities: { phases: true, guard: true },
    [OPEN]: direct,
    [AGREE_ON_CLOCK]: agreeOnClock,
  });
}
