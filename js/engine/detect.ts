import type { BlockPolicy } from '../policy.js';
import type { Block, BodyLike, HeadersLike, Junk } from '../types.js';
import { describe, told } from './convert.js';
import { wasm } from './wasm.js';

/** A response to check. Give what you have. */
export interface Page {
  body?: BodyLike | null;
  /** Default: 200. */
  status?: number | null;
  headers?: HeadersLike | null;
  /** The final URL. */
  url?: string | URL;
  /** The URL first asked for, before any redirect. */
  requestUrl?: string | URL;
}

function responseIn(page: Page, caller: string): ReturnType<typeof told> {
  if (typeof page !== 'object' || page === null) {
    throw new TypeError(`${caller} takes an object such as { body, status, headers }, not ${describe(page)}`);
  }
  const { body, status, headers, url } = page;
  return told({ body, status: status ?? 200, headers: headers ?? undefined, url: url?.toString() });
}

/** Says whether a response is a block page, and on what evidence. */
export function detectBlock(page: Page, own?: Pick<BlockPolicy, 'markers' | 'loginPaths'>): Block | null {
  const response = responseIn(page, 'detectBlock');
  return wasm().detect(page.requestUrl?.toString(), own && { block: own }, false, ...response);
}

/** Says whether a response is junk, and on what evidence: no block, and yet not the page that was wanted. */
export function detectJunk(page: Page): Junk | null {
  const response = responseIn(page, 'detectJunk');
  return wasm().detect(page.requestUrl?.toString(), undefined, true, ...response);
}
