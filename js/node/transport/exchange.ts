import type { IncomingHttpHeaders } from 'node:http';
import type { Dispatcher } from 'undici';
import type { Chunks } from './decode.js';
import { codeOf, networkError } from './errors.js';
import type { Connection } from './pool.js';
import type { WireRequest } from './request.js';

/** With this much unread, the socket is not read either. */
const HIGH_WATER = 256 * 1024;

export interface Head {
  status: number;
  statusText: string;
  headers: Headers;
}

export interface Hooks {
  /** The request is about to be written. */
  sending(): void;
  /** The response is whole, and the connection is free. */
  finished(): void;
  /** The connection broke, or the signal aborted, with the request under way. */
  failed(): void;
}

/** One request and its response on one connection: undici's callbacks on one side, a reader on the other. */
export class Exchange implements Dispatcher.DispatchHandler, Chunks {
  /** Some of the request may have gone out. */
  sent = false;
  /** How much of the body has been read. */
  bytesRead = 0;
  readonly #connection: Connection;
  readonly #signal: AbortSignal | undefined;
  readonly #hooks: Hooks;
  #controller: Dispatcher.DispatchController | undefined;
  #head: Head | undefined;
  readonly #chunks: Uint8Array[] = [];
  #unread = 0;
  /** What `Content-Length` still promises; NaN without one. */
  #expected = Number.NaN;
  #state: 'open' | 'whole' | 'failed' = 'open';
  #error: unknown;
  #wake: (() => void) | undefined;

  constructor(connection: Connection, signal: AbortSignal | undefined, hooks: Hooks) {
    this.#connection = connection;
    this.#signal = signal;
    this.#hooks = hooks;
  }

  /** Sends the request, and waits for the response's headers. */
  async send(path: string, { method, headers, body }: WireRequest): Promise<Head> {
    this.#signal?.addEventListener('abort', this);
    if (this.#signal?.aborted) {
      this.cancel(this.#signal.reason);
    } else {
      const payload = body === null || body instanceof Uint8Array ? body : this.#upload(body);
      // undici takes any async iterable, though its types name only streams.
      this.#connection.dispatch({ path, method, headers, body: payload as Uint8Array | null }, this);
    }
    while (!this.#head) {
      if (this.#state === 'failed') throw this.#error;
      await this.#change();
    }
    return this.#head;
  }

  async read(): Promise<Uint8Array | undefined> {
    for (;;) {
      this.#signal?.throwIfAborted();
      const chunk = this.#chunks.shift();
      if (chunk) {
        this.#unread -= chunk.length;
        this.bytesRead += chunk.length;
        return chunk;
      }
      if (this.#state === 'whole') return undefined;
      if (this.#state === 'failed') throw this.#error;
      const changed = this.#change();
      this.#controller?.resume();
      await changed;
    }
  }

  get drained(): boolean {
    return this.#state === 'whole' && this.#chunks.length === 0;
  }

  cancel(reason: unknown): void {
    if (this.#state !== 'open') return;
    this.#error = reason;
    this.#end('failed');
    this.#connection.close();
  }

  /** The signal aborted. */
  handleEvent(): void {
    this.#fail(this.#signal?.reason);
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    if (this.#state !== 'open') return;
    this.#controller = controller;
    this.sent = true;
    this.#connection.socket.expectHead();
    this.#hooks.sending();
  }

  onResponseStart(_: unknown, status: number, fields: IncomingHttpHeaders, statusText = ''): void {
    const headers = new Headers();
    for (const [name, value = []] of Object.entries(fields)) {
      if (typeof value === 'string') headers.append(name, value);
      // Joined, two places would name a third. curl goes to the first.
      else for (const each of name === 'location' ? value.slice(0, 1) : value) headers.append(name, each);
    }
    this.#expected = Number(fields['content-length']);
    if (Number.isNaN(this.#expected) && !/chunked/i.test(String(fields['transfer-encoding']))) {
      // Such a body ends with the connection. undici would take a reset for that end.
      this.#connection.socket.onError = (error) => this.onResponseError(undefined, error);
    }
    this.#head = { status, statusText, headers };
    this.#wake?.();
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Uint8Array): void {
    if (chunk.length === 0) return;
    this.#chunks.push(chunk);
    this.#unread += chunk.length;
    this.#expected -= chunk.length;
    // Paused on its last byte, a whole body would seem cut if the server closed the connection meanwhile.
    if (this.#unread >= HIGH_WATER && this.#expected !== 0) controller.pause();
    this.#wake?.();
  }

  onResponseEnd(): void {
    if (this.#state !== 'open') return;
    this.#end('whole');
    this.#hooks.finished();
  }

  onResponseError(_: unknown, error: Error): void {
    const code = codeOf(error);
    // undici refused to write the request: the caller's mistake, not the server's.
    if (
      code === 'UND_ERR_INVALID_ARG' ||
      code === 'UND_ERR_NOT_SUPPORTED' ||
      code === 'UND_ERR_REQ_CONTENT_LENGTH_MISMATCH'
    ) {
      this.cancel(new TypeError(error.message, { cause: error }));
    } else if (this.#state === 'open' && (this.#head?.status === 204 || this.#head?.status === 304)) {
      // These end with their headers, though undici holds their `Content-Length` against them.
      this.#end('whole');
      this.#connection.close();
    } else {
      this.#fail(networkError(error, this.#head !== undefined));
    }
  }

  /** An error from the caller's own stream is given back as it is, and is no fault of the server's. */
  async *#upload(body: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
    try {
      yield* body;
    } catch (error) {
      this.cancel(error);
      throw error;
    }
  }

  #fail(error: unknown): void {
    if (this.#state === 'open' && this.sent) this.#hooks.failed();
    this.cancel(error);
  }

  #end(state: 'whole' | 'failed'): void {
    this.#state = state;
    this.#signal?.removeEventListener('abort', this);
    this.#connection.socket.onError = undefined;
    this.#wake?.();
  }

  #change(): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }
}
