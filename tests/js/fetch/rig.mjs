// Real servers on loopback, and a way to run each test on both of the transports that ship.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { describe, test } from 'node:test';
import { createFetch } from 'forbear';
import { nodeTransport } from 'forbear/node';

export const BLOCK_PAGE = '<title>Access denied</title><p>Unusual traffic. Please verify that you are a human.</p>';

/** An answer for `serve`. */
export const reply =
  (status, headers = {}, body = `status ${status}`) =>
  (response) =>
    response.writeHead(status, headers).end(body);
export const redirect = (location, status = 302) => reply(status, { location });
export const blockPage = (status = 200, headers = {}) =>
  reply(status, { 'content-type': 'text/html', ...headers }, BLOCK_PAGE);
export const silence = () => {};
export const reset = (response) => response.socket.resetAndDestroy();
export const stall = (status = 200) => {
  return (response) => response.writeHead(status, { 'content-length': 100 }).write('half');
};
export const cut = (response) =>
  response.writeHead(200, { 'content-length': 100 }).write('half', () => response.socket.destroy());
/** Sends `chunk` every `ms`, without end. */
export const drip = (ms, chunk, status = 200, headers = {}) => {
  return (response) => {
    response.writeHead(status, headers).write(chunk);
    const timer = setInterval(() => response.write(chunk), ms);
    response.on('close', () => clearInterval(timer));
  };
};

/**
 * Starts a server that gives these answers in turn, and the last one from then on. An answer is a status, or a
 * function of the response and the request. `requests` has each request's `path`, `method`, `headers`, `body`, the
 * time `at` which it came, and `closed`, a promise for the end of its response.
 */
async function serve(t, ...answers) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const { url: path, method, headers } = incoming;
    const request = { path, method, headers, at: performance.now(), closed: once(response, 'close') };
    const answer = answers[Math.min(requests.push(request), answers.length) - 1];
    request.body = Buffer.concat(await incoming.toArray().catch(() => []));
    (typeof answer === 'number' ? reply(answer) : answer)(response, request);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  t.after(close);
  const host = `127.0.0.1:${server.address().port}`;
  return { url: `http://${host}/`, host, requests, close };
}

/**
 * Defines a test for the runtime's fetch and another for `nodeTransport()`. Its body gets `serve`, and `create`,
 * which is `createFetch` with short backoffs, no learning and an `events` list.
 */
export function onBoth(name, body) {
  describe(name, { concurrency: true }, () => {
    for (const isNode of [false, true]) {
      test(isNode ? 'nodeTransport' : 'fetch', { timeout: 60_000 }, (t) => {
        const transport = isNode ? nodeTransport() : undefined;
        const create = ({ retry, pace, ...rest } = {}) => {
          const events = [];
          const onEvent = (event) => events.push(event);
          const policy = { retry: { baseMs: 10, ...retry }, pace: { learn: false, ...pace } };
          return Object.assign(createFetch({ transport, onEvent, ...policy, ...rest }), { events });
        };
        return body({ t, create, transport, isNode, serve: (...answers) => serve(t, ...answers) });
      });
    }
  });
}

/** The error that a promise rejects with. */
export const failure = (promise) =>
  promise.then(
    (value) => Promise.reject(new Error(`resolved to ${value?.status ?? value}, and should have rejected`)),
    (error) => error,
  );

export const statusOf = (fetch, { url }) => fetch.engine.host(url, Date.now());
export const eventsOf = (fetch, type) => fetch.events.filter((event) => event.type === type);
