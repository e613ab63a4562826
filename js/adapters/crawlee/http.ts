import type { Sent } from '../../driver/caller.js';
import { exchange } from '../../driver/exchange.js';
import type { Session } from '../../driver/session.js';
import type { Transport } from '../../driver/transport.js';
import { jobUrl, type Settled, toHeaders } from '../attempt.js';
import type { HttpResponse } from './types.js';

/** What Crawlee and got put on a response's stream. */
const HEAD = [
  ...['statusCode', 'statusMessage', 'headers', 'rawHeaders', 'trailers', 'rawTrailers', 'httpVersion', 'complete'],
  ...['url', 'requestUrl', 'redirectUrls', 'request', 'response', 'options', 'ip', 'timings'],
];

/** Sends with Crawlee's own client, and reads the body ahead under the timers, as `createFetch` does. */
export async function sendHttp(
  session: Session,
  sent: Sent,
  signal: AbortSignal | undefined,
  send: (signal: AbortSignal) => Promise<HttpResponse>,
): Promise<Settled<HttpResponse>> {
  const { url, method = 'GET' } = sent.job;
  let stream: HttpResponse | undefined;
  const transport: Transport = async (_url, init) => {
    stream = await send(init?.signal as AbortSignal);
    const { statusCode: status, statusMessage: statusText = '', headers } = stream;
    const final = jobUrl(stream.url);
    const head = { status, statusText, headers: toHeaders(headers), url: final, redirected: final !== url };
    return { ...head, body: stream } as unknown as Response;
  };
  const request = { url, method, headers: undefined, body: undefined, once: false, rest: {} };
  const { outcome, failure, respond, discard, whenClosed } = await exchange(request, sent, {
    session,
    transport,
    signal,
  });
  if (!respond) {
    stream?.destroy();
    return { outcome, error: failure?.error };
  }

  const { Readable } = process.getBuiltinModule('node:stream');
  const body = Readable.from((respond().body ?? []) as Iterable<Uint8Array>, { objectMode: false });
  const head = Object.fromEntries(HEAD.map((key) => [key, Reflect.get(stream as object, key)]));
  return { outcome, discard, whenClosed, result: Object.assign(body, head) as unknown as HttpResponse };
}
