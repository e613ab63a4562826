// What a run folder holds, and how to read it. Reading takes no lock, so a report can be made of a run under way.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { JunkTally } from '../../crawl/junk.js';
import { KeySet } from '../../crawl/key-set.js';
import type { Changes } from '../../crawl/options.js';
import type { Failure, StoredJob, Tries } from '../../crawl/store.js';
import type { Junk } from '../../types.js';
import { Damage } from './damage.js';
import { FolderError } from './error.js';
import { moveFile } from './files.js';
import { failureFlaw } from './flaws.js';
import { pendingJobs, readNotes } from './jobs.js';
import { type Cursor, DRAFT_ENDING, readJournal } from './journal.js';
import { isClaim } from './lock.js';

const FORMAT = 'forbear-run';
const VERSION = 1;

export const FILES = {
  format: 'run.json',
  jobs: 'jobs.jsonl',
  results: 'results.jsonl',
  failed: 'failed.jsonl',
  attempts: 'attempts.jsonl',
  hosts: 'hosts.jsonl',
  /** The command line's flags. */
  options: 'options.json',
  /** It is there from the start of a refresh until a crawl runs to its end. */
  refreshing: '.refreshing',
  pages: 'pages',
  evidence: 'evidence',
  /** Pages that are still being written, and the parts of downloads that can be resumed. */
  partial: '.partial',
} as const;

/** A line of results.jsonl. */
export interface Result {
  url: string;
  status: number;
  /** Relative to the folder, with forward slashes. */
  file: string;
  bytes: number;
  contentType?: string;
  /** Where redirects ended, if elsewhere. */
  finalUrl?: string;
  /** In Unix seconds. */
  at: number;
  attempts: number;
  key: string;
  data?: unknown;
  depth?: number;
  etag?: string;
  lastModified?: string;
  /** What the last refresh found. */
  change?: Exclude<keyof Changes, 'gone'>;
  /** A refresh is to ask for it again, or has done so in vain. The page is kept, but its URL is not done. */
  stale?: true;
  junk?: Junk;
}

/** What run.json says beyond the format. */
interface About {
  /** The folder's last crawl gave its pages to an `onPage`. */
  onPage?: true;
}

/** Throws unless `dir` is a run folder that this version can read. */
export function checkFormat(dir: string): About {
  const path = join(dir, FILES.format);
  const refuse = (why: string): FolderError =>
    new FolderError('not_a_run_folder', `${dir} is not a run folder: ${why}`);
  if (!existsSync(path)) throw refuse(existsSync(dir) ? `it has no ${FILES.format}` : 'there is no such folder');
  const text = readFileSync(path, 'utf8');
  let found: ({ format?: unknown; version?: unknown } & About) | undefined;
  try {
    found = JSON.parse(text.trim());
  } catch {
    found = undefined;
  }
  if (found?.format !== FORMAT || !Number.isInteger(found.version))
    throw refuse(`its ${FILES.format} is damaged, or not ours`);
  checkVersion(dir, found.version, VERSION);
  return found;
}

export function checkVersion(path: string, found: unknown, known: number): void {
  if (found === known) return;
  const message = `${path} has format version ${found}, and this forbear reads version ${known}. Upgrade forbear`;
  throw new FolderError('newer_format', message);
}

/** Makes `dir` a run folder if it is none. It may hold other things, but none that we would write over. */
export function adopt(dir: string, about: About): void {
  const write = (): void =>
    writeWhole(join(dir, FILES.format), `${JSON.stringify({ format: FORMAT, version: VERSION, ...about })}\n`);
  const names = readdirSync(dir).filter((name) => !isClaim(name));
  if (!names.includes(FILES.format)) {
    const taken = Object.values(FILES).find((name) => names.includes(name));
    if (taken) {
      throw new FolderError(
        'not_a_run_folder',
        `${dir} is not a run folder, and already has ${taken}. Use another folder`,
      );
    }
    write();
  }
  if (checkFormat(dir).onPage !== about.onPage) write();
}

/** A crash leaves the old file or the new one. */
export function writeWhole(path: string, text: string): void {
  writeFileSync(path + DRAFT_ENDING, text, { flush: true });
  moveFile(path + DRAFT_ENDING, path);
}

function* keyed<T extends { key: string }>(
  dir: string,
  file: string,
  isWanted?: (line: string) => boolean,
  cursor?: Cursor,
): Generator<T> {
  for (const record of readJournal<T>(join(dir, file), isWanted, cursor))
    if (typeof record.key === 'string') yield record;
}

export const readResults = (dir: string, isWanted?: (line: string) => boolean): Generator<Result> =>
  keyed<Result>(dir, FILES.results, isWanted);

export function doneSet(dir: string, cursor?: Cursor, junk?: JunkTally): KeySet {
  const done = new KeySet();
  for (const result of keyed<Result>(dir, FILES.results, undefined, cursor)) {
    if (!result.stale) done.add(result.key);
    junk?.note(result);
  }
  return done;
}

/** The last failure of each URL that is not done. */
export function readFailures(dir: string, done: Pick<KeySet, 'has'>, damage = new Damage()): Map<string, Failure> {
  const cursor = damage.cursor(FILES.failed);
  const failed = new Map<string, Failure>();
  for (const failure of keyed<Failure>(dir, FILES.failed, undefined, cursor)) {
    if (!done.has(failure.key) && damage.passes(FILES.failed, cursor.line, failure, failureFlaw(failure)))
      failed.set(failure.key, failure);
  }
  return failed;
}

export interface RunState {
  done: KeySet;
  failed: Map<string, Failure>;
  junk: JunkTally;
  /** Read from the file as it is walked, since there may be millions. */
  pending: Iterable<StoredJob>;
  sending: Set<string>;
  /** Of pending jobs only. */
  tries: Map<string, Tries>;
}

/** Counts come from the records alone. A result outranks a failure, and either outranks being queued. */
export function readState(dir: string, damage = new Damage()): RunState {
  const junk = new JunkTally();
  const done = doneSet(dir, damage.cursor(FILES.results), junk);
  const ended = { done, failed: readFailures(dir, done, damage) };
  for (const failure of ended.failed.values()) junk.note(failure);
  return {
    ...ended,
    junk,
    ...readNotes(dir, FILES.jobs, ended, damage),
    pending: pendingJobs(join(dir, FILES.jobs), ended),
  };
}
