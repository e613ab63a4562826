// Puts a run folder in order before a run, and after one.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Saved } from '../../crawl/store.js';
import type { Damage } from './damage.js';
import { hostFlaws } from './flaws.js';
import { Journal, readJournal, rewriteJournal } from './journal.js';
import { FILES, type Result, readResults, readState } from './layout.js';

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
    at > latest - UNFLUSHED_SECONDS && statSync(join(dir, String(file)), { throwIfNoEntry: false })?.size !== bytes;
  function* whole(): Generator<Result> {
    for (const result of readResults(dir)) if (!isLost(result)) yield result;
  }
  function isAnyLost(): boolean {
    for (const result of readResults(dir)) if (isLost(result)) return true;
    return false;
  }
  // Not in the midst of a reading: Windows replaces no file that is open.
  if (isAnyLost()) rewriteJournal(join(dir, FILES.results), whole());
}

/** A rewrite of jobs.jsonl drops its damaged lines, so first they are kept, and so are the marks that they may have been. */
export function settleDamage(dir: string, damage: Damage): void {
  const { sending } = readState(dir, damage);
  if (!damage.keep(dir)) return;
  const jobs = new Journal(join(dir, FILES.jobs));
  try {
    for (const key of sending) jobs.add({ key, sending: true });
  } finally {
    jobs.close();
  }
}

type HostRecord = Saved['hosts'] extends Iterable<infer Record> ? Record : never;

/** Keeps only the last state of each host, and returns those. */
export function compactHosts(dir: string, damage: Damage): HostRecord[] {
  const path = join(dir, FILES.hosts);
  const cursor = damage.cursor(FILES.hosts);
  const latest = new Map<string, [line: number, record: HostRecord]>();
  for (const record of readJournal<HostRecord>(path, undefined, cursor))
    if (record.state?.host) latest.set(record.state.host, [cursor.line, record]);
  const hostFlaw = hostFlaws();
  const hosts = [...latest.values()]
    .filter(([line, record]) => damage.passes(FILES.hosts, line, record, hostFlaw(record)))
    .map(([, record]) => record);
  damage.keep(dir);
  rewriteJournal(path, hosts);
  return hosts;
}
