// What goes into a simulation, and what comes out. Times are milliseconds from its start.
import type { Policy } from 'forbear';
import type { SimulatedHost } from 'forbear/testing';

/** The most requests in flight over all hosts, for forbear and for the plain loop alike. */
export const CONCURRENCY = 16;

export interface World {
  hosts: Record<string, SimulatedHost>;
  /** How many pages each host has. */
  pages: Record<string, number>;
  policy: Policy;
  seed: number;
}

export type AttemptKind = 'page' | 'refused' | 'error' | 'block';

export interface Attempt {
  host: string;
  page: number;
  attempt: number;
  /** Its page had been set aside, and this is the pass that it gets when all else has ended. */
  isSecondPass: boolean;
  start: number;
  end: number;
  /** What the server really did. */
  kind: AttemptKind;
  /** What the client saw: a status, or a fault's code. */
  outcome: number | string;
  action: string;
  reason: string;
  waitMs?: number | undefined;
  /** Why it was taken for a block page. */
  evidence?: string;
  /** What it did to the host, in words. */
  effects: string[];
}

export interface Span {
  host: string;
  kind: 'paused' | 'breaker' | 'second';
  start: number;
  end: number;
}

/** A page that the client ended without. */
export interface Drop {
  host: string;
  page: number;
  reason: string;
}

export interface Run {
  drops: Drop[];
  attempts: Attempt[];
  spans: Span[];
  /** Each change of a host's learned rate; `null` for no limit. */
  rates: { host: string; at: number; perSecond: number | null }[];
  totals: { pages: number; junk: number; requests: number; ms: number };
}

export interface Comparison {
  world: World;
  forbear: Run;
  plain: Run;
}

export const urlsOf = ({ pages }: World): string[] =>
  Object.entries(pages).flatMap(([host, count]) =>
    Array.from({ length: count }, (_, index) => `https://${host}/page/${index + 1}`),
  );
