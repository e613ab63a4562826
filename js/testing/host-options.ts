import type { FaultName } from './answers.js';
import {
  anObject,
  atLeast,
  type Check,
  listOf,
  oneOf,
  positive,
  refuse,
  rule,
  shape,
  share,
  statusOrFault,
} from './checks.js';
import type { Ban } from './gate.js';
import type { RateLimit } from './limiter.js';

/** How a simulated host behaves at one time. With nothing set, it serves every page after about 100 ms. */
export interface HostBehaviour {
  /** The mean time to answer. Default 100. */
  latencyMs?: number;
  /** How far one answer's latency strays from the mean, as a share of it. Default 0.2. */
  latencySpread?: number;
  /** `null` lifts the limit, in `changes`. */
  limit?: RateLimit | null;
  /** More limits, such as a daily quota beside a rate. A request must pass them all. */
  limits?: readonly RateLimit[];
  /** `null` lifts it, in `changes`. */
  ban?: Ban | null;
  /** Above `capacity` requests at once, latency grows faster than the load. Above `refuseAbove`, the answer is 503. */
  overload?: { capacity: number; refuseAbove?: number } | null;
  /** The chance, for each request, of a status or a fault: `{ 503: 0.1, cut: 0.02 }`. */
  faults?: Partial<Record<number | FaultName, number>>;
  /** The share of URLs that are always 404. Default 0. */
  missing?: number;
}

/** A simulated host. Its times count from the call of `simulatedHosts`. */
export interface SimulatedHost extends HostBehaviour {
  /** Hosts with one name here share their limits and bans, as the subdomains of a site do. */
  group?: string;
  /**
   * While one lasts (by default from the start, and for ever), every answer is `with` (by default 503).
   * With `afterPages`, its times count from when the host has served that many.
   */
  outages?: readonly { afterPages?: number; afterMs?: number; forMs?: number; with?: number | FaultName }[];
  /** From `afterMs` on, each option given here replaces the host's. */
  changes?: readonly (HostBehaviour & { afterMs: number })[];
}

const refusing = {
  refuseWith: statusOrFault,
  retryAfter: rule(
    'true, false or a whole number of seconds',
    (value) => typeof value === 'boolean' || (Number.isInteger(value) && (value as number) >= 0),
  ),
};
const limiting = { ...refusing, penaltyMs: atLeast(0), countsRefused: oneOf(true, false) };
const bucketLimit = shape({ perSecond: positive, burst: atLeast(1), ...limiting }, ['perSecond']);
const windowLimit = shape(
  {
    requests: atLeast(1),
    windowMs: atLeast(1),
    sliding: oneOf(true, false),
    fromFirstRequest: oneOf(true, false),
    quotaHeaders: oneOf('structured', 'split', 'epoch'),
    ...limiting,
  },
  ['requests', 'windowMs'],
);

const limit: Check = (value, field) => {
  anObject(value, field);
  const windowed = ['requests', 'windowMs'].some((key) => key in (value as object));
  (windowed ? windowLimit : bucketLimit)(value, field);
};

const banLength = (value: unknown): boolean => typeof value === 'number' && value > 0;
const ban = shape(
  {
    forMs: rule('a number above 0, or a list of them', (value) =>
      Array.isArray(value) ? value.length > 0 && value.every(banLength) : banLength(value),
    ),
    strikes: atLeast(1),
    withinMs: positive,
    restarts: oneOf(true, false),
    escalatesAfter: atLeast(1),
    ...refusing,
  },
  ['forMs'],
);

const faults: Check = (value, field) => {
  anObject(value, field);
  let total = 0;
  for (const [key, chance] of Object.entries(value as object)) {
    statusOrFault(Number(key) || key, `${field} key '${key}'`);
    share(chance, `${field}.${key}`);
    total += chance;
  }
  if (total > 1 + 1e-9) refuse(field, 'must add up to at most 1');
};

const orNull =
  (check: Check): Check =>
  (value, field) => {
    if (value !== null) check(value, field);
  };

const behaviour = {
  latencyMs: atLeast(0),
  latencySpread: share,
  limit: orNull(limit),
  limits: listOf(limit),
  ban: orNull(ban),
  overload: orNull(shape({ capacity: atLeast(1), refuseAbove: atLeast(1) }, ['capacity'])),
  faults,
  missing: share,
};

export const checkHost = shape({
  ...behaviour,
  group: rule('a string', (value) => typeof value === 'string'),
  outages: listOf(shape({ afterPages: atLeast(0), afterMs: atLeast(0), forMs: atLeast(0), with: statusOrFault })),
  changes: listOf(shape({ afterMs: atLeast(0), ...behaviour }, ['afterMs'])),
});
