import type { Server, ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { rule, shape } from './checks.js';
import { type Answer, PRACTICE_CASES, type PracticeCase } from './practice-cases.js';

/** Eight small hosts on 127.0.0.1, each with one way of failing. */
export interface PracticeServer {
  /**
   * One URL per case, ending in `/`. Every path under it behaves alike and keeps its own count of tries.
   *
   * - `healthy`: always 200.
   * - `rateLimited`: 429 with `Retry-After: 2`, then 200.
   * - `flaky`: 503 twice, then 200.
   * - `missing`: always 404.
   * - `blocked`: always a block page, with status 200.
   * - `slow`: sleeps for 40 s; the next try is answered at once.
   * - `cut`: a body cut in half, then the whole page.
   * - `outage`: 503 for every path for 4 s from the first request, then 200.
   */
  urls: Record<PracticeCase, string>;
  /** Stops every host and drops its connections. */
  close(): Promise<void>;
}

export interface PracticeServerOptions {
  /** The first of eight ports in a row. Default: any free ports. */
  port?: number;
}

function send(answer: Answer, response: ServerResponse): void {
  const body = new TextEncoder().encode(answer.body);
  const write = (): void => {
    response.writeHead(answer.status, {
      'content-type': 'text/html; charset=utf-8',
      'content-length': body.length,
      ...answer.headers,
    });
    if (answer.cut) response.write(body.subarray(0, body.length >> 1), () => response.socket?.end());
    else response.end(body);
  };
  if (answer.delayMs) {
    const timer = setTimeout(write, answer.delayMs);
    response.once('close', () => clearTimeout(timer));
  } else {
    write();
  }
}

const HIGHEST_FIRST_PORT = 65_528;
const checkPort = rule(
  `a whole number from 0 to ${HIGHEST_FIRST_PORT}`,
  (port) => Number.isInteger(port) && Number(port) >= 0 && Number(port) <= HIGHEST_FIRST_PORT,
);

/** Starts hosts that rate-limit, fail, block, stall and cut bodies, to try a scraper on. Needs Node, Deno or Bun. */
export async function startPracticeServer(options: PracticeServerOptions = {}): Promise<PracticeServer> {
  shape({ port: checkPort })(options, 'options');
  // Asked for at run time, so that bundlers for the browser see no import.
  const http = globalThis.process?.getBuiltinModule?.('node:http');
  if (!http) throw new Error('startPracticeServer() listens on sockets, so it needs Node 20.16 or later, Deno or Bun');

  const servers: Server[] = [];
  const close = async (): Promise<void> => {
    const closed = servers.map((server) => new Promise((resolve) => server.close(resolve)));
    for (const server of servers) server.closeAllConnections();
    await Promise.all(closed);
  };

  const urls = {} as PracticeServer['urls'];
  try {
    for (const name of Object.keys(PRACTICE_CASES) as PracticeCase[]) {
      const host = PRACTICE_CASES[name].create();
      const server = http.createServer((request, response) => {
        request.resume();
        send(host(request.url ?? '/', performance.now()), response);
      });
      const port = options.port ? options.port + servers.length : 0;
      await new Promise<void>((resolve, reject) => server.once('error', reject).listen(port, '127.0.0.1', resolve));
      servers.push(server);
      urls[name] = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
    }
  } catch (error) {
    await close();
    throw error;
  }
  return { urls, close };
}
