// What has become of each of a list of proxies, for the live view and the report.
import type { LogRecord } from '../crawl/store.js';

export interface ProxyHealth {
  name: string;
  /** Attempts that it carried to an answer, and those that failed on it. */
  answers: number;
  failures: number;
  rests: number;
  isDown: boolean;
}

/** An attempt that was lost to a proxy says nothing of its host. */
export const isProxyFault = ({ reason, cause }: { reason: string; cause?: string }): boolean =>
  reason === 'proxy_failed' || cause === 'proxy_failed';

export class ProxyTally {
  readonly #proxies = new Map<string, ProxyHealth>();

  /** Those that are down come first. */
  get all(): ProxyHealth[] {
    return [...this.#proxies.values()].sort((a, b) => Number(b.isDown) - Number(a.isDown));
  }

  add(record: LogRecord): void {
    if (!('proxy' in record) || typeof record.proxy !== 'string') return;
    const name = record.proxy;
    const proxy = this.#proxies.get(name) ?? { name, answers: 0, failures: 0, rests: 0, isDown: false };
    this.#proxies.set(name, proxy);
    if (record.type === 'proxy_down') proxy.rests += 1;
    if (record.type !== 'attempt') proxy.isDown = record.type === 'proxy_down';
    else if (isProxyFault(record)) proxy.failures += 1;
    else if (record.status !== undefined) proxy.answers += 1;
  }

  /** Each run starts with all of them well. */
  restart(): void {
    for (const proxy of this.#proxies.values()) proxy.isDown = false;
  }
}
