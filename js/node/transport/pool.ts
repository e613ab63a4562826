import type { Socket } from 'node:net';
import type { Dispatcher } from 'undici';
import { rest, wake } from '../descriptors.js';
import { coded, codeOf } from './errors.js';
import { MAX_HEAD_BYTES } from './head.js';
import { TidySocket } from './tidy-socket.js';
import { Client } from './undici.js';

/** The driver runs every timer, and the tidier bounds the head. */
const CLIENT_OPTIONS = {
  headersTimeout: 0,
  bodyTimeout: 0,
  keepAliveMaxTimeout: 60_000,
  maxHeaderSize: 2 * MAX_HEAD_BYTES,
};

/** Never an error of undici's own: it would take that for a passing state, and ask for the socket again without end. */
function whyClosed({ errored }: TidySocket): Error {
  return errored && !String(codeOf(errored)).startsWith('UND_ERR')
    ? errored
    : coded('ECONNRESET', 'the connection was closed');
}

/** One socket of our own dialling, and an undici client that speaks HTTP on it and can never open another. */
export class Connection {
  readonly openedAt = performance.now();
  readonly socket: TidySocket;
  readonly #client: Dispatcher;
  readonly #release: () => void;

  constructor(
    origin: string,
    dialled: Socket,
    readonly address: string,
    /** The name had other addresses too. */
    readonly hasSiblings: boolean,
    /** Gives back its place among the process's open files. */
    release: () => void,
  ) {
    const socket = new TidySocket(dialled);
    this.socket = socket.once('close', release);
    this.#release = release;
    this.#client = new Client(origin, {
      ...CLIENT_OPTIONS,
      connect: (_, done) =>
        queueMicrotask(() => {
          if (dialled.destroyed) socket.destroy(dialled.errored ?? undefined);
          if (socket.destroyed) done(whyClosed(socket), null);
          else done(null, socket as unknown as Socket);
        }),
    });
  }

  dispatch(options: Dispatcher.DispatchOptions, handler: Dispatcher.DispatchHandler): void {
    this.#client.dispatch(options, handler);
  }

  close(): void {
    this.socket.destroy();
    this.#release();
  }
}

/** Idle connections by route. undici closes them when their time is up, and they do not hold the process open. */
export class Pool {
  readonly #byRoute = new Map<string, Connection[]>();

  /** Watches a new connection, so that it leaves the pool when it closes. */
  adopt(route: string, connection: Connection): Connection {
    connection.socket.once('close', () => this.#remove(route, connection));
    return connection;
  }

  take(route: string): Connection | undefined {
    const connection = this.#byRoute.get(route)?.at(-1);
    if (connection) this.#remove(route, connection);
    return connection;
  }

  give(route: string, connection: Connection): void {
    const connections = this.#byRoute.get(route);
    if (connections) connections.push(connection);
    else this.#byRoute.set(route, [connection]);
    rest(connection);
  }

  #remove(route: string, connection: Connection): void {
    wake(connection);
    const connections = this.#byRoute.get(route) ?? [];
    const at = connections.lastIndexOf(connection);
    if (at >= 0) connections.splice(at, 1);
    if (connections.length === 0) this.#byRoute.delete(route);
  }
}
