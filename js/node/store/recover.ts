// Puts a run folder in order before a run, and after one.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Saved } from '../../crawl/store.js';
import { readJournal, rewriteJournal } from './journal.js';
import { FILES, type Result, readResults } from './layout.js';

/** The system writes its buffers out well within this. */
const UNFLUSHED_SECONDS = 120;

/**
 * Pages are not flushed one by one, which would be many times slower. So after a power cut the last results may name
 * files that never reached the disk. Those results are taken back, and their URLs are fetched again.
 */
export function dropLostPages(dir: string): void {
  let latest = 0;
  for (const { at } of readResults(dir)) latest = at;
  const isLost = ({ at, file, bytes }: Result): boolean =>
    at > latest - UNFLUSHED_SECONDS && statSync(join(dir, file), { throwIfNoEntry: false })?.size !== bytes;
  function* whole(): Generator<Result> {
    for (const result of readResults(dir)) if (!isLost(result)) yield result;
  }
  for (const result of readResults(dir)) {
    if (!isLost(result)) continue;
    rewriteJournal(join(dir, FILES.results), whole());
    return;
  }
}

type HostRecord = Saved['hosts'] extends Iterable<infer Record> ? Record : never;

/** Keeps only the last state of each host, and returns those. */
export function compactHosts(dir: string): HostRecord[] {
  const path = join(dir, FILES.hosts);
  const hosts = new Map<string, HostRecord>();
  for (const record of readJournal<HostRecord>(path)) if (record.state?.host) hosts.set(record.state.host, record);
  rewriteJournal(path, hosts.values());
  return [...hosts.values()];
}
