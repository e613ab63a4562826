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
import type { RateLimit } from './limiter.js';

/** How a simulated host behaves at one time. With nothing set, it serves every page after about 100 ms. */
export interface HostBehaviour {
  /** The mean time to answer. Default 100. */
  latencyMs?: number;
  /** How far one answer's latency strays from the mean, as a share of it. Default 0.2. */
  latencySpread?: number;
  /** `null` lifts the limit, in `changes`. */
  limit?: RateLimit | null;
  /** Above `capacity` requests at once, latency grows faster than the load. Above `refuseAbove`, the answer is 503. */
  overload?: { capacity: number; refuseAbove?: number } | null;
  /** The chance, for each request, of a status or a fault: `{ 503: 0.1, cut: 0.02 }`. */
  faults?: Partial<Record<number | FaultName, number>>;
  /** The share of URLs that are always 404. Default 0. */
  missing?: number;
}

/** A simulated host. Its times count from the call of `simulatedHosts`. */
export interface SimulatedHost extends HostBehaviour {
  /** While one lasts (by default from the start, and for ever), every answer is `with` (by default 503). */
  outages?: readonly { afterMs?: number; forMs?: number; with?: number | FaultName }[];
  /** From `afterMs` on, each option given here replaces the host's. */
  changes?: readonly (HostBehaviour & { afterMs: number })[];
}

const refusing = {
  refuseWith: statusOrFault,
  retryAfter: rule(
    'true, false or a whole number of seconds',
    (value) => typeof value === 'boolean' || (Number.isInteger(value) && (value as number) >= 0),
  ),
  penaltyMs: atLeast(0),
};
const bucketLimit = shape({ perSecond: positive, burst: atLeast(1), ...refusing }, ['perSecond']);
const windowLimit = shape(
  {
    requests: atLeast(1),
    windowMs: atLeast(1),
    sliding: oneOf(true, false),
    quotaHeaders: oneOf('structured', 'split', 'epoch'),
    ...refusing,
  },
  ['requests', 'windowMs'],
);

const limit: Check = (value, field) => {
  anObject(value, field);
  const windowed = ['requests', 'windowMs'].some((key) => key in (value as object));
  (windowed ? windowLimit : bucketLimit)(value, field);
};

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
  overload: orNull(shape({ capacity: atLeast(1), refuseAbove: atLeast(1) }, ['capacity'])),
  faults,
  missing: share,
};

export const checkHost = shape({
  ...behaviour,
  outages: listOf(shape({ afterMs: atLeast(0), forMs: atLeast(0), with: statusOrFault })),
  changes: listOf(shape({ afterMs: atLeast(0), ...behaviour }, ['afterMs'])),
});
