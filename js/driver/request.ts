import type { Send } from '../engine/queue.js';
import type { BodyInit } from '../web-types.js';
import { runtimeResponse } from './response.js';
import type { TransportInit } from './transport.js';

const REQUEST_OPTIONS = [
  'cache',
  'credentials',
  'integrity',
  'keepalive',
  'mode',
  'redirect',
  'referrer',
  'referrerPolicy',
] as const;

/** A request that can be sent again, byte for byte, unless `once` is set. */
export interface Outgoing {
  /** Without a user name or password, which have become a header. */
  url: string;
  method: string;
  headers: Headers | undefined;
  /** Their names as the user wrote them. */
  headerNames?: string[];
  body: BodyInit | undefined;
  /** The body is a stream. */
  once: boolean;
  /** The caller's other options, for the transport. */
  rest: RequestInit;
}

export function isRequest(input: unknown): input is Request {
  return typeof input === 'object' && input !== null && 'url' in input && 'arrayBuffer' in input;
}

/** Some servers find a header under one spelling only, and `Headers` gives every name in lower case. */
export function namesAsWritten(headers: RequestInit['headers']): string[] {
  if (Array.isArray(headers)) return headers.map(([name]) => String(name));
  return headers && !(Symbol.iterator in headers) ? Object.keys(headers) : [];
}

/** The runtime's own error quotes the value, which may be a secret. */
export function checkedHeaders(
  given: RequestInit['headers'],
  complaint = 'a header has a name or a value that HTTP does not allow',
): Headers {
  try {
    return new Headers(given);
  } catch {
    throw new TypeError(complaint);
  }
}

export function basicAuthorization(url: URL): string {
  const bytes = `${url.username}:${url.password}`.replace(/%([\da-f]{2})/gi, (_, hex) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );
  return `Basic ${btoa(bytes)}`;
}

function takeCredentials(url: URL, request: Outgoing): void {
  if (url.username === '' && url.password === '') return;
  request.headers ??= new Headers();
  if (!request.headers.has('authorization')) request.headers.set('authorization', basicAuthorization(url));
  url.username = '';
  url.password = '';
}

/** Copies a body that the caller could change between attempts, and fixes a form's boundary. */
async function takeBody(body: BodyInit, request: Outgoing): Promise<void> {
  if (typeof body !== 'object' || body instanceof Blob) request.body = body;
  else if ('getReader' in body || Symbol.asyncIterator in body || 'pipe' in body)
    Object.assign(request, { body, once: true });
  else {
    const encoded = new (runtimeResponse())(body);
    const type = encoded.headers.get('content-type');
    request.headers ??= new Headers();
    if (type && !request.headers.has('content-type')) request.headers.set('content-type', type);
    request.body = new Uint8Array(await encoded.arrayBuffer());
  }
}

/** Reads fetch's two arguments. */
export async function outgoing(input: string | URL | Request, init: RequestInit = {}): Promise<Outgoing> {
  const { method, headers, body, signal: _signal, forbear: _forbear, ...rest } = init as TransportInit;
  const source = isRequest(input) ? input : undefined;
  const given = headers ?? source?.headers;
  const url = new URL(
    source?.url ?? String(input),
    (globalThis as { document?: Document }).document?.baseURI ?? globalThis.location?.href,
  );
  const request: Outgoing = {
    url: '',
    method: String(method ?? source?.method ?? 'GET'),
    headers: given && new Headers(given),
    headerNames: namesAsWritten(given),
    body: undefined,
    once: false,
    rest,
  };
  if (/^(delete|get|head|options|post|put)$/i.test(request.method)) request.method = request.method.toUpperCase();
  takeCredentials(url, request);
  request.url = url.href;
  for (const key of REQUEST_OPTIONS) {
    const value = init[key] ?? source?.[key];
    if (value !== undefined) Object.assign(rest, { [key]: value });
  }
  if (body !== undefined && body !== null) await takeBody(body, request);
  else if (source && source.body !== null && !/^(GET|HEAD)$/.test(source.method))
    request.body = new Uint8Array(await source.arrayBuffer());
  return request;
}

/** Each cookie takes the place of the request's own of that name. */
export function addCookies(headers: Headers, cookies: string[]): void {
  const nameOf = (pair: string): string => pair.replace(/=.*/s, '').trim();
  const own = headers.get('cookie')?.split(/;\s*/) ?? [];
  const kept = own.filter((pair) => pair !== '' && !cookies.some((cookie) => nameOf(cookie) === nameOf(pair)));
  headers.set('cookie', [...kept, ...cookies].join('; '));
}

/** The request for one attempt: the job's first, less what its redirects have left behind, and with their cookies. */
export function forAttempt(first: Outgoing, { job, robotsFor, dropHeaders = [], hasBody, cookies }: Send): Outgoing {
  if (!job.hops && robotsFor === undefined) return first;
  const headers = (first.headers || cookies) && new Headers(first.headers);
  for (const name of dropHeaders) headers?.delete(name);
  if (headers && cookies && first.rest.credentials !== 'omit') addCookies(headers, cookies);
  const hop = { ...first, url: job.url, headers };
  return hasBody ? hop : { ...hop, method: job.method ?? 'GET', body: undefined, once: false };
}
