// Asking again for a page that the store has, in a way that lets its server answer 304.
import type { Outgoing } from '../driver/request.js';
import type { Validators } from './store.js';

/** Apache adds its encoding to a tag, and then knows the tag only without it. */
const ENCODING_SUFFIX = /-(?:gzip|br|deflate)"$/;

/**
 * The request with the stored page's validators, if they are for the hop at `url`. Another URL could match them by
 * chance, and a request with conditions of the user's own is left as it is.
 */
export function conditional(request: Outgoing, url: string, stored: Validators | undefined): Outgoing | undefined {
  if (!stored || !(stored.etag || stored.lastModified) || request.method !== 'GET') return undefined;
  const headers = new Headers(request.headers);
  if (stored.url !== url.replace(/#.*/s, '') || [...headers.keys()].some((name) => name.startsWith('if-')))
    return undefined;
  const { etag, lastModified } = stored;
  if (etag) headers.set('If-None-Match', [...new Set([etag, etag.replace(ENCODING_SUFFIX, '"')])].join(', '));
  // As it was written, since nginx compares for equality.
  if (lastModified) headers.set('If-Modified-Since', lastModified);
  // Otherwise fetch adds `no-cache`, to which Express sends the whole page.
  if (!headers.has('cache-control')) headers.set('Cache-Control', 'max-age=0');
  return { ...request, headers };
}
