import type { Socket } from 'node:net';
import type { Dispatcher } from 'undici';
import Client from 'undici/lib/dispatcher/client.js';
import { coded, codeOf } from './errors.js';

/** A crawl of many hosts would otherwise run out of file descriptors. */
const MAX_IDLE = 256;

/** The driver runs every timer. Some sites' cookies and policies pass Node's default of 16 KB of headers. */
const CLIENT_OPTIONS = { headersTimeout: 0, bodyTimeout: 0, keepAliveMaxTimeout: 60_000, maxHeaderSize: 64 * 1024 };

/** Never an error of undici's own: it would take that for a passing state, and ask for the socket again without end. */
function whyClosed({ errored }: Socket): Error {
  return errored && !String(codeOf(errored)).startsWith('UND_ERR')
    ? errored
    : coded('ECONNRESET', 'the connection was closed');
}

/** One socket of our own dialling, and an undici client that speaks HTTP on it and can never open another. */
export class Connection {
  readonly openedAt = performance.now();
  readonly #client: Dispatcher;
  /** Hears of a socket error before undici does. */
  onSocketError: ((error: Error) => void) | undefined;

  constructor(
    origin: string,
    readonly socket: Socket,
    readonly address: string,
    /** The name had other addresses too. */
    readonly hasSiblings: boolean,
  ) {
    socket.on('error', (error) => this.onSocketError?.(error));
    this.#client = new Client(origin, {
      ...CLIENT_OPTIONS,
      connect: (_, done) =>
        queueMicrotask(() => {
          if (socket.destroyed) done(whyClosed(socket), null);
          else done(null, socket);
        }),
    });
  }

  dispatch(options: Dispatcher.DispatchOptions, handler: Dispatcher.DispatchHandler): void {
    this.#client.dispatch(options, handler);
  }
}

/** Idle connections by route. undici closes them when their time is up, and they do not hold the process open. */
export class Pool {
  readonly #byRoute = new Map<string, Connection[]>();
  /** Each idle connection's route, longest idle first. */
  readonly #idle = new Map<Connection, string>();

  /** Watches a new connection, so that it leaves the pool when it closes. */
  adopt(connection: Connection): Connection {
    connection.socket.once('close', () => this.#remove(connection));
    return connection;
  }

  take(route: string): Connection | undefined {
    const connection = this.#byRoute.get(route)?.at(-1);
    if (connection) this.#remove(connection);
    return connection;
  }

  give(route: string, connection: Connection): void {
    const connections = this.#byRoute.get(route);
    if (connections) connections.push(connection);
    else this.#byRoute.set(route, [connection]);
    this.#idle.set(connection, route);
    if (this.#idle.size > MAX_IDLE) {
      const oldest = this.#idle.keys().next().value as Connection;
      this.#remove(oldest);
      oldest.socket.destroy();
    }
  }

  #remove(connection: Connection): void {
    const route = this.#idle.get(connection);
    if (route === undefined) return;
    this.#idle.delete(connection);
    const connections = this.#byRoute.get(route) ?? [];
    connections.splice(connections.lastIndexOf(connection), 1);
    if (connections.length === 0) this.#byRoute.delete(route);
  }
}
