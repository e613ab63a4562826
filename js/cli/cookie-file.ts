// The Netscape cookie file that curl, wget and browser add-ons write. No message quotes it: each line holds a secret.
import { createReadStream } from 'node:fs';
import { isIP } from 'node:net';
import type { CookieJar } from '../driver/cookies.js';
import { newJar } from '../driver/new-jar.js';
import { cannotRead, InputError } from './errors.js';
import { lineBatches } from './lines.js';

interface Cookie {
  /** As a server at `url` would have set it. */
  line: string;
  url: string;
  hasExpired: boolean;
}

const HTTP_ONLY = /^#HttpOnly_/i;
/** Domain, whether it covers subdomains, path, whether it is secure, expiry, name, value. Pasting turns tabs to spaces. */
const RECORD =
  /^(\S+)\s+(true|false)\s+(\/[^\t;]*?)\s+(true|false)\s+(?:(-?[\d.]+)\s+)?([^\t;=]+(?=\t)|[^\s;=]+)(?:\s+([^;]*))?$/i;

function parse(text: string): Cookie | undefined {
  const [, domain = '', isWide = '', path, isSecure = '', expiry, name, value = ''] = RECORD.exec(text) ?? [];
  const host = domain.replace(/^\./, '');
  const url = URL.parse(`https://${isIP(host) === 6 ? `[${host}]` : host}/`);
  if (!name || !url) return undefined;
  const hasSubdomains = /true/i.test(isWide) && url.hostname.includes('.') && !isIP(url.hostname);
  // As in a Set-Cookie header, which has a character for each byte.
  const parts = [Buffer.from(`${name}=${value}`).toString('latin1'), `Path=${path}`];
  if (hasSubdomains) parts.push(`Domain=${url.hostname}`);
  if (/true/i.test(isSecure)) parts.push('Secure');
  // 0 is for a cookie that lasts as long as the session. One that runs out during the run is the host's to refuse.
  const hasExpired = Number(expiry) > 0 && Number(expiry) * 1000 <= Date.now();
  return { line: parts.join('; '), url: url.href, hasExpired };
}

async function readCookies(path: string): Promise<Cookie[]> {
  const cookies: Cookie[] = [];
  for await (const lines of lineBatches(createReadStream(path), path)) {
    for (const { number, text, tooLong } of lines) {
      const record = text.trim().replace(HTTP_ONLY, '');
      if (!tooLong && (record === '' || record.startsWith('#'))) continue;
      const cookie = parse(record);
      if (!cookie) {
        throw new InputError(
          `--cookies: ${path}, line ${number}: not a cookie in the Netscape format (cookies.txt), which has seven fields split by tabs`,
        );
      }
      cookies.push(cookie);
    }
  }
  return cookies;
}

/** Gives each identity a jar of its own, which starts with the file's cookies. The file is never written. */
export async function readCookieFile(path: string): Promise<() => Promise<CookieJar>> {
  const all = await readCookies(path).catch((error) => {
    throw error instanceof InputError ? error : cannotRead(path, error);
  });
  const fresh = all.filter(({ hasExpired }) => !hasExpired);
  if (fresh.length === 0) {
    const why = all.length > 0 ? 'every cookie in it has expired' : 'it has no cookies';
    process.stderr.write(`warning: --cookies: ${why}. Sign in, and export them again\n`);
  }
  return async () => {
    const jar = await newJar();
    for (const { line, url } of fresh) await jar.setCookie(line, url, { ignoreError: true });
    return jar;
  };
}
