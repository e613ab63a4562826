// Looks at the records of paused hosts, which nobody else would, in case Redis has lost them.

/** One record is looked at this often, however many there are: where one is lost, all are looked at. */
const LOOK_MS = 500;

export class Watch {
  readonly #hosts = new Set<string>();
  readonly #isNeeded: (host: string) => boolean;
  readonly #look: (host: string) => void;
  #hasLookedAtAll = false;
  #timer: ReturnType<typeof setInterval> | undefined;

  constructor(isNeeded: (host: string) => boolean, look: (host: string) => void) {
    this.#isNeeded = isNeeded;
    this.#look = look;
  }

  /** Call it after each exchange, and each change that cannot be told. */
  review(host: string): void {
    if (!this.#isNeeded(host)) return;
    this.#hosts.add(host);
    if (this.#timer) return;
    // It must not keep the process alive, which a `Clock`'s timer would. Where it would anyway, there is no watch.
    this.#timer = setInterval(() => this.#lookAtNext(), LOOK_MS);
    if (!this.#timer.unref?.()) this.clear();
  }

  /** The losses that this finds in turn are the same one, so it is done once between two looks. */
  lookAtAll(): void {
    if (this.#hasLookedAtAll) return;
    this.#hasLookedAtAll = true;
    for (const host of this.#hosts) if (this.#isNeeded(host)) this.#look(host);
  }

  clear(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.#hosts.clear();
  }

  #lookAtNext(): void {
    this.#hasLookedAtAll = false;
    for (const host of this.#hosts) {
      this.#hosts.delete(host);
      if (!this.#isNeeded(host)) continue;
      this.#hosts.add(host);
      this.#look(host);
      return;
    }
    this.clear();
  }
}
