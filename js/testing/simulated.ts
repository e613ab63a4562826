import type { Clock } from '../clock.js';
import { type FaultName, serve } from './answers.js';
import { anObject, rule, shape } from './checks.js';
import { type BanRecord, Gate } from './gate.js';
import { checkHost, type HostBehaviour, type SimulatedHost } from './host-options.js';
import { hash, randomNumbers } from './random.js';
import { type Open, type TestTransport, testTransport } from './test-transport.js';

export interface SimulationOptions {
  clock: Clock;
  /** Latencies and faults follow from the seed, the URL and how often it was asked for. Default 1. */
  seed?: number;
}

/** A request as the server saw it. */
export interface SimulatedRequest {
  at: number;
  host: string;
  url: string;
  method: string;
  answer: number | FaultName;
  /** A limit, a ban or the load turned it away. */
  refused: boolean;
  /** It came inside a `Retry-After` that had already reached the client. */
  rude: boolean;
}

export interface Tally {
  requests: number;
  /** Real pages, served whole. */
  pages: number;
  refused: number;
  rude: number;
}

export interface SimulatedTransport extends TestTransport {
  /** Every request so far, in order. */
  readonly requests: readonly SimulatedRequest[];
  /** Counts the requests to one host, or to all. */
  tally(host?: string): Tally;
  /** Every ban so far, in order. */
  bans(): BanRecord[];
}

interface Ruling {
  answer: number | FaultName;
  refused: boolean;
  headers?: Record<string, string>;
}

function drawFault(faults: HostBehaviour['faults'], draw: number): number | FaultName | undefined {
  let reach = 0;
  for (const [key, chance = 0] of Object.entries(faults ?? {})) {
    reach += chance;
    if (draw < reach) return Number(key) || (key as FaultName);
  }
  return undefined;
}

class Server {
  inFlight = 0;
  /** The end of the latest `Retry-After` that the client has been given, and when it was given. */
  told = { at: 0, until: 0 };
  /** When each page was served, from the start. */
  readonly served: number[] = [];
  readonly #gate: Gate;
  readonly #changes: (HostBehaviour & { afterMs: number })[];
  #host: SimulatedHost;

  constructor(host: SimulatedHost, gate: Gate) {
    this.#gate = gate;
    this.#host = host;
    this.#changes = [...(host.changes ?? [])].sort((a, b) => a.afterMs - b.afterMs);
  }

  behaviour(elapsed: number): SimulatedHost {
    while (this.#changes[0] && this.#changes[0].afterMs <= elapsed) {
      this.#host = { ...this.#host, ...this.#changes.shift() };
    }
    return this.#host;
  }

  /** What becomes of a request that would otherwise get `usual`. */
  rule(host: string, usual: number | FaultName, elapsed: number, now: number): Ruling {
    const { outages, overload, limit, limits = [], ban } = this.behaviour(elapsed);
    const outage = outages?.find(({ afterPages = 0, afterMs = 0, forMs = Infinity }) => {
      const begins = (afterPages > 0 ? (this.served[Math.ceil(afterPages) - 1] ?? Infinity) : 0) + afterMs;
      return elapsed >= begins && elapsed < begins + forMs;
    });
    if (outage) return { answer: outage.with ?? 503, refused: false };
    if (this.inFlight >= (overload?.refuseAbove ?? Infinity)) return { answer: 503, refused: true };
    const { refusal, headers } = this.#gate.pass(host, limit ? [limit, ...limits] : limits, ban, now);
    if (refusal === undefined && usual === 200) this.served.push(elapsed);
    return { answer: refusal ?? usual, refused: refusal !== undefined, headers };
  }

  latency(elapsed: number, draw: number): number {
    const { latencyMs = 100, latencySpread = 0.2, overload } = this.behaviour(elapsed);
    const load = overload ? Math.max(1, (this.inFlight + 1) / overload.capacity) : 1;
    return Math.round(latencyMs * (1 + latencySpread * (2 * draw - 1)) * load * Math.sqrt(load));
  }
}

/**
 * A transport to hosts with latency, rate limits, outages and faults. The keys are host names, with a port if the
 * URLs have one; `'*'` stands for each other host. A host that is not there fails as an unknown name does.
 *
 * @example simulatedHosts({ 'shop.example': { limit: { perSecond: 5, retryAfter: true } } }, { clock })
 */
export function simulatedHosts(hosts: Record<string, SimulatedHost>, options: SimulationOptions): SimulatedTransport {
  anObject(hosts, 'hosts');
  for (const [name, host] of Object.entries(hosts)) checkHost(host, `hosts['${name}']`);
  shape({ clock: anObject, seed: rule('a number', Number.isFinite) }, ['clock'])(options ?? {}, 'options');
  const { clock, seed = 1 } = options;
  const described = new Map(Object.entries(hosts).map(([name, host]) => [name.toLowerCase(), host]));
  const servers = new Map<string, Server>();
  const asked = new Map<string, number>();
  const requests: SimulatedRequest[] = [];
  const start = clock.now();
  const gates = new Map<string, Gate>();

  function serverOf(name: string): Server {
    const host = described.get(name) ?? described.get('*') ?? { outages: [{ with: 'unknown_host' }] };
    const key = host.group === undefined ? name : `group ${host.group}`;
    const gate = gates.get(key) ?? new Gate(start);
    gates.set(key, gate);
    return new Server(host, gate);
  }

  const open: Open = async (url, init) => {
    const { host, href } = url;
    const server = servers.get(host) ?? serverOf(host);
    servers.set(host, server);
    const turn = asked.get(href) ?? 0;
    asked.set(href, turn + 1);

    const at = clock.now();
    const { faults, missing = 0 } = server.behaviour(at - start);
    const random = randomNumbers(hash(`${seed} ${turn} ${href}`));
    const absent = missing > 0 && randomNumbers(hash(`${seed} ${href}`))() < missing;
    const usual = drawFault(faults, random()) ?? (absent ? 404 : 200);
    const { answer, refused, headers } = server.rule(host, usual, at - start, at);
    const rude = at > server.told.at && at < server.told.until;
    requests.push({ at, host, url: href, method: init.method, answer, refused, rude });

    const latencyMs = server.latency(at - start, random());
    server.inFlight += 1;
    try {
      const reply = await serve({ what: answer, latencyMs, headers }, url, init, clock);
      const until = at + 1000 * Number(headers?.['retry-after'] ?? 0);
      if (until > Math.max(clock.now(), server.told.until)) {
        server.told = { at: clock.now() < server.told.until ? server.told.at : clock.now(), until };
      }
      return reply;
    } finally {
      server.inFlight -= 1;
    }
  };

  function tally(host?: string): Tally {
    const counts = { requests: 0, pages: 0, refused: 0, rude: 0 };
    for (const request of requests) {
      if (host !== undefined && request.host !== host) continue;
      counts.requests += 1;
      if (request.refused) counts.refused += 1;
      else if (request.answer === 200) counts.pages += 1;
      if (request.rude) counts.rude += 1;
    }
    return counts;
  }

  const bans = (): BanRecord[] => [...gates.values()].flatMap((gate) => gate.bans).sort((a, b) => a.at - b.at);
  const transport = testTransport(open, () => clock);
  return Object.assign(transport, { requests, tally, bans });
}
