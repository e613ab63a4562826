/** Each bucket is this much wider than the last, which bounds the error of a percentile. */
const GROWTH = 1.05;
const SMALLEST_MS = 0.1;

/** Durations, in the same memory however many there are. */
export class Histogram {
  count = 0;
  max = 0;
  readonly #buckets: number[] = [];

  add(ms: number): void {
    const index = Math.ceil(Math.log(Math.max(ms, SMALLEST_MS) / SMALLEST_MS) / Math.log(GROWTH));
    this.#buckets[index] = (this.#buckets[index] ?? 0) + 1;
    this.count += 1;
    this.max = Math.max(this.max, ms);
  }

  /** Each bucket's upper edge and count, from the shortest. */
  *buckets(): Generator<[ms: number, count: number]> {
    for (const [index, count] of this.#buckets.entries()) {
      if (count) yield [Math.min(SMALLEST_MS * GROWTH ** index, this.max), count];
    }
  }

  percentile(share: number): number {
    let seen = 0;
    for (const [ms, count] of this.buckets()) {
      seen += count;
      if (seen >= share * this.count) return ms;
    }
    return 0;
  }
}
