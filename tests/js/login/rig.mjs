// A shop with a sign-in, and a forward proxy, on real sockets.
import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { crawl } from 'forbear';
import { nodeTransport } from 'forbear/node';
import { answer, pageFor, serve } from '../cli/support.mjs';

export const pages = (url, count, folder = 'p') => Array.from({ length: count }, (_, at) => `${url}/${folder}/${at}`);

/**
 * `/login` gives a token, as its body and as a cookie, that is good for `life` pages. Without one the shop answers
 * 401, or with `redirects` sends the visitor to `/login`. `/open/…` needs none, and `/never/…` takes none.
 * `intercept` may answer first, and returns `true` if it has.
 */
export async function shop(t, { life = Number.POSITIVE_INFINITY, redirects = false, intercept } = {}) {
  const left = new Map();
  const issue = () => {
    const token = `s3cret${left.size}x`;
    left.set(token, life);
    return token;
  };
  const server = await serve(t, (request, response) => {
    if (intercept?.(request, response) === true) return;
    const { path, headers } = request;
    if (path.startsWith('/login')) {
      const token = issue();
      return answer(response, 200, token, { 'set-cookie': `sid=${token}; Path=/; HttpOnly` });
    }
    if (path.startsWith('/open/')) return answer(response, 200, pageFor(path));
    const token = `${headers.authorization ?? headers['x-pass'] ?? headers.cookie}`.match(/s3cret\d+x/)?.[0];
    if (path.startsWith('/never/') || !(left.get(token) > 0))
      return redirects ? answer(response, 302, '', { location: '/login' }) : answer(response, 401, 'Sign in');
    left.set(token, left.get(token) - 1);
    answer(response, 200, pageFor(path));
  });
  const signIn = async ({ fetch }) => ({ authorization: await (await fetch(`${server.url}/login`)).text() });
  const host = new URL(server.url).host;
  return { ...server, host, issue, logins: { [host]: signIn }, signIns: () => left.size };
}

/** A crawl on `nodeTransport()` that collects its failures and events. */
export async function run(urls, options) {
  const [failed, events] = [new Map(), []];
  const summary = await crawl(urls, {
    transport: nodeTransport(),
    onFailure: (failure) => failed.set(failure.url, failure),
    onPage: (_, { url }) => failed.delete(url),
    onEvent: (event) => events.push(event),
    ...options,
  });
  const of = (...types) => events.filter(({ type }) => types.includes(type));
  return { ...summary, failures: [...failed.values()], events, of };
}

export const BLAME = ['host_paused', 'breaker_opened', 'alert'];

/**
 * A forward proxy with a password, which reaches loopback only. Set its `mode` to make it `reset`, `hang`, or answer
 * with a status. `stop` and `start` close and open its port. It marks each plain request with `via`.
 */
export async function proxy(t, mode) {
  const self = { mode, served: 0 };
  const fails = (socket) => {
    if (self.mode === 'reset') socket.resetAndDestroy();
    else if (typeof self.mode === 'number') socket.end(`HTTP/1.1 ${self.mode} No\r\ncontent-length: 0\r\n\r\n`);
    return self.mode !== undefined;
  };
  const server = http.createServer((request, response) => {
    if (fails(request.socket)) return;
    const { 'proxy-authorization': given, ...headers } = request.headers;
    if (given !== `Basic ${btoa('me:pr0xypass')}`) return answer(response, 407);
    const { port, pathname: path } = new URL(request.url);
    const options = { host: '127.0.0.1', port, path, method: request.method, headers: { ...headers, via: self.name } };
    const onward = http.request({ ...options, agent: false }, (reply) => {
      self.served += 1;
      reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    });
    request.pipe(onward).on('error', () => answer(response, 502));
  });
  server.on('connect', (request, socket) => {
    socket.on('error', () => {});
    if (fails(socket)) return;
    const onward = net.connect(Number(request.url.split(':')[1]), '127.0.0.1', () => {
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(onward).pipe(socket);
    });
    onward.on('error', () => socket.end('HTTP/1.1 502 No\r\n\r\n'));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const stop = () => void server.close().closeAllConnections();
  t.after(stop);
  if (mode === 'closed') stop();
  const start = () => {
    self.mode = undefined;
    server.listen(port, '127.0.0.1');
  };
  return Object.assign(self, { name: `127.0.0.1:${port}`, url: `http://me:pr0xypass@127.0.0.1:${port}`, stop, start });
}
