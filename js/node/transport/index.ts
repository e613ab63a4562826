import { toResponse } from '../../driver/response.js';
import { type DirectTransport, OPEN, type Reply, type Transport, type TransportInit } from '../../driver/transport.js';
import type { TimeoutError } from '../../errors.js';
import { AddressBook } from './address-book.js';
import { type Chunks, decoded } from './decode.js';
import { Dialer, type Trip } from './dialer.js';
import { networkError } from './errors.js';
import { Exchange, type Head } from './exchange.js';
import { LightController } from './light-controller.js';
import { checkOptions, type NodeTransportOptions } from './options.js';
import { type Connection, Pool } from './pool.js';
import { proxyError, proxyHeaders } from './proxy.js';
import { type Proxies, proxiesOf } from './proxy-list.js';
import { wireRequest } from './request.js';

interface Opened extends Reply {
  body: Chunks;
}

/** A server that answers with one of these may have a sibling that is well. */
const SERVER_FAULTS = [500, 502, 503, 504];

/**
 * A transport for `createFetch` and `crawl` that dials its own sockets. It times each phase apart, retries on another
 * of a name's addresses, sees a truncated body as cut, and enforces `guard.publicOnly`.
 *
 * ```js
 * const fetch = createFetch({ preset: 'userUrl', transport: nodeTransport() });
 * ```
 */
export function nodeTransport(options: NodeTransportOptions = {}): Transport {
  checkOptions(options);
  const sender = new Sender(options);
  const open = (url: string, init: TransportInit = {}) => sender.open(url, init);
  const fetch = async (url: string, init?: TransportInit) => {
    const reply = await open(url, init);
    return toResponse(reply, streamOf(reply), url, false);
  };
  const { names } = sender.proxies;
  const capabilities = { phases: true, guard: sender.canGuard, ...(names && { proxies: names }) };
  const transport: DirectTransport = Object.assign(fetch, {
    capabilities,
    [OPEN]: Object.assign(open, { Controller: LightController }),
  });
  return transport;
}

function streamOf({ read, body }: Opened): ReadableStream<Uint8Array> {
  return new ReadableStream({
    async pull(controller) {
      const chunk = await read();
      if (chunk) controller.enqueue(chunk);
      else controller.close();
    },
    cancel: (reason) => body.cancel(reason),
  });
}

class Sender {
  readonly canGuard: boolean;
  readonly proxies: Proxies;
  readonly #book = new AddressBook();
  readonly #pool = new Pool();
  readonly #dialer: Dialer;

  constructor(options: NodeTransportOptions) {
    const { proxy } = options;
    this.proxies = proxiesOf(proxy);
    // A proxy picks the address itself, and other runtimes' sockets are not known to dial only what they are given.
    this.canGuard = proxy == null && process.versions.bun === undefined && process.versions.deno === undefined;
    this.#dialer = new Dialer(options, this.#book);
  }

  async open(href: string, init: TransportInit): Promise<Opened> {
    const trip = this.#plan(new URL(href), init);
    const { url, proxy, context } = trip;
    const viaProxy = url.protocol === 'http:' ? proxy : undefined;
    const request = await wireRequest(url, init, viaProxy && proxyHeaders(viaProxy));
    const path = `${viaProxy ? url.origin : ''}${url.pathname}${url.search}`;

    // A connection serves only requests that would have been let dial it.
    const guard = context?.guard.publicOnly ? context.guard.allow : 'unguarded';
    const route = `${url.origin} ${proxy ?? ''} ${guard} ${context?.identity ?? ''}`;
    let connection = this.#reusable(route, trip);
    for (;;) {
      const reused = connection !== undefined;
      connection ??= this.#pool.adopt(route, await this.#dialer.dial(trip));
      const body = this.#exchange(connection, route, trip);
      let head: Head;
      try {
        head = await body.send(path, request);
      } catch (error) {
        // An idle connection that closed before anything was written costs no attempt.
        if (!reused || body.sent) throw error;
        connection = undefined;
        continue;
      }
      if (viaProxy && head.status === 407) {
        body.cancel(undefined);
        // A proxy often hangs up after it, and the next request would then seem lost to the host.
        connection.close();
        throw networkError(proxyError(viaProxy, 'it answered 407'));
      }
      if (connection.hasSiblings && !proxy && SERVER_FAULTS.includes(head.status)) trip.blame(connection.address);
      const { status, statusText, headers } = head;
      const read = await decoded(body, head, url, context?.keepsArchives);
      return {
        status,
        statusText,
        headers,
        body,
        read,
        packedBytes: () => body.bytesRead,
        cancel: () => body.cancel(undefined),
      };
    }
  }

  #plan(url: URL, init: TransportInit & { dispatcher?: unknown }): Trip {
    const { signal, forbear: context } = init;
    if (init.dispatcher != null) {
      throw new TypeError(
        "nodeTransport dials its own connections, and cannot use a dispatcher. Give it the option proxy, lookup or tls, or use the runtime's fetch",
      );
    }
    if (init.integrity)
      throw new TypeError('nodeTransport does not check integrity by itself: call it through createFetch');
    if (url.protocol !== 'http:' && url.protocol !== 'https:') {
      throw new TypeError(`nodeTransport fetches only http: and https: URLs, not ${url.protocol}`);
    }
    if (context?.guard.publicOnly && !this.canGuard) {
      throw new TypeError('nodeTransport enforces guard.publicOnly only on Node, and with no proxy');
    }
    const proxy = this.proxies.pick(context);
    const peer = (proxy ?? url).origin;
    const blame = (address: string, origin = peer) => {
      if (!signal?.aborted || isTimer(signal.reason)) this.#book.blame(origin, address);
    };
    return { url, proxy, peer, signal: signal ?? undefined, context, blame };
  }

  /** An idle connection, unless its address has failed since it was opened. A retry after a failure gets a new one. */
  #reusable(route: string, { url: { origin }, context }: Trip): Connection | undefined {
    if (context && context.attempt > 1 && this.#book.failedAt(origin) > 0) return undefined;
    for (;;) {
      const connection = this.#pool.take(route);
      if (!connection) return undefined;
      const { socket, address, openedAt } = connection;
      if (!socket.destroyed && this.#book.failedAt(origin, address) < openedAt) return connection;
      connection.close();
    }
  }

  #exchange(connection: Connection, route: string, { url, signal, context, blame }: Trip): Exchange {
    return new Exchange(connection, signal, {
      sending: () => context?.enter('first_byte'),
      finished: () => (connection.socket.isMended ? connection.close() : this.#pool.give(route, connection)),
      failed: () => blame(connection.address, url.origin),
    });
  }
}

/** An attempt's own timer, as against the caller's deadline or abort. It may come from another copy of this package. */
function isTimer(reason: unknown): boolean {
  const timer = (reason as Partial<TimeoutError> | null)?.timer;
  return timer !== undefined && timer !== 'deadline';
}
