import { inspect } from 'node:util';
import { basicAuthorization, namesAsWritten } from '../../driver/request.js';
import { runtimeResponse } from '../../driver/response.js';
import type { TransportInit } from '../../driver/transport.js';
import { ACCEPT_ENCODING } from './codecs.js';

/** A request as it goes on the wire. */
export interface WireRequest {
  method: string;
  headers: Record<string, string>;
  body: Uint8Array | AsyncIterable<Uint8Array> | null;
}

/** What Node's fetch would send, so that a server answers both transports alike. */
const DEFAULT_HEADERS = {
  host: '',
  accept: '*/*',
  'accept-language': '*',
  'user-agent': 'node',
  'accept-encoding': ACCEPT_ENCODING,
};

/** Reads fetch's `init`. A bad header or body throws the `TypeError` that fetch would. */
export async function wireRequest(
  url: URL,
  init: TransportInit,
  forProxy?: Record<string, string>,
): Promise<WireRequest> {
  const method = methodOf(init.method ?? 'GET');
  const headers: Record<string, string> = { ...DEFAULT_HEADERS };
  if (url.username || url.password) headers.authorization = basicAuthorization(url);

  let body: WireRequest['body'] = null;
  if (init.body != null) {
    if (method === 'GET' || method === 'HEAD') throw new TypeError('Request with GET/HEAD method cannot have body.');
    body = await encode(init.body, headers);
  }
  if (init.headers) {
    const given = init.headers instanceof Headers ? init.headers : new Headers(init.headers);
    // A part of a compressed body cannot be decoded.
    if (given.has('range')) headers['accept-encoding'] = 'identity';
    for (const [name, value] of given) headers[name] = value;
  }
  Object.assign(headers, forProxy).host = url.host;
  const written = [...namesAsWritten(init.headers), ...(init.forbear?.headerNames ?? [])];
  for (const name of written.length > 0 ? written : namesWithin(init.headers)) {
    const key = name.toLowerCase();
    if (name === key || !Object.hasOwn(headers, key)) continue;
    headers[name] = headers[key] as string;
    delete headers[key];
  }
  return { method, headers, body };
}

/** Node's `Headers` remember how their names were written, and show it only in print. A stray match changes only case. */
function namesWithin(headers: TransportInit['headers']): string[] {
  return (headers && inspect(headers).match(/(?<=[{,]\s+'?)[\w-]+(?='?: )/g)) || [];
}

function methodOf(method: string): string {
  if (/^(connect|trace|track)$/i.test(method)) throw new TypeError(`'${method}' HTTP method is unsupported.`);
  return /^(delete|get|head|options|post|put)$/i.test(method) ? method.toUpperCase() : method;
}

/** Gives the body's bytes, and sets the headers that its kind implies. */
async function encode(body: BodyInit, headers: Record<string, string>): Promise<WireRequest['body']> {
  if (body instanceof Uint8Array) return body;
  if (typeof body === 'object' && Symbol.asyncIterator in body) return body as AsyncIterable<Uint8Array>;
  const encoded = new (runtimeResponse())(body);
  const type = encoded.headers.get('content-type');
  if (type) headers['content-type'] = type;
  if (!(body instanceof Blob) || body.size === 0) return new Uint8Array(await encoded.arrayBuffer());
  // A blob may be a file larger than memory.
  headers['content-length'] = String(body.size);
  return encoded.body;
}
