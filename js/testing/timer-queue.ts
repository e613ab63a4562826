export interface Timer {
  at: number;
  order: number;
  /** Cleared when the timer is cancelled; the queue drops it when it comes to the front. */
  callback: (() => void) | undefined;
}

const before = (a: Timer, b: Timer): boolean => a.at < b.at || (a.at === b.at && a.order < b.order);

/** Timers by due time, and in the order of their making when that is equal: a binary heap. */
export class TimerQueue {
  readonly #heap: Timer[] = [];
  #made = 0;

  add(at: number, callback: () => void): Timer {
    const timer = { at, order: this.#made++, callback };
    let index = this.#heap.length;
    while (index > 0) {
      const above = (index - 1) >> 1;
      const parent = this.#heap[above] as Timer;
      if (before(parent, timer)) break;
      this.#heap[index] = parent;
      index = above;
    }
    this.#heap[index] = timer;
    return timer;
  }

  /** The next timer to fire. It stays in the queue until its `callback` is cleared. */
  peek(): Timer | undefined {
    while (this.#heap[0] && !this.#heap[0].callback) this.#dropFirst();
    return this.#heap[0];
  }

  #dropFirst(): void {
    const last = this.#heap.pop() as Timer;
    if (this.#heap.length === 0) return;
    let index = 0;
    for (;;) {
      let below = 2 * index + 1;
      const [left, right] = [this.#heap[below], this.#heap[below + 1]];
      if (left && right && before(right, left)) below += 1;
      const child = this.#heap[below];
      if (!child || before(last, child)) break;
      this.#heap[index] = child;
      index = below;
    }
    this.#heap[index] = last;
  }
}
