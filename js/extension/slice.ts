// One bounded stretch of a crawl. It ends when the work does, before a long wait, or when its time is up.
import type { CrawlInput, CrawlOptions, CrawlSummary } from '../crawl/options.js';
import { Run, type RunSetup } from '../crawl/run.js';

/** A longer wait is left to the alarm. */
const LONGEST_WAIT_MS = 20_000;
const REVIEW_MS = 1000;

export interface SliceSetup extends RunSetup {
  ms: number;
  first: CrawlInput[];
  /** Called when the store has been read, and before anything is sent. */
  onBegin?(run: Run): void;
}

export class Slice {
  /** Resolves once the store has been read, to how many of the first URLs were new. */
  readonly begun: Promise<number>;
  readonly ended: Promise<CrawlSummary>;
  readonly #run: Run;
  readonly #stop = new AbortController();
  #endsAt: number;

  constructor(options: CrawlOptions, { ms, first, onBegin, ...setup }: SliceSetup) {
    const run = new Run({ ...options, signal: this.#stop.signal }, setup);
    this.#run = run;
    this.#endsAt = Date.now() + ms;
    let begin: (added: number) => void;
    // Ordinary input is read only as it is needed, and these have to reach the store now.
    const input = {
      [Symbol.iterator](): Iterator<CrawlInput> {
        onBegin?.(run);
        begin(run.add(first) ?? 0);
        return [].values();
      },
    };
    const review = setInterval(() => this.#review(), REVIEW_MS);
    this.ended = run.over(input).finally(() => clearInterval(review));
    this.begun = new Promise((resolve, reject) => {
      begin = resolve;
      this.ended.then(() => resolve(0), reject);
    });
  }

  /** How many were new, or `undefined` if it is too late for this slice to take them. */
  add(urls: CrawlInput[]): number | undefined {
    return this.#run.add(urls);
  }

  /** Ends it once the requests under way have ended. */
  finish(): void {
    this.#endsAt = 0;
    this.#review();
  }

  /** Ends it now. */
  abort(): void {
    this.#stop.abort();
  }

  #review(): void {
    const now = Date.now();
    const isTimeUp = now >= this.#endsAt;
    if (isTimeUp) this.#run.drain();
    if (this.#run.isBusy) return;
    if (isTimeUp || this.#run.wakeAt() > now + LONGEST_WAIT_MS) this.abort();
  }
}
