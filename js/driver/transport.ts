import type { Phase, Timeouts } from '../types.js';

export type { Phase, Timeouts };

/** What a transport that declares `capabilities` finds in `init.forbear`. */
export interface AttemptContext {
  /** For information: the driver runs the timers, and aborts `init.signal` when one fires. */
  timeouts: Timeouts;
  guard: { publicOnly: boolean; allow: readonly string[]; maxBodyBytes: number | null; maxRedirects: number };
  identity: string | undefined;
  /** The names of headers as the user wrote them, which `init.headers` gives in lower case. */
  headerNames?: readonly string[];
  /** A gzip file is wanted as it was published, even if it is labelled as encoded. `crawl` sets it. */
  keepsArchives?: boolean;
  /**
   * With `capabilities.proxies`: the one to use. Say `tunnelling(true)` once it has been reached and is asked for a
   * tunnel, since a refusal may then be the host's doing, and `tunnelling(false)` if it answers 407.
   */
  proxy?: { index: number; tunnelling(is: boolean): void };
  /** 1 for the first try. */
  attempt: number;
  /**
   * Tells the driver that a phase begins. Call it with `first_byte` just before the request is written:
   * until then the connect timer runs, and the request counts as not sent.
   * Name the `proxy` if the phase is spent on one: a timer that fires in it is then not held against the host.
   */
  enter(phase: Exclude<Phase, 'body'>, proxy?: string): void;
}

export interface TransportInit extends RequestInit {
  forbear?: AttemptContext;
}

/** Any fetch-shaped function. */
export interface Transport {
  (url: string, init: TransportInit): Promise<Response>;
  capabilities?: {
    /** It calls `init.forbear.enter`. */
    phases?: boolean;
    /** It enforces `init.forbear.guard.publicOnly` on every address that it dials. */
    guard?: boolean;
    /** A name for each of its proxies, with no password. The driver then says which one each attempt takes. */
    proxies?: readonly string[];
  };
}

/** A response whose body is still to be read. */
export interface Reply {
  status: number;
  /** The status to judge it by, where the runtime hides the real one. */
  standsFor?: number;
  statusText: string;
  headers: Headers;
  /** The final URL, if the transport followed redirects by itself. */
  url?: string;
  /** It came to a page from another origin, so some of its headers are hidden. */
  isCrossOrigin?: boolean;
  /** The next decoded chunk, or `undefined` at the end. Rejects if the body is cut or `init.signal` aborts. */
  read(): Promise<Uint8Array | undefined>;
  /** For a compressed body: how many bytes what has been read took on the wire. */
  packedBytes?: () => number;
  /** Drops the body, in case the transport pays no heed to the signal. */
  cancel?(): void;
}

/** Our own transports have a method under this key that skips the cost of a web stream. */
export const OPEN: unique symbol = Symbol.for('forbear.open');

export interface DirectTransport extends Transport {
  [OPEN]: {
    (url: string, init: TransportInit): Promise<Reply>;
    /** Makes `init.signal`, for a transport that can do with less than a real one. */
    Controller?: new () => AbortController;
  };
}
