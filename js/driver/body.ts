import type { Clock } from '../clock.js';
import { Pieces } from '../engine/pieces.js';
import type { Fault } from '../types.js';
import type { Reply } from './transport.js';
import type { ReadAhead, Watchdog } from './watchdog.js';

type Chunk = Uint8Array<ArrayBuffer>;

/** A body that is read once, a chunk at a time. */
export interface Source {
  next(): Promise<Chunk | undefined>;
  stop(reason: unknown): void;
  /** Calls back once it has ended or been stopped, or with the fault if it has failed. */
  whenFinished(callback: (fault?: Fault) => void): void;
}

/** As in fetch, a stream that is dropped unread gives up its connection when it is collected. */
let dropped: FinalizationRegistry<Source> | undefined;

function closeUnread(source: Source): void {
  source.stop(new TypeError('the response was dropped before its body was read'));
}

/** A response body: the part that has been read ahead, and the rest as a stream. */
export class Body implements Source {
  /** The bytes read so far. */
  size = 0;
  /** Nothing is left to read. */
  isWhole = false;
  /** What has been read ahead, and not yet given by `next`. */
  ahead = new Pieces();

  readonly #reply: Reply;
  readonly #watchdog: Watchdog;
  /** A read that `readAhead` began and did not wait for. */
  #pending: Promise<Chunk | undefined> | undefined;

  constructor(reply: Reply, watchdog: Watchdog) {
    this.#reply = reply;
    this.#watchdog = watchdog;
  }

  async #read(): Promise<Chunk | undefined> {
    const chunk = await this.#watchdog.chunk(() => this.#reply.read());
    this.size += chunk?.byteLength ?? 0;
    return chunk as Chunk | undefined;
  }

  /** Rejects if the body fails, unless that shows only to a caller who reads it. */
  async readAhead({ bytes, withinMs, mayFail }: ReadAhead, clock: Clock): Promise<void> {
    let stopTimer: (() => void) | undefined;
    const late =
      withinMs !== undefined &&
      new Promise<'late'>((resolve) => {
        stopTimer = clock.setTimer(withinMs, () => resolve('late'));
      });
    try {
      while (this.size <= bytes && !this.isWhole) {
        const read = this.#read();
        const chunk = await (late ? Promise.race([late, read]) : read);
        if (chunk === 'late') {
          this.#pending = read;
          return;
        }
        if (chunk) this.ahead.add(chunk);
        else this.isWhole = true;
      }
    } catch (error) {
      if (!mayFail) throw error;
    } finally {
      stopTimer?.();
      this.#watchdog.rest();
    }
  }

  /** The whole body, from what has been read ahead. */
  async next(): Promise<Chunk | undefined> {
    const [ahead, pending] = [this.ahead, this.#pending];
    if (ahead.byteLength > 0) {
      this.ahead = new Pieces();
      return ahead.bytes;
    }
    if (this.isWhole) return undefined;
    this.#pending = undefined;
    if (pending) this.#watchdog.resume();
    const chunk = await (pending ?? this.#read());
    this.#watchdog.rest();
    return chunk;
  }

  stop(reason: unknown): void {
    this.#watchdog.stop(reason);
  }

  whenFinished(callback: (fault?: Fault) => void): void {
    this.#watchdog.whenFinished(callback);
  }
}

export function streamOf(source: Source): ReadableStream<Chunk> {
  const pull = async (controller: ReadableStreamDefaultController<Chunk>): Promise<void> => {
    const chunk = await source.next();
    if (chunk) controller.enqueue(chunk);
    else controller.close();
  };
  if (typeof FinalizationRegistry === 'function') {
    dropped ??= new FinalizationRegistry(closeUnread);
    // Whatever can still read holds `pull`, even where a runtime lets go of the stream's own object.
    dropped.register(pull, source);
  }
  return new ReadableStream({ pull, cancel: (reason) => source.stop(reason) }, { highWaterMark: 0 });
}
