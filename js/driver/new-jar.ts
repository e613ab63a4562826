// In a bundle for the browser, package.json puts no-jar.js in this file's place.
import type { CookieJar } from './cookies.js';

/** tough-cookie is loaded only when it is needed. */
export async function newJar(): Promise<CookieJar> {
  return new (await import('tough-cookie')).CookieJar();
}
