// The option `cookies`: a jar for each identity, which is asked before each hop and fed after it.
import { describe } from '../engine/convert.js';
import { newJar } from './new-jar.js';
import { hidesRedirects } from './open.js';

/** What forbear uses of tough-cookie's `CookieJar`. */
export interface CookieJar {
  getCookieString(url: string): string | Promise<string>;
  setCookie(line: string, url: string, options: { ignoreError: boolean }): unknown;
}

export type Cookies = boolean | CookieJar | ((identity: string | undefined) => CookieJar | Promise<CookieJar>);

function isJar(value: unknown): value is CookieJar {
  const { getCookieString, setCookie } = Object(value) as Partial<CookieJar>;
  return typeof getCookieString === 'function' && typeof setCookie === 'function';
}

/** A header has a character for each byte. A jar that was filled from a browser has text, which that sends as UTF-8. */
const asBytes = (pair: string): string =>
  /[\u0100-\uffff]/.test(pair) ? String.fromCharCode(...new TextEncoder().encode(pair)) : pair;

export class Jars {
  readonly #make: (identity: string | undefined) => unknown;
  readonly #jars = new Map<string | undefined, Promise<CookieJar>>();

  private constructor(make: (identity: string | undefined) => unknown) {
    this.#make = make;
  }

  /** Nothing if there are to be none. A browser keeps its own, and shows a script none of them. */
  static of(cookies: Cookies | undefined): Jars | undefined {
    if (cookies === undefined || cookies === false) return undefined;
    if (cookies === true) return hidesRedirects() ? undefined : new Jars(newJar);
    if (isJar(cookies)) return new Jars(() => cookies);
    if (typeof cookies === 'function') return new Jars(cookies);
    // A string here is likely to be the cookie itself.
    const given = typeof cookies === 'string' ? 'a string' : describe(cookies);
    throw new TypeError(`cookies must be true, a jar like tough-cookie's, or a function that gives one, not ${given}`);
  }

  /** Each `name=value` for this URL. */
  async get(identity: string | undefined, url: string): Promise<string[]> {
    return pairsOf(await (await this.#jar(identity)).getCookieString(url)).map(asBytes);
  }

  async set(identity: string | undefined, url: string, headers: Headers): Promise<void> {
    const jar = await this.#jar(identity);
    for (const line of headers.getSetCookie?.() ?? []) await jar.setCookie(line, url, { ignoreError: true });
  }

  #jar(identity: string | undefined): Promise<CookieJar> {
    const jar = this.#jars.get(identity) ?? this.#checked(identity);
    this.#jars.set(identity, jar);
    return jar;
  }

  async #checked(identity: string | undefined): Promise<CookieJar> {
    try {
      const jar = await Promise.resolve(identity).then(this.#make);
      if (isJar(jar)) return jar;
      throw new TypeError('the function given as cookies must give a jar with getCookieString and setCookie');
    } catch (error) {
      this.#jars.delete(identity);
      throw error;
    }
  }
}

export const pairsOf = (header: string | null | undefined): string[] => header?.split(/;\s*/).filter(Boolean) ?? [];
