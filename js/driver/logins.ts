// The option `logins`: calls the user's function when the queue says so, and keeps the headers that it gives.
import { describe } from '../engine/convert.js';
import type { LoginLost, LoginWanted } from '../engine/queue.js';
import { wasm } from '../engine/wasm.js';
import { Engine } from '../engine.js';
import type { HeadersInit } from '../web-types.js';
import type { Caller } from './caller.js';
import { messageOf, withoutQueries } from './message.js';
import { checkedHeaders } from './request.js';
import { needFunction, type Session } from './session.js';

export interface LoginContext {
  /** The host whose login has run out. */
  host: string;
  /** That of the requests that wait for it. */
  identity: string | undefined;
  /** It has their cookies, identity and proxy, and does not wait with them. */
  fetch(input: string | URL | Request, init?: RequestInit): Promise<Response>;
  /** Aborts when the sign-in is no longer wanted. */
  signal: AbortSignal;
}

/** Signs in. The headers that it gives, if any, go on later requests to the host. */
// biome-ignore lint/suspicious/noConfusingVoidType: a function that only sets cookies returns nothing
export type Login = (context: LoginContext) => HeadersInit | void | Promise<HeadersInit | void>;

export type SignInFetch = (identity: string | undefined, signal: AbortSignal) => LoginContext['fetch'];

/** One identity's login to one host. */
interface Account {
  headers?: Headers;
  /** They were made for `https`, and are not sent in the clear. */
  isSecure?: boolean;
  /** How many sign-ins have begun or ended. */
  changes: number;
  running?: AbortController;
  /** What the latest one threw, or why it is taken for lost. */
  failure?: { cause: unknown; wasThrown: boolean };
}

function checked(logins: unknown): [pattern: string, login: Login][] {
  if (typeof logins !== 'object' || logins === null || Symbol.iterator in logins)
    throw new TypeError(`logins must be an object with a function for each host, not ${describe(logins)}`);
  const entries = Object.entries(logins);
  for (const [pattern, login] of entries) needFunction(`logins[${JSON.stringify(pattern)}]`, login);
  try {
    if (entries.length > 0) new Engine({ hosts: Object.fromEntries(entries.map(([pattern]) => [pattern, {}])) });
  } catch (error) {
    throw new TypeError((error as Error).message.replace('hosts', 'logins'));
  }
  return entries;
}

function headersOf(given: unknown): Headers | undefined {
  // `({ fetch }) => fetch(…)` is a whole sign-in, where that sets a cookie.
  if (given instanceof Response) {
    if (!given.ok) throw new Error(`the sign-in was answered with ${given.status}`);
    return void given.body?.cancel().catch(() => {});
  }
  if (given == null) return undefined;
  return checkedHeaders(given as HeadersInit, 'a login must give an object of headers that HTTP allows, or nothing');
}

export class Logins {
  readonly patterns: string[];
  readonly #session: Session;
  readonly #logins: Login[];
  readonly #hasCookies: boolean;
  readonly #accounts = new Map<string, Account>();

  constructor(logins: Record<string, Login> | undefined, session: Session, hasCookies: boolean) {
    const entries = checked(logins === undefined ? {} : logins);
    this.patterns = entries.map(([pattern]) => pattern);
    this.#logins = entries.map(([, login]) => login);
    this.#session = session;
    this.#hasCookies = hasCookies;
  }

  headers(host: string, identity: string | undefined, url: string): Headers | undefined {
    const account = this.#find(host, identity);
    return account?.isSecure && !url.startsWith('https:') ? undefined : account?.headers;
  }

  /** A number that differs once a sign-in has begun or ended. */
  changes(host: string, identity: string | undefined): number {
    return this.#find(host, identity)?.changes ?? 0;
  }

  /** Why a job that began at `url` and ended at `host` got no login. */
  failure(host: string, url: string, identity: string | undefined): Account['failure'] {
    return this.#find(host, identity)?.failure ?? this.#find(wasm().hostOf(url) ?? '', identity)?.failure;
  }

  hear(output: LoginWanted | LoginLost, caller: Caller<never>, fetchFor: SignInFetch): void {
    const { host, identity } = output;
    const account = this.#find(host, identity) ?? { changes: 0 };
    this.#accounts.set(keyOf(host, identity), account);
    account.running?.abort();
    account.running = undefined;
    if (output.type === 'login_lost') {
      this.#lose(output, account);
      return;
    }
    this.#tell('login_expired', output);
    const login = output.pattern === undefined ? undefined : this.#logins[output.pattern];
    if (login) void this.#signIn(login, output, account, caller, fetchFor);
  }

  /** Drops the sign-ins that are under way. */
  close(): void {
    for (const { running } of this.#accounts.values()) running?.abort();
  }

  async #signIn(login: Login, wanted: LoginWanted, account: Account, caller: Caller<never>, fetchFor: SignInFetch) {
    const { host, identity, url } = wanted;
    const running = new AbortController();
    const { signal } = running;
    Object.assign(account, { running, failure: undefined, changes: account.changes + 1 });
    let result: Partial<Account>;
    try {
      // Not from within the queue's poll.
      const given = await Promise.resolve({ host, identity, fetch: fetchFor(identity, signal), signal }).then(login);
      result = { headers: headersOf(given), isSecure: url.startsWith('https:') };
    } catch (cause) {
      result = { failure: { cause, wasThrown: true } };
    }
    if (signal.aborted) return;
    Object.assign(account, result, { running: undefined, changes: account.changes + 1 });
    if (!result.failure) this.#tell('login_renewed', wanted);
    caller.login(host, identity, !result.failure);
  }

  #lose(lost: LoginLost, account: Account): void {
    if (lost.isOverdue) account.failure = { cause: new Error('the login function timed out'), wasThrown: true };
    const hint = account.headers || this.#hasCookies ? '' : ': the login gave no headers, and cookies is off';
    const why = account.changes > 0 ? `signing in did not help${hint}` : 'the login has run out, or there is none';
    account.failure ??= { cause: new Error(why), wasThrown: false };
    const { host, identity } = lost;
    const [error, at] = [failureText(account.failure), this.#session.clock.now()];
    this.#session.emit({ type: 'login_lost', host, ...(identity !== undefined && { identity }), error, at });
  }

  #tell(type: 'login_expired' | 'login_renewed', { host, identity }: LoginWanted): void {
    this.#session.emit({ type, host, ...(identity !== undefined && { identity }), at: this.#session.clock.now() });
  }

  #find(host: string, identity: string | undefined): Account | undefined {
    return this.#accounts.size === 0 ? undefined : this.#accounts.get(keyOf(host, identity));
  }
}

export const failureText = ({ cause }: NonNullable<Account['failure']>): string => withoutQueries(messageOf(cause));

const keyOf = (host: string, identity: string | undefined): string =>
  identity === undefined ? host : `${host} ${identity}`;
