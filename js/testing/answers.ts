// What a pretend server can do with a request, and how that looks to the client.

import type { Clock } from '../clock.js';
import type { Reply, TransportInit } from '../driver/transport.js';
import type { HeadersInit } from '../web-types.js';
import { BLOCK_PAGE, errorPage, ordinaryPage, QUIET_BLOCK_PAGE } from './pages.js';

export const FAULTS = [
  'unknown_host',
  'refused',
  'stall_connect',
  'reset',
  'stall',
  'stall_body',
  'drip',
  'cut',
  'block',
  'quiet_block',
] as const;

/**
 * A way to fail that is not a status.
 *
 * - Before the request is sent: `unknown_host`, `refused`, `stall_connect`.
 * - Before the headers: `reset`, `stall`.
 * - Half-way through the body: `stall_body`, `drip` (a byte a second), `cut`.
 * - With status 200: `block` (a denial page), `quiet_block` (a small page with no telltale wording).
 */
export type FaultName = (typeof FAULTS)[number];

export interface Answer {
  what: number | FaultName | Error;
  latencyMs: number;
  headers?: HeadersInit;
  body?: string | Uint8Array | undefined;
}

/** An error as Node's `fetch` makes them. */
function networkError(message: string, code: string, detail: string, syscall?: string): TypeError {
  const cause = Object.assign(new Error(detail), { code }, syscall && { syscall });
  return new TypeError(message, { cause });
}

const fetchFailed = (syscall: string, code: string, host: string): TypeError =>
  networkError('fetch failed', code, `${syscall} ${code} ${host}`, syscall);

const FOR_EVER = Number.POSITIVE_INFINITY;
const DRIP_MS = 1000;
const encoder = new TextEncoder();

function wait(clock: Clock, ms: number, signal: AbortSignal | null | undefined): Promise<void> {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) return reject(signal.reason);
    if (ms === 0) return resolve();
    const abort = (): void => {
      cancel();
      reject(signal?.reason);
    };
    const cancel = clock.setTimer(ms, () => {
      signal?.removeEventListener('abort', abort);
      resolve();
    });
    signal?.addEventListener('abort', abort, { once: true });
  });
}

function bodyOf({ what, body }: Answer, url: string): string | Uint8Array {
  if (body !== undefined) return body;
  if (what === 'block') return BLOCK_PAGE;
  if (what === 'quiet_block') return QUIET_BLOCK_PAGE;
  return typeof what === 'number' && what >= 300 ? errorPage(what) : ordinaryPage(url);
}

function reader(bytes: Uint8Array, what: Answer['what'], clock: Clock, signal: TransportInit['signal']): Reply['read'] {
  const breaks = what === 'stall_body' || what === 'drip' || what === 'cut';
  const flowing = breaks ? bytes.length >> 1 : bytes.length;
  let sent = 0;
  return async () => {
    if (signal?.aborted) throw signal.reason;
    if (sent < flowing) {
      sent = flowing;
      return bytes.slice(0, flowing);
    }
    if (what === 'cut') throw networkError('terminated', 'UND_ERR_SOCKET', 'other side closed');
    if (sent === bytes.length) return undefined;
    await wait(clock, what === 'drip' ? DRIP_MS : FOR_EVER, signal);
    return bytes.slice(sent, ++sent);
  };
}

export const hasBody = (status: number, method: string): boolean =>
  method !== 'HEAD' && status !== 204 && status !== 205 && status !== 304;

/** Plays `answer` out on the clock. */
export async function serve(answer: Answer, url: URL, init: TransportInit, clock: Clock): Promise<Reply> {
  const { what } = answer;
  const connects = what !== 'unknown_host' && what !== 'refused' && what !== 'stall_connect';
  init.forbear?.enter(what === 'unknown_host' ? 'dns' : 'connect');
  if (connects) init.forbear?.enter('first_byte');
  await wait(clock, what === 'stall' || what === 'stall_connect' ? FOR_EVER : answer.latencyMs, init.signal);

  if (typeof what === 'object') throw what;
  if (what === 'unknown_host') throw fetchFailed('getaddrinfo', 'ENOTFOUND', url.hostname);
  if (what === 'refused') throw fetchFailed('connect', 'ECONNREFUSED', url.host);
  if (what === 'reset') throw fetchFailed('read', 'ECONNRESET', url.host);

  const status = typeof what === 'number' ? what : 200;
  const body = hasBody(status, init.method ?? 'GET') ? bodyOf(answer, url.href) : '';
  const bytes = typeof body === 'string' ? encoder.encode(body) : body;
  const headers = new Headers(answer.headers);
  if (!headers.has('content-type')) headers.set('content-type', 'text/html; charset=utf-8');
  return { status, statusText: '', headers, read: reader(bytes, what, clock, init.signal) };
}
