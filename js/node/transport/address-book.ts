import { isIPv6 } from 'node:net';

const AVOID_MS = 5 * 60_000;
const MAX_ENTRIES = 10_000;
/** A name may have hundreds of addresses. One attempt dials no more than these. */
const MAX_DIALS = 8;

/** Remembers which addresses have failed lately, so that a retry does not go back to the same stuck server. */
export class AddressBook {
  /** When each address of an origin, and the origin itself, last failed. The oldest entry comes first. */
  readonly #failures = new Map<string, number>();

  blame(origin: string, address: string): void {
    for (const key of [origin, `${origin} ${address}`]) {
      this.#failures.delete(key);
      this.#failures.set(key, performance.now());
    }
    for (const key of this.#failures.keys()) {
      if (this.#failures.size <= MAX_ENTRIES && this.#failedAt(key) > 0) break;
      this.#failures.delete(key);
    }
  }

  /** When this address, or else any of the origin's, failed; 0 if it has not lately. */
  failedAt(origin: string, address?: string): number {
    if (this.#failures.size === 0) return 0;
    return this.#failedAt(address === undefined ? origin : `${origin} ${address}`);
  }

  /** The order to dial in: untroubled addresses first, IPv4 and IPv6 in turn, then the one that failed longest ago. */
  order(origin: string, addresses: readonly string[]): string[] {
    let [v4, v6] = [0, 0];
    return [...new Set(addresses)]
      .map((address) => ({ address, failedAt: this.failedAt(origin, address), turn: isIPv6(address) ? v6++ : v4++ }))
      .sort((a, b) => a.failedAt - b.failedAt || a.turn - b.turn)
      .slice(0, MAX_DIALS)
      .map(({ address }) => address);
  }

  #failedAt(key: string): number {
    const at = this.#failures.get(key) ?? 0;
    return performance.now() - at < AVOID_MS ? at : 0;
  }
}
