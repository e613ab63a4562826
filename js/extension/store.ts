// A crawl's progress in IndexedDB. The worker gets no warning before it is stopped, so each change is written at once.

import type { CrawlSummary } from '../crawl/options.js';
import type { Failure, PageWriter, ResponseHead, Saved, Store, StoredJob, Tries } from '../crawl/store.js';
import { toResponse } from '../driver/response.js';
import { describe } from '../engine/convert.js';
import { Engine } from '../engine.js';
import type { HostState, Junk, Stats } from '../types.js';
import {
  Database,
  keysOf,
  type Rows,
  result,
  rowsOf,
  type SignIn,
  signInKey,
  signInKeys,
  type Tables,
  Writer,
} from './database.js';
import { startAfter } from './turns.js';

/** A worker that has just been stopped may hold its lock for a moment longer. */
const LOCK_WAIT_MS = 2000;
const PAGES_AT_ONCE = 100;

export interface ExtensionStoreOptions {
  /** Whether the bodies of pages are kept, for `pages()`. Default: `true`. */
  keepBodies?: boolean;
}

export interface ExtensionStatus extends Omit<CrawlSummary, 'wakeAt' | 'junk'> {
  /** The hosts to which nothing may go now. One that waits for a sign-in has the `url` of a page that was refused. */
  paused: (Stats['paused'][number] & { url?: string })[];
}

export interface StoredPage {
  /** The URL as it was given. `response.url` is the final one. */
  url: string;
  key: string;
  /** The request's `data`, if it had any. */
  data?: unknown;
  /** Set if the page was flagged as junk. */
  junk?: Junk;
  /** In Unix seconds. */
  at: number;
  response: Response;
}

/** Any page of the extension may read it, during a crawl too, without waking the worker. */
export interface ExtensionStore extends Store {
  readonly name: string;
  status(): Promise<ExtensionStatus>;
  /** The URLs that have failed, and are not being tried again. */
  failures(): Promise<Failure[]>;
  pages(): AsyncGenerator<StoredPage, void>;
  /** The response that was kept for a failure: a block page, or one that failed a check or a handler. */
  evidenceOf(failure: Failure): Promise<Response | undefined>;
  /** Forgets every URL. Hosts stay paused. It rejects while a crawl is using the store. */
  clear(): Promise<void>;
  /** @internal Resolves when every change so far is stored. */
  flush(): Promise<void>;
  /** @internal Shows the host as paused until the store is next opened, when it is tried again. */
  awaitLogin(wanted: SignIn): void;
}

const responseOf = (head: ResponseHead, body: Blob | undefined, url = head.url): Response =>
  toResponse({ ...head, headers: new Headers(head.headers) }, body ?? null, head.url, head.url !== url.split('#')[0]);

async function failuresIn(tables: Tables): Promise<Failure[]> {
  const reopened = new Set(await keysOf(tables.tries));
  return (await rowsOf(tables, 'failed')).filter(({ key }) => !reopened.has(key));
}

/** Takes a job out of the tables of unfinished work. */
function settle({ pending, sending, tries }: Tables, key: string): void {
  for (const table of [pending, sending, tries]) table.delete(key);
}

class IndexedStore implements ExtensionStore {
  readonly #database: Database;
  readonly #keepBodies: boolean;
  #writer: Writer | undefined;
  #release: (() => Promise<void>) | undefined;
  #order = 0;

  constructor(
    readonly name: string,
    keepBodies: boolean,
  ) {
    this.#database = new Database(`forbear:${name}`);
    this.#keepBodies = keepBodies;
  }

  /** The browser takes the lock back if the worker is stopped. Resolves to the function that gives it back. */
  #lock(): Promise<() => Promise<void>> {
    return new Promise((resolve, reject) => {
      const signal = AbortSignal.timeout(LOCK_WAIT_MS);
      const hold = (): Promise<void> =>
        new Promise((release) =>
          resolve(() => {
            release();
            return held;
          }),
        );
      const held: Promise<void> = navigator.locks.request(`forbear:${this.name}`, { signal }, hold).then(
        () => undefined,
        (error) => reject(signal.aborted ? new Error(`the store "${this.name}" is in use by another crawl`) : error),
      );
    });
  }

  async open(): Promise<Saved> {
    const release = await this.#lock();
    try {
      const saved = await this.#database.read((tables) => this.#load(tables));
      await this.#database.write(({ hosts }) => hosts.delete(signInKeys()));
      [this.#writer, this.#release] = [new Writer(this.#database), release];
      return saved;
    } catch (error) {
      await release();
      throw error;
    }
  }

  async #load(tables: Tables): Promise<Saved> {
    const pending = (await rowsOf(tables, 'pending')).sort((a, b) => a.order - b.order);
    const [tried, tries] = [await keysOf(tables.tries), await rowsOf(tables, 'tries')];
    const hosts = await rowsOf(tables, 'hosts');
    const signIns = hosts.flatMap((row) => ('signIn' in row ? row.signIn : []));
    this.#order = pending.at(-1)?.order ?? 0;
    return {
      done: await keysOf(tables.done),
      failed: await rowsOf(tables, 'failed'),
      pending: signIns.reduce(
        startAfter,
        pending.map(({ job }) => job),
      ),
      sending: new Set(await keysOf(tables.sending)),
      tries: new Map(tried.map((key, index) => [key, tries[index] as Tries])),
      hosts: hosts.filter((row) => 'state' in row),
    };
  }

  #change(change: (tables: Tables) => void, durability?: 'strict'): Promise<void> {
    if (!this.#writer || !this.#release) throw new Error(`the store "${this.name}" is not open`);
    return this.#writer.change(change, durability);
  }

  #put<Name extends keyof Rows>(name: Name, key: string, row: Rows[Name]): Promise<void> {
    return this.#change((tables) => tables[name].put(row, key));
  }

  add(job: StoredJob): void {
    void this.#put('pending', job.key, { job, order: ++this.#order });
  }

  tried(key: string, tries: Tries): void {
    void this.#put('tries', key, tries);
  }

  host(state: HostState, at: number): void {
    void this.#put('hosts', state.host, { at, state });
  }

  awaitLogin({ host, identity, url }: SignIn): void {
    const signIn = { host, ...(identity !== undefined && { identity }), url };
    void this.#put('hosts', signInKey(signIn), { signIn });
  }

  sending(key: string, mayTakeEffect: boolean): Promise<void> {
    return this.#change(({ sending }) => (mayTakeEffect ? sending.put(true, key) : sending.delete(key)), 'strict');
  }

  page({ key, url, data }: StoredJob, head: ResponseHead): PageWriter {
    const parts: Blob[] = [];
    return {
      // The browser can move a blob to disk, so a large page is not held in the worker's memory.
      write: (chunk) => void (this.#keepBodies && parts.push(new Blob([chunk as BlobPart]))),
      discard: () => void parts.splice(0),
      commit: ({ at, junk }) =>
        this.#change((tables) => {
          const row: Rows['done'] = { url, head, at, body: this.#keepBodies ? new Blob(parts) : undefined };
          if (data !== undefined) row.data = data;
          if (junk) row.junk = junk;
          settle(tables, key);
          tables.failed.delete(key);
          tables.evidence.delete(key);
          tables.done.put(row, key);
        }),
    };
  }

  async evidence(key: string, head: ResponseHead, body: Uint8Array): Promise<string> {
    await this.#put('evidence', key, { head, body: new Blob([body as BlobPart]) });
    return key;
  }

  fail(failure: Failure): Promise<void> {
    return this.#change((tables) => {
      settle(tables, failure.key);
      tables.failed.put(failure, failure.key);
    });
  }

  async flush(): Promise<void> {
    await this.#writer?.written;
  }

  async close(): Promise<void> {
    const release = this.#release;
    this.#release = undefined;
    try {
      await this.flush();
    } finally {
      await release?.();
    }
  }

  async status(): Promise<ExtensionStatus> {
    const { total, done, failed, hosts } = await this.#database.read(async (tables) => {
      const [pending, done, failed] = await Promise.all([
        result(tables.pending.count()),
        result(tables.done.count()),
        keysOf(tables.failed),
      ]);
      const reopened = new Set(await keysOf(tables.tries));
      return {
        total: pending + done + failed.length,
        done,
        failed: failed.filter((key) => !reopened.has(key)).length,
        hosts: await rowsOf(tables, 'hosts'),
      };
    });
    const engine = new Engine({}, { crawling: true });
    const paused: ExtensionStatus['paused'] = [];
    for (const row of hosts) {
      if ('state' in row) engine.restoreHost(row.state, row.at);
      else paused.push({ ...row.signIn, reason: 'login_required', waitMs: 0 });
    }
    paused.push(...engine.stats(Date.now()).paused);
    return { total, done, failed, pending: total - done - failed, paused };
  }

  failures(): Promise<Failure[]> {
    return this.#database.read(failuresIn);
  }

  async *pages(): AsyncGenerator<StoredPage, void> {
    for (let range: IDBKeyRange | null = null; ; ) {
      const [keys, rows]: [IDBValidKey[], Rows['done'][]] = await this.#database.read(({ done }) =>
        Promise.all([result(done.getAllKeys(range, PAGES_AT_ONCE)), result(done.getAll(range, PAGES_AT_ONCE))]),
      );
      for (const [index, { url, head, body, ...rest }] of rows.entries())
        yield { url, key: keys[index] as string, ...rest, response: responseOf(head, body, url) };
      if (keys.length < PAGES_AT_ONCE) return;
      range = IDBKeyRange.lowerBound(keys.at(-1), true);
    }
  }

  async evidenceOf({ key, url }: Failure): Promise<Response | undefined> {
    const row: Rows['evidence'] | undefined = await this.#database.read(({ evidence }) => result(evidence.get(key)));
    return row && responseOf(row.head, row.body, url);
  }

  async clear(): Promise<void> {
    const release = await this.#lock();
    try {
      await this.#database.write(({ hosts, ...tables }) => {
        hosts.delete(signInKeys());
        for (const table of Object.values(tables)) table.clear();
      });
    } finally {
      await release();
    }
  }
}

/**
 * Keeps a crawl in IndexedDB: its queue, pages, failures, and the pauses and breakers of its hosts.
 * A crawl on a name that was used before goes on where the last one stopped, however it stopped.
 */
export function extensionStore(name = 'crawl', options: ExtensionStoreOptions = {}): ExtensionStore {
  const { keepBodies = true, ...unknown } = options;
  if (typeof name !== 'string' || name === '')
    throw new TypeError(`a store's name must be a string, not ${describe(name)}`);
  for (const key in unknown) throw new TypeError(`the store's option ${key} is unknown: it takes keepBodies`);
  if (typeof keepBodies !== 'boolean')
    throw new TypeError(`keepBodies must be true or false, not ${describe(keepBodies)}`);
  if (!globalThis.indexedDB) throw new Error('extensionStore() needs IndexedDB; in Node use folderStore(dir)');
  return new IndexedStore(name, keepBodies);
}
