import { request } from 'node:http';
import type { Socket } from 'node:net';
import { basicAuthorization } from '../../driver/request.js';
import { abortable } from './abortable.js';
import type { Trip } from './dialer.js';
import { coded } from './errors.js';

export function parseProxy(proxy: string | URL, name = 'proxy'): URL {
  // The text is never quoted back: it may hold a password.
  const url = URL.canParse(String(proxy)) ? new URL(proxy) : undefined;
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new TypeError(
    `nodeTransport: ${name} must be an http: or https: URL, such as 'http://user:password@host:8080'`,
  );
}

export function proxyHeaders(proxy: URL): Record<string, string> {
  return proxy.username || proxy.password ? { 'proxy-authorization': basicAuthorization(proxy) } : {};
}

export function proxyError(proxy: URL, cause: unknown): Error {
  const why = cause instanceof Error ? cause.message : String(cause);
  return coded(
    'FORBEAR_PROXY_FAILED',
    `the proxy ${proxy.host} failed: ${why}`,
    cause instanceof Error ? { cause } : {},
  );
}

/** Asks the proxy at the other end of `socket` to join it to `authority`, a host and port. */
export function tunnel(
  socket: Socket,
  proxy: URL,
  authority: string,
  { signal, context }: Pick<Trip, 'signal' | 'context'>,
): Promise<void> {
  context?.proxy?.tunnelling(true);
  return abortable(signal, (resolve, reject) => {
    const headers = { host: authority, connection: 'keep-alive', ...proxyHeaders(proxy) };
    const asking = request({ method: 'CONNECT', path: authority, headers, createConnection: () => socket });
    asking.once('connect', ({ statusCode = 0 }) => {
      if (statusCode === 407) context?.proxy?.tunnelling(false);
      if (statusCode >= 200 && statusCode < 300) resolve();
      else reject(new Error(`it answered ${statusCode} to CONNECT`));
    });
    asking.on('error', reject).end();
    return () => asking.destroy();
  });
}
