// A request on real sockets, or to a mock with real delays, must not lose the race against its own virtual timeout.
import { open } from '../driver/open.js';
import type { Reply, Transport, TransportInit } from '../driver/transport.js';
import { realNow, type Turns } from './event-loop.js';

/** Longer than a mock's delay or a cold start, and short enough that five hangs fit in a test runner's 5 s. */
const LONGEST_GRACE_MS = 2000;
/** The runtime's `fetch` is real however often it has hung. Another function may never answer at all. */
const LEAST_GRACE_OF_FETCH_MS = 100;

/** What has been learned of one transport. */
interface Habit {
  /** It has set a virtual timer, so it needs time to move. */
  isVirtual: boolean;
  graceMs: number;
  leastGraceMs: number;
}

interface Pending {
  habit: Habit;
  signal: TransportInit['signal'];
  since: number;
}

/** The heads and chunks that drivers are waiting for, from transports that are not on the virtual clock. */
export class RealRequests {
  readonly #habits = new WeakMap<Transport, Habit>();
  readonly #pending = new Set<Pending>();
  readonly #timersSet: () => number;

  constructor(timersSet: () => number) {
    this.#timersSet = timersSet;
  }

  get underWay(): boolean {
    return this.#pending.size > 0;
  }

  open(transport: Transport, url: string, init: TransportInit): Promise<Reply> {
    const habit = this.#habitOf(transport);
    if (habit.isVirtual) return open(transport, url, init);
    const opened = this.#track(habit, init, () => open(transport, url, init));
    const trackReads = (reply: Reply): void => {
      const read = reply.read.bind(reply);
      reply.read = () => this.#track(habit, init, read);
    };
    opened.then(trackReads, () => {});
    return opened;
  }

  /** Lets one turn pass. A request that has outlasted its grace is taken to hang, and the next gets half as long. */
  async wait(turns: Turns): Promise<void> {
    await turns.next();
    const now = realNow();
    const hung = new Set<Habit>();
    for (const pending of this.#pending) {
      const { habit, signal, since } = pending;
      const isLate = now - since >= habit.graceMs;
      if (isLate) hung.add(habit);
      if (isLate || habit.isVirtual || signal?.aborted) this.#pending.delete(pending);
    }
    for (const habit of hung) habit.graceMs = Math.max(habit.leastGraceMs, Math.floor(habit.graceMs / 2));
  }

  #habitOf(transport: Transport): Habit {
    const leastGraceMs = transport === globalThis.fetch ? LEAST_GRACE_OF_FETCH_MS : 0;
    const habit = this.#habits.get(transport) ?? { isVirtual: false, graceMs: LONGEST_GRACE_MS, leastGraceMs };
    this.#habits.set(transport, habit);
    return habit;
  }

  #track<T>(habit: Habit, { signal }: TransportInit, start: () => Promise<T>): Promise<T> {
    const before = this.#timersSet();
    const work = start();
    if (this.#timersSet() !== before) habit.isVirtual = true;
    if (habit.isVirtual) return work;
    const pending = { habit, signal, since: realNow() };
    const settle = (): void => {
      // Only work that took real time shows that waiting pays.
      if (this.#pending.delete(pending) && realNow() - pending.since >= 1) habit.graceMs = LONGEST_GRACE_MS;
    };
    this.#pending.add(pending);
    work.then(settle, settle);
    return work;
  }
}
