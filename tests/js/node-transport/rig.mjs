// Servers on loopback that fail in each phase, a private certificate authority, and a resolver that knows only them.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { missing, program } from '../support/needs.mjs';

export const [A, B] = ['127.0.0.2', '127.0.0.3'];
export const NAME = 'files.test';

const openssl = program('openssl', 'apt-get install openssl');
/** The `skip` option of a test that uses this rig. */
export const skip = process.platform === 'linux' ? openssl.skip : missing('only Linux answers on all of 127.0.0.0/8');

let issued;

/** `{ ca, cert, key }`: a new authority, and its certificate for `files.test` and `proxy.test`. */
export function certificates() {
  if (issued) return issued;
  const cwd = mkdtempSync(join(tmpdir(), 'forbear-ca-'));
  const request = (args) => {
    const common = 'req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256';
    execFileSync(openssl.path, `${common} ${args}`.split(' '), { cwd, stdio: 'pipe' });
  };
  try {
    request('-subj /CN=authority -keyout ca.key -out ca');
    request(
      `-subj /CN=server -keyout key -out cert -CA ca -CAkey ca.key -addext subjectAltName=DNS:${NAME},DNS:proxy.test`,
    );
    issued = Object.fromEntries(['ca', 'cert', 'key'].map((name) => [name, readFileSync(join(cwd, name), 'utf8')]));
    return issued;
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

/** A `lookup` that gives these addresses for every name. */
export function resolving(...addresses) {
  return (_name, _options, callback) =>
    callback(
      null,
      addresses.map((address) => ({ address, family: net.isIP(address) })),
    );
}

/** Starts a server, and stops it with `t`, which is anything with an `after` method. */
async function listen(t, server, { host = A, port = 0 } = {}) {
  const sockets = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
  await once(server.listen(port, host), 'listening');
  const close = () => {
    for (const socket of sockets) socket.destroy();
    return new Promise((resolve) => server.close(resolve));
  };
  t.after(close);
  return { server, sockets, close, port: server.address().port };
}

/** An HTTP server, with TLS if `secure`. It keeps its `requests` and `sockets`. */
export async function web(t, handler, { secure = false, ...where } = {}) {
  const { cert, key } = secure ? certificates() : {};
  const server = secure ? https.createServer({ cert, key }) : http.createServer();
  const requests = [];
  server.on('request', (request, response) => handler(request, response, requests.push(request)));
  const started = await listen(t, server, where);
  return { ...started, requests, url: `${secure ? 'https' : 'http'}://${NAME}:${started.port}/` };
}

/** A TCP server that calls `onRequest` with the socket when the first bytes arrive. Without one it says nothing. */
export async function raw(t, onRequest = () => {}, where = {}) {
  const server = net.createServer((socket) => socket.once('data', () => onRequest(socket)));
  const started = await listen(t, server, where);
  return { ...started, url: `http://${NAME}:${started.port}/` };
}

/** A port on which nothing listens. */
export async function closedPort(t) {
  const { port, close } = await raw(t);
  await close();
  return { port };
}

const NEVER_ACCEPT = `
  const { parentPort, workerData: { host, port, gate } } = require('node:worker_threads');
  const server = require('node:net').createServer().listen({ host, port, backlog: 1 }, () => {
    parentPort.postMessage(server.address().port);
    Atomics.wait(gate, 0, 0);
  });`;

/** A port that drops every SYN, as the kernel does when a listener's queue is full and nobody accepts. */
export async function blackHole(t, { host = A, port = 0 } = {}) {
  const gate = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(NEVER_ACCEPT, { eval: true, workerData: { host, port, gate } });
  const [bound] = await once(worker, 'message');
  const fillers = [0, 1].map(() => net.connect(bound, host).on('error', () => {}));
  await Promise.all(fillers.map((socket) => once(socket, 'connect')));
  t.after(() => {
    for (const socket of fillers) socket.destroy();
    return worker.terminate();
  });
  return { port: bound };
}

/** Each silent way for an HTTPS server to be stuck, by the phase that it stalls. */
export const STUCK = {
  connect: (t, where) => blackHole(t, where),
  tls: (t, where) => raw(t, undefined, where),
  first_byte: (t, where) => web(t, () => {}, { ...where, secure: true }),
  body: (t, where) =>
    web(t, (_, response) => response.writeHead(200, { 'content-length': 100 }).write('half'), {
      ...where,
      secure: true,
    }),
};

/** Resolves when the server's side of every connection so far has closed. */
export function allClosed({ sockets }) {
  return Promise.all(sockets.map((socket) => socket.closed || new Promise((resolve) => socket.once('close', resolve))));
}
