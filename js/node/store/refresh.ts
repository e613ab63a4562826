// A refresh begins by marking results as stale. Such a result keeps its page, and no longer makes its URL done. So the
// URL is pending like any other: it is resumed, fails and is retried by the same records, until a new result replaces it.
import { createHash } from 'node:crypto';
import { closeSync, existsSync, openSync, readSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { KeySet } from '../../crawl/key-set.js';
import type { Changes } from '../../crawl/options.js';
import type { Failure, Validators } from '../../crawl/store.js';
import { jobOf } from '../../crawl/task.js';
import { wasm } from '../../engine/wasm.js';
import { withRoom } from '../descriptors.js';
import type { JobRecord } from './jobs.js';
import { readJournal, rewriteJournal } from './journal.js';
import { doneSet, FILES, type Result, readFailures, readResults, writeWhole } from './layout.js';

/** The one result of each URL that has a page. While a refresh runs, the journal has a stale one before it. */
export function* currentResults(dir: string): Generator<Result> {
  const [done, seen] = [doneSet(dir), new KeySet()];
  for (const result of readResults(dir)) {
    if (seen.has(result.key) || (result.stale && done.has(result.key))) continue;
    seen.add(result.key);
    yield result;
  }
}

/**
 * Makes pending again what was done by `upTo`, in Unix milliseconds, unless a refresh that was stopped is to go on. After
 * a crash at any step it can be done anew.
 */
export function beginRefresh(dir: string, upTo: number): void {
  if (existsSync(join(dir, FILES.refreshing))) return;
  const path = (name: 'jobs' | 'results' | 'failed'): string => join(dir, FILES[name]);
  const [old, due] = [new KeySet(), new KeySet()];
  for (const { key, at, stale } of currentResults(dir)) if (stale || at * 1000 <= upTo) old.add(key);
  function* jobs(): Generator<JobRecord> {
    for (const record of readJournal<JobRecord>(path('jobs'))) {
      const isJob = 'url' in record;
      if (isJob && old.has(record.key) && (!record.method || wasm().isIdempotent(jobOf(record)))) due.add(record.key);
      // The attempts that it spent the last time are not held against it.
      if (isJob || !due.has(record.key)) yield record;
    }
  }
  function* results(): Generator<Result> {
    for (const result of currentResults(dir))
      yield { ...result, change: undefined, stale: due.has(result.key) || undefined };
  }
  rewriteJournal(path('jobs'), jobs());
  const done = doneSet(dir);
  rewriteJournal(path('failed'), readFailures(dir, { has: (key) => done.has(key) || due.has(key) }).values());
  rewriteJournal(path('results'), results());
  writeWhole(join(dir, FILES.refreshing), 'A refresh is under way. Delete this file to begin the next one afresh.\n');
}

function hashOf(path: string): string {
  const [hash, chunk] = [createHash('sha256'), Buffer.allocUnsafe(64 * 1024)];
  const fd = withRoom(() => openSync(path, 'r'));
  try {
    for (let size = readSync(fd, chunk); size > 0; size = readSync(fd, chunk)) hash.update(chunk.subarray(0, size));
  } finally {
    closeSync(fd);
  }
  return hash.digest('hex');
}

export const isGone = ({ reason }: Failure): boolean => reason === 'not_found';

/** What a folder's last refresh has found so far, and the pages that it has yet to replace. */
export class Refresh {
  readonly changes: Changes = { new: 0, changed: 0, unchanged: 0, resent: 0, gone: 0 };
  readonly #dir: string;
  readonly #stale = new Map<string, Result>();
  readonly #gone = new Set<string>();
  readonly #isUnderWay: boolean;
  #hasReplaced = false;

  constructor(dir: string, failed: Iterable<Failure>) {
    this.#dir = dir;
    this.#isUnderWay = existsSync(join(dir, FILES.refreshing));
    for (const result of readResults(dir, (line) => line.includes('"stale"') || line.includes('"change"'))) {
      if (result.stale) this.#stale.set(result.key, result);
      else this.#count(result);
    }
    for (const failure of failed) this.failed(failure);
  }

  /** The stale result of a URL, if its page is still there. */
  #kept(key: string): Result | undefined {
    const result = this.#stale.get(key);
    const size = result && statSync(join(this.#dir, result.file), { throwIfNoEntry: false })?.size;
    return size === result?.bytes ? result : undefined;
  }

  validators(key: string): Validators | undefined {
    const result = this.#kept(key);
    return (
      result && { url: result.finalUrl ?? jobOf(result).url, etag: result.etag, lastModified: result.lastModified }
    );
  }

  /** The result of a URL whose server has said that its page is still good. */
  confirmed(key: string): Result {
    return { ...(this.#stale.get(key) as Result), stale: undefined, change: 'unchanged' };
  }

  /** Compares a page that is on its way with the one that is kept. Call `change` before it takes that one's place. */
  compare(key: string): { write(chunk: Uint8Array): void; change(bytes: number): Result['change'] } {
    const hash = this.#stale.has(key) ? createHash('sha256') : undefined;
    return {
      write: (chunk) => void hash?.update(chunk),
      change: (bytes) => {
        if (!hash) return this.#isUnderWay ? 'new' : undefined;
        const old = this.#kept(key);
        return old?.bytes === bytes && hashOf(join(this.#dir, old.file)) === hash.digest('hex') ? 'resent' : 'changed';
      },
    };
  }

  /** Call it once the result is written. A page whose type has changed has another name. */
  succeeded(result: Result): void {
    const old = this.#stale.get(result.key)?.file;
    const stem = (file: string): string => file.replace(/\.\w+$/, '');
    if (old && old !== result.file && stem(old) === stem(result.file)) rmSync(join(this.#dir, old), { force: true });
    this.#count(result);
  }

  failed(failure: Failure): void {
    if (isGone(failure) && this.#stale.has(failure.key)) this.#gone.add(failure.key);
    else this.#gone.delete(failure.key);
    this.changes.gone = this.#gone.size;
  }

  /** Leaves one line for each URL. Call it when the journal is closed. */
  close(isFinished: boolean): void {
    if (this.#hasReplaced) rewriteJournal(join(this.#dir, FILES.results), currentResults(this.#dir));
    if (isFinished) rmSync(join(this.#dir, FILES.refreshing), { force: true });
  }

  #count({ key, change }: Result): void {
    if (this.#stale.delete(key)) this.#hasReplaced = true;
    if (this.#gone.delete(key)) this.changes.gone -= 1;
    if (change && Object.hasOwn(this.changes, change)) this.changes[change] += 1;
  }
}
