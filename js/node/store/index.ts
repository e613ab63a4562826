// A crawl's progress as plain files. Writes are synchronous: they reach the system in order, and cost microseconds.
import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withoutPasswords } from '../../crawl/secrets.js';
import type { Failure, PageWriter, ResponseHead, Saved, Store, StoredJob } from '../../crawl/store.js';
import type { Spool } from '../../driver/download.js';
import { keepSpare, withRoom } from '../descriptors.js';
import { Damage } from './damage.js';
import { FolderError, folderError } from './error.js';
import { overwrite } from './files.js';
import { Journal, rewriteJournal } from './journal.js';
import { adopt, FILES, type Result, readFailures, readState } from './layout.js';
import { type Lock, lockFolder } from './lock.js';
import { markOf } from './marks.js';
import { fileKey, pageName, trueName } from './names.js';
import { PageFile, SpooledPage } from './page-file.js';
import { PartFile } from './part-file.js';
import { compactHosts, dropLostPages, settleDamage } from './recover.js';
import { beginRefresh, Refresh } from './refresh.js';

const JOURNALS = ['jobs', 'hosts', 'attempts', 'results', 'failed'] as const;

/** One process's hold on a folder. */
class OpenFolder {
  readonly journals = {} as Record<(typeof JOURNALS)[number], Journal>;
  /** The keys in failed.jsonl, and those of them that have succeeded since. */
  readonly #failed = new Set<string>();
  readonly #mended = new Set<string>();
  /** From `load` on. */
  refresh!: Refresh;
  /** Where in jobs.jsonl the marks of unfinished jobs begin. */
  readonly #marks = new Map<string, number>();
  #parts = new Set<string>();
  #hasStaleFailures = false;
  #flush: NodeJS.Immediate | undefined;
  #flushError: unknown;
  #dropSpare: (() => void) | undefined;

  constructor(
    readonly dir: string,
    readonly lock: Lock,
  ) {}

  load(refreshUpTo: number | undefined, hasOnPage: boolean): Saved {
    const { dir } = this;
    adopt(dir, { onPage: hasOnPage || undefined });
    this.#parts = PartFile.sweep(dir, this.lock.afterCrash);
    if (this.lock.afterCrash) dropLostPages(dir);
    const damage = new Damage();
    if (refreshUpTo !== undefined) {
      settleDamage(dir, damage);
      beginRefresh(dir, refreshUpTo);
    }
    const { done, failed, pending, sending, tries, junk } = readState(dir, damage);
    damage.keep(dir);
    this.refresh = new Refresh(dir, failed.values());
    rewriteJournal(join(dir, FILES.failed), failed.values());
    const hosts = compactHosts(dir, damage);
    PageFile.prepare(dir);
    this.#dropSpare = keepSpare(join(dir, FILES.format));
    for (const name of JOURNALS)
      this.journals[name] = new Journal(join(dir, FILES[name]), name === 'attempts' ? withoutPasswords : undefined);
    for (const key of failed.keys()) this.#failed.add(key);
    return {
      done,
      failed: failed.values(),
      pending,
      sending,
      tries,
      hosts,
      junk,
      changes: this.refresh.changes,
      warnings: damage.warnings(dir),
    };
  }

  part(key: string): PartFile {
    return new PartFile(this.dir, fileKey(key), this.#parts);
  }

  /** Gathers the records of one turn of the event loop into one write. */
  gather(name: 'jobs' | 'attempts', record: object): void {
    if (this.#flushError) throw this.#flushError;
    this.journals[name].add(record);
    this.#flush ??= setImmediate(() => {
      this.#flush = undefined;
      try {
        this.flush();
      } catch (error) {
        this.#flushError = error;
      }
    });
  }

  flush(): void {
    if (this.#flushError) throw this.#flushError;
    this.journals.jobs.flush();
    this.journals.attempts.flush();
  }

  /** It is on the disk before the request goes. */
  mark(key: string): void {
    this.#marks.delete(key);
    this.flush();
    const { jobs } = this.journals;
    this.#marks.set(key, jobs.end());
    jobs.add({ key, sending: true });
    jobs.sync();
  }

  /** In place, so that a request which a full disk has kept from going is not taken for one that went. */
  unmark(key: string): void {
    const offset = this.#marks.get(key);
    this.#marks.delete(key);
    if (offset !== undefined) overwrite(join(this.dir, FILES.jobs), offset, markOf(key), markOf(key, null));
  }

  /** The links that a page added are written before the page is called done. */
  succeed(result: Result): void {
    this.flush();
    this.journals.results.append(result);
    this.refresh.succeeded(result);
    this.part(result.key).drop();
    this.#marks.delete(result.key);
    if (this.#failed.has(result.key)) this.#mended.add(result.key);
  }

  fail(failure: Failure): void {
    this.flush();
    this.journals.failed.append(failure);
    this.refresh.failed(failure);
    if (!failure.retryable) this.part(failure.key).drop();
    this.#hasStaleFailures ||= this.#failed.has(failure.key);
    this.#failed.add(failure.key);
    this.#marks.delete(failure.key);
  }

  /** Does every step, whichever fails, and then throws the first error. */
  close(isFinished = false): void {
    clearImmediate(this.#flush);
    const steps = Object.values(this.journals).map((journal) => () => journal.close());
    if (this.journals.failed) steps.push(() => void PartFile.sweep(this.dir, false));
    if (this.journals.failed) steps.push(() => this.refresh.close(isFinished));
    if (this.#hasStaleFailures || this.#mended.size > 0) {
      steps.push(() => rewriteJournal(join(this.dir, FILES.failed), readFailures(this.dir, this.#mended).values()));
    }
    this.#dropSpare?.();
    const errors = this.#flushError ? [this.#flushError] : [];
    for (const step of [...steps, this.lock.release]) {
      try {
        step();
      } catch (error) {
        errors.push(error as Error);
      }
    }
    if (errors.length > 0) throw errors[0];
  }
}

function rawResponse({ url, status, statusText, headers }: ResponseHead, body: Uint8Array): Buffer {
  const lines = [url, `HTTP ${status} ${statusText}`.trim(), ...headers.map(([name, value]) => `${name}: ${value}`)];
  return Buffer.concat([Buffer.from(`${lines.join('\n')}\n\n`), body]);
}

/**
 * Keeps a crawl in a folder: `pages/`, `evidence/`, `results.jsonl`, `failed.jsonl` and `attempts.jsonl`.
 * A crawl on a folder that was used before goes on where the last one stopped, however it stopped.
 * It rejects with a `FolderError` if the folder is in use or cannot be written.
 */
export function folderStore(dir: string): Store {
  if (typeof dir !== 'string' || dir === '') throw new TypeError('folderStore needs the path of a folder');
  let open: OpenFolder | undefined;
  const using = <T>(work: (folder: OpenFolder) => T): T => {
    try {
      if (!open) throw new Error('this store is not open');
      return work(open);
    } catch (error) {
      throw folderError(dir, error);
    }
  };

  function page({ url, key, data, depth }: StoredJob, head: ResponseHead, isSpooled = false): PageWriter {
    const header = (wanted: string): string | undefined => head.headers.find(([name]) => name === wanted)?.[1];
    const contentType = header('content-type');
    const comparison = using(({ refresh }) => refresh.compare(key));
    let name = pageName(url, key, contentType);
    const file = using((folder) => (isSpooled ? new SpooledPage(dir, folder.part(key)) : new PageFile(dir, name)));
    const finalUrl = head.url === new URL(url).href.replace(/#.*/s, '') ? undefined : head.url;
    return {
      write(chunk) {
        if (file.bytes === 0 && chunk.length > 0) name = trueName(name, chunk);
        comparison.write(chunk);
        using(() => file.write(chunk));
      },
      discard: () => using(() => file.discard()),
      commit: ({ at, attempts, junk }) =>
        using((folder) => {
          const change = comparison.change(file.bytes);
          file.keep(name);
          const { status } = head;
          folder.succeed({
            url,
            status,
            file: `${FILES.pages}/${name}`,
            bytes: file.bytes,
            contentType,
            finalUrl,
            at,
            attempts,
            key,
            data,
            depth,
            etag: header('etag'),
            lastModified: header('last-modified'),
            change,
            junk,
          });
        }),
    };
  }

  function spool(key: string): Spool {
    const part = using((folder) => folder.part(key));
    return {
      find: () => using(() => part.find()),
      begin: (head) => using(() => part.begin(head)),
      write: (offset, chunk) => using(() => part.write(offset, chunk)),
      read: (offset, end) => using(() => part.read(offset, end)),
      drop: () => using(() => part.drop()),
    };
  }

  return {
    async open(run) {
      let folder: OpenFolder | undefined;
      try {
        if (statSync(dir, { throwIfNoEntry: false })?.isFile())
          throw new FolderError('not_a_run_folder', `${dir} is a file, not a folder`);
        mkdirSync(dir, { recursive: true });
        folder = new OpenFolder(dir, await lockFolder(dir));
        const saved = folder.load(run?.refreshUpTo, run?.hasOnPage ?? false);
        open = folder;
        return saved;
      } catch (error) {
        folder?.close();
        throw folderError(dir, error);
      }
    },
    add: (job) => using((folder) => folder.gather('jobs', job)),
    log: (record) => using((folder) => folder.gather('attempts', record)),
    host: (state, at) => using(({ journals }) => journals.hosts.append({ at, state })),
    sending: (key, sending) => using((folder) => (sending ? folder.mark(key) : folder.unmark(key))),
    tried: (key, tries) => using((folder) => folder.gather('jobs', { key, tries })),
    page,
    spool,
    validators: (key) => using(({ refresh }) => refresh.validators(key)),
    unchanged: (key, details) => using((folder) => folder.succeed({ ...folder.refresh.confirmed(key), ...details })),
    evidence: (key, head, body) =>
      using(() => {
        const file = `${FILES.evidence}/${fileKey(key)}.txt`;
        withRoom(() => writeFileSync(join(dir, file), rawResponse(head, body)));
        return file;
      }),
    fail: (failure) => using((folder) => folder.fail(failure)),
    close: (isFinished) =>
      using((folder) => {
        open = undefined;
        folder.close(isFinished);
      }),
  };
}
