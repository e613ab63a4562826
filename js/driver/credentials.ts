// Adds what is never stored to each hop: its cookies, and the headers of its host's login.
import type { Sent } from './caller.js';
import { type Jars, pairsOf } from './cookies.js';
import type { Exchange } from './exchange.js';
import type { Logins } from './logins.js';
import { addCookies, forAttempt, type Outgoing } from './request.js';

type Send = (hop: Outgoing) => Promise<Exchange>;

export class Credentials {
  readonly #jars: Jars | undefined;
  readonly #logins: Logins;

  constructor(jars: Jars | undefined, logins: Logins) {
    this.#jars = jars;
    this.#logins = logins;
  }

  /** A sign-in's own requests go without the headers that it is to replace. */
  send(first: Outgoing, sent: Sent, signsIn: boolean | undefined, send: Send): Promise<Exchange> {
    const { host, job } = sent;
    const own = signsIn ? undefined : this.#logins.headers(host, job.identity, job.url);
    if (this.#jars && first.rest.credentials !== 'omit')
      return this.#withJar(this.#jars, first, sent, own, signsIn, send);
    const hop = forAttempt(first, sent);
    return send(own ? dressed(hop, own) : hop);
  }

  async #withJar(
    jars: Jars,
    first: Outgoing,
    sent: Sent,
    own: Headers | undefined,
    signsIn: boolean | undefined,
    send: Send,
  ) {
    const { host, job } = sent;
    const changes = this.#logins.changes(host, job.identity);
    // The jar has the chain's cookies too, and knows which have changed since.
    const hop = forAttempt(first, { ...sent, cookies: undefined });
    const tried = await send(dressed(hop, own, await jars.get(job.identity, hop.url)));
    // The answer to a request from before a sign-in may end the session, or begin a visitor's in its place.
    const isLate = !signsIn && changes !== this.#logins.changes(host, job.identity);
    try {
      if (tried.head && !isLate) await jars.set(job.identity, tried.head.url, tried.head.headers);
    } catch (error) {
      tried.discard?.();
      throw error;
    }
    return tried;
  }
}

/** The login's headers go over the request's own, which may be the ones that ran out. So do its cookies over all others. */
function dressed(hop: Outgoing, own: Headers | undefined, cookies: string[] = []): Outgoing {
  const headers = new Headers(hop.headers);
  if (cookies.length > 0) addCookies(headers, cookies);
  for (const [name, value] of own ?? []) {
    if (name === 'cookie') addCookies(headers, pairsOf(value));
    else headers.set(name, value);
  }
  return { ...hop, headers };
}
