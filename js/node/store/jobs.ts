// Reads jobs.jsonl, which may have millions of lines: once for the notes on jobs and for damage, and once for the jobs.
import { join } from 'node:path';
import type { KeySet } from '../../crawl/key-set.js';
import type { Failure, StoredJob, Tries } from '../../crawl/store.js';
import type { Damage } from './damage.js';
import { jobFlaw, triesFlaw } from './flaws.js';
import { readJournal } from './journal.js';
import { canHaveMark, markOf, suspects } from './marks.js';

export type JobRecord = StoredJob | { key: string; sending: boolean | null } | { key: string; tries: Tries };

interface Ended {
  done: KeySet;
  failed: Map<string, Failure>;
}

/** How a job with a default key is written. A finished one is passed over by that, unparsed. */
const JOB_START = '{"key":"';
const DEFAULT_KEY_END = JOB_START.length + 24;
/** A sound line for a URL and nothing else. */
const PLAIN_LINK = /^\{"key":"\w+","url":"[ !#-[\]-~]*"\}$/;
const MAY_CONCERN_A_MARK = /"(?:method|idempotent|sending)"/;

const isDone = (line: string, done: KeySet): boolean =>
  line.startsWith(JOB_START) &&
  line[DEFAULT_KEY_END] === '"' &&
  done.has(line.slice(JOB_START.length, DEFAULT_KEY_END));

export function* pendingJobs(path: string, { done, failed }: Ended): Generator<StoredJob> {
  for (const job of readJournal<StoredJob>(path, (line) => !isDone(line, done)))
    if (typeof job.key === 'string' && !jobFlaw(job) && !done.has(job.key) && !failed.has(job.key)) yield job;
}

/** A job whose tries are damaged starts afresh. One that a damaged line may have marked as sent is taken to be. */
export function readNotes(dir: string, file: string, { done, failed }: Ended, damage: Damage) {
  const [sending, tries] = [new Set<string>(), new Map<string, Tries>()];
  const [markable, triedAt] = [new Set<string>(), new Map<string, number>()];
  const suspect = (text: string, isWhole = true): void => {
    for (const key of suspects(text, isWhole, markable)) sending.add(key);
  };
  let before = { line: 0, text: '' };
  const cursor = damage.cursor(file, (text, isWhole) => {
    suspect(text, isWhole);
    // A stray line break makes two damaged lines of one.
    if (before.line === cursor.line - 1) suspect(before.text + text, isWhole);
    before = { line: cursor.line, text };
  });
  const passes = (record: object, flaw: string | undefined, line = cursor.line): boolean =>
    damage.passes(file, line, record, flaw);
  const isWanted = (line: string): boolean =>
    !PLAIN_LINK.test(line) && (MAY_CONCERN_A_MARK.test(line) || !isDone(line, done));

  for (const record of readJournal<JobRecord>(join(dir, file), isWanted, cursor)) {
    const { key } = record;
    if (typeof key !== 'string' || !('url' in record || 'tries' in record || 'sending' in record)) {
      passes(record, 'it is no record of a job');
      suspect(JSON.stringify(record));
    } else if ('url' in record) {
      if (canHaveMark(record)) markable.add(key);
      if (!done.has(key) && !failed.has(key)) passes(record, jobFlaw(record));
    } else if ('tries' in record) {
      if (done.has(key) || failed.has(key)) continue;
      tries.set(key, record.tries);
      triedAt.set(key, cursor.line);
    } else if (!record.sending) {
      sending.delete(key);
    } else {
      if (!done.has(key)) sending.add(key);
      if (markable.has(key)) continue;
      passes(record, 'no job has its key');
      suspect(markOf(key));
    }
  }
  for (const [key, last] of tries)
    if (!passes({ key, tries: last }, triesFlaw(last), triedAt.get(key))) tries.delete(key);
  return { sending, tries };
}
