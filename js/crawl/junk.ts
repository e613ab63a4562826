// Counts junk by host and kind.
import type { Junk, JunkKind } from '../types.js';
import { parseUrl } from './task.js';

/** For each host, how many of its URLs gave junk of each kind. */
export type JunkCounts = Record<string, Partial<Record<JunkKind, number>>>;

/** The URLs of one host that gave junk of one kind. */
export interface JunkGroup {
  host: string;
  kind: JunkKind;
  total: number;
  example: { url: string; evidence: string };
}

export class JunkTally {
  readonly #groups = new Map<string, JunkGroup>();
  /** By key, so that a URL counts once, for how it last ended. */
  readonly #groupOf = new Map<string, JunkGroup>();

  /** Takes in a page or a failure, junk or not. */
  note({ key, url, junk }: { key: string; url: string; junk?: Junk | undefined }): void {
    const earlier = this.#groupOf.get(key);
    if (earlier) earlier.total -= 1;
    if (typeof junk?.kind !== 'string') return void this.#groupOf.delete(key);
    const { kind, evidence } = junk;
    const host = parseUrl(url)?.host ?? '';
    const group = this.#groups.get(`${kind} ${host}`) ?? { host, kind, total: 0, example: { url, evidence } };
    if (group.total === 0) group.example = { url, evidence };
    group.total += 1;
    this.#groups.set(`${kind} ${host}`, group);
    this.#groupOf.set(key, group);
  }

  /** The largest first. */
  groups(): JunkGroup[] {
    return [...this.#groups.values()].filter(({ total }) => total > 0).sort((a, b) => b.total - a.total);
  }

  /** `undefined` if there is none. */
  counts(): JunkCounts | undefined {
    const hosts = new Map<string, JunkCounts[string]>();
    for (const { host, kind, total } of this.groups()) hosts.set(host, { ...hosts.get(host), [kind]: total });
    return hosts.size > 0 ? Object.fromEntries(hosts) : undefined;
  }
}
