import type { BlockPolicy } from '../policy.js';
import type { Block, BodyLike, HeadersLike } from '../types.js';
import { bodyLength, bodyStart, checkStatus, describe, headerLines } from './convert.js';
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

/** Says whether a response is a block page, and on what evidence. */
export function detectBlock(page: Page, own?: Pick<BlockPolicy, 'markers' | 'loginPaths'>): Block | null {
  if (typeof page !== 'object' || page === null) {
    throw new TypeError(`detectBlock takes an object such as { body, status, headers }, not ${describe(page)}`);
  }
  const { body, status, headers, url, requestUrl } = page;
  const lines = headerLines(headers);
  const start = bodyStart(body);
  const length = bodyLength(body, start);
  return wasm().detectBlock(
    checkStatus(status ?? 200),
    lines,
    start,
    length,
    url?.toString(),
    requestUrl?.toString(),
    own && { block: own },
  );
}
