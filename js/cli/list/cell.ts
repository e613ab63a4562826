// One cell or line of a list, read as a URL.
import { isIP } from 'node:net';

const MAX_URL_LENGTH = 16_384;

export type Reading = { url: string; hadScheme: boolean; problem?: undefined } | { url?: undefined; problem: string };

const SCHEME = /^([a-z][a-z\d+.-]*):\/\//i;
/** With no scheme to vouch for it, only this is taken for a host: `1.5` and `me@example.com` would parse as URLs. */
const BARE_HOST =
  /^(localhost|\d{1,3}(?:\.\d{1,3}){3}|\[[\da-f:.]+\]|(?:[\p{L}\p{N}_-]+\.)+(?:\p{L}{2,}|xn--[a-z\d-]+)\.?|[a-z][a-z\d-]*(?=:\d{2,5}\/))(?::(\d{1,5}))?(?:[/?#]|$)/iu;
/** Endings of file names that are no top-level domain. */
const FILE_NAME = /\.(?:html?|php|aspx?|jsp|pdf|txt|csv|tsv|jsonl?|xml|xlsx?|docx?|jpe?g|png|gif|webp|svg|js|css)$/i;
const WRAPPED = /^(?:"(.*)"|'(.*)'|<(.*)>|[“„](.*)[”“]|‘(.*)’),?$/s;
const HYPERLINK = /^=HYPERLINK\("([^"]*)"/i;
const INVISIBLE = /[\u200b\u200e\u200f\u2060\ufeff]/g;

/** Drops the spaces and invisible marks that come with pasting. */
export function tidy(text: string): string {
  return text.replace(INVISIBLE, '').trim();
}

function unwrap(text: string): string {
  const match = WRAPPED.exec(text) ?? HYPERLINK.exec(text);
  // A leading apostrophe is how spreadsheets mark a cell as text.
  return match ? match.slice(1).join('').trim() : text.replace(/^'/, '');
}

/** Public sites get https. Addresses, local names and ports of their own rarely have a certificate. */
function schemeFor(host: string, port: string | undefined): string {
  if (port) return port === '443' || port === '8443' ? 'https' : 'http';
  return host.startsWith('[') || isIP(host) || /(?:^|\.)localhost$/i.test(host) ? 'http' : 'https';
}

export function readUrl(cell: string): Reading {
  if (cell.length > MAX_URL_LENGTH) return { problem: `a URL may have at most ${MAX_URL_LENGTH} characters` };
  let text = unwrap(tidy(cell));
  if (text === '') return { problem: 'the URL is missing' };
  if (/\p{Cc}/u.test(text)) return { problem: 'not a URL: it has a control character' };
  if (/\shttps?:\/\//i.test(text) && SCHEME.test(text))
    return { problem: 'more than one URL; put each on its own line' };

  const scheme = SCHEME.exec(text)?.[1];
  if (scheme && !/^https?$/i.test(scheme)) return { problem: 'only http and https URLs can be fetched' };
  if (!scheme) {
    text = text.replace(/^\/\//, '');
    const [, host, port] = BARE_HOST.exec(text) ?? [];
    if (!host || FILE_NAME.test(host)) return { problem: 'not a URL' };
    text = `${schemeFor(host, port)}://${text}`;
  }
  const url = URL.parse(text);
  // The URL standard lets these into a host name, but they are always a separator or a slip.
  if (!url || /[,;"']/.test(url.hostname) || /^https?$/.test(url.hostname)) return { problem: 'not a valid URL' };
  return { url: url.href, hadScheme: scheme !== undefined };
}

/** Whether text that is no URL was probably meant as one, as opposed to a title. */
export function meantAsUrl(text: string): boolean {
  return /^\S*(?::\/|\/\/|www\.)|^\S+\.\S+\/\S*$/i.test(tidy(text));
}

/** A comment, or a fence or a rule in a list that was copied from Markdown. */
export function isComment(text: string): boolean {
  return /^\s*(?:#|```|[|:=+-][\s|:=+-]{2,}$|\/\/(?:\s|$|https?:))/.test(text);
}
