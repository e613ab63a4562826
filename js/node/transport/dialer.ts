import { isIP, type Socket } from 'node:net';
import { type ConnectionOptions, createSecureContext } from 'node:tls';
import type { AttemptContext } from '../../driver/transport.js';
import { isShortage, makeRoomAfter, reserve } from '../descriptors.js';
import type { AddressBook } from './address-book.js';
import { coded, networkError } from './errors.js';
import { permitted } from './guard.js';
import type { NodeTransportOptions } from './options.js';
import { Connection } from './pool.js';
import { proxyError, tunnel } from './proxy.js';
import { defaultResolver, type Resolve, resolveWith } from './resolver.js';
import { connectToAny, handshake } from './sockets.js';

/** Where one attempt goes, and under whose eye. */
export interface Trip {
  url: URL;
  proxy: URL | undefined;
  /** The origin whose addresses are dialled: the proxy's, if there is one. */
  peer: string;
  signal: AbortSignal | undefined;
  context: AttemptContext | undefined;
  /** Remembers that an address failed, unless the caller has cancelled. */
  blame(address: string, origin?: string): void;
}

/** Opens connections one phase at a time, choosing the address itself. */
export class Dialer {
  readonly #book: AddressBook;
  readonly #resolve: Resolve;
  readonly #tls: ConnectionOptions;

  constructor({ lookup, tls }: NodeTransportOptions, book: AddressBook) {
    this.#book = book;
    this.#resolve = lookup ? resolveWith(lookup) : defaultResolver();
    // Made at once if there are options, so that a bad one is found at once.
    this.#tls = tls ? { ...tls, secureContext: createSecureContext(tls) } : {};
  }

  async dial(trip: Trip): Promise<Connection> {
    for (;;) {
      const release = reserve();
      if (!release) throw networkError(coded('EMFILE', 'too many open files for one more connection; see ulimit -n'));
      try {
        return await this.#dial(trip, release);
      } catch (error) {
        release();
        if (!makeRoomAfter(error)) throw error;
      }
    }
  }

  async #dial(trip: Trip, release: () => void): Promise<Connection> {
    const { url, proxy, signal, context } = trip;
    const found = await this.#addresses(proxy ?? url, trip).catch((error) => fail(error, proxy, signal));
    const addresses = context?.guard.publicOnly ? permitted(url, found, context.guard.allow) : found;

    context?.enter('connect', proxy?.host);
    const ordered = this.#book.order(trip.peer, addresses);
    const tcp = await connectToAny(ordered, portOf(proxy ?? url), signal, trip.blame).catch((error) =>
      fail(error, proxy, signal),
    );
    // On an abort this cannot wait for the rejection: the retry may be choosing its address by then.
    const blame = () => trip.blame(tcp.address);
    signal?.addEventListener('abort', blame);
    try {
      let socket = tcp.socket;
      if (proxy) socket = await this.#through(proxy, socket, trip).catch((error) => fail(error, proxy, signal));
      if (url.protocol === 'https:') {
        context?.enter('tls');
        socket = await this.#secure(socket, url, signal).catch((error) => fail(error, undefined, signal));
      }
      return new Connection(url.origin, socket, tcp.address, ordered.length > 1, release);
    } catch (error) {
      tcp.socket.destroy();
      blame();
      throw error;
    } finally {
      signal?.removeEventListener('abort', blame);
    }
  }

  async #addresses(url: URL, { proxy, signal, context }: Trip): Promise<string[]> {
    const host = hostOf(url);
    if (isIP(host)) return [host];
    context?.enter('dns', proxy?.host);
    return this.#resolve(host, signal);
  }

  /** Plain HTTP needs no tunnel, and many proxies open none to port 80. */
  async #through(proxy: URL, tcp: Socket, { url, signal, context }: Trip): Promise<Socket> {
    const socket = proxy.protocol === 'https:' ? await this.#secure(tcp, proxy, signal) : tcp;
    if (url.protocol === 'https:') await tunnel(socket, proxy, `${url.hostname}:${portOf(url)}`, { signal, context });
    return socket;
  }

  #secure(socket: Socket, url: URL, signal: AbortSignal | undefined): Promise<Socket> {
    this.#tls.secureContext ??= createSecureContext();
    return handshake(socket, hostOf(url), this.#tls, signal);
  }
}

/** Throws a step's error as the proxy's, if the step was with a proxy, and else as the host's. */
function fail(error: unknown, proxy: URL | undefined, signal: AbortSignal | undefined): never {
  signal?.throwIfAborted();
  throw networkError(proxy && !isShortage(error) ? proxyError(proxy, error) : error);
}

function hostOf({ hostname }: URL): string {
  return hostname.startsWith('[') ? hostname.slice(1, -1) : hostname;
}

function portOf({ port, protocol }: URL): number {
  return Number(port || (protocol === 'https:' ? 443 : 80));
}
