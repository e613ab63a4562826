// The tables in IndexedDB, and writes to them that keep their order.
import type { Failure, ResponseHead, StoredJob, Tries } from '../crawl/store.js';
import type { HostState, Junk } from '../types.js';

const VERSION = 1;

/** The rows of each table. Their key is the job's, or for `hosts` the host's name. */
export interface Rows {
  pending: { job: StoredJob; order: number };
  done: { url: string; head: ResponseHead; at: number; body: Blob | undefined; data?: unknown; junk?: Junk };
  failed: Failure;
  sending: true;
  tries: Tries;
  evidence: { head: ResponseHead; body: Blob };
  /** Under `signInKey(host)`, a host that waits for the user to sign in. */
  hosts: { at: number; state: HostState } | { signIn: SignIn };
}

export interface SignIn {
  host: string;
  identity?: string;
  /** A page that was refused. */
  url: string;
}

const SIGN_IN = ' sign-in ';
export const signInKey = ({ host, identity = '' }: SignIn): string => `${SIGN_IN}${host} ${identity}`;
export const signInKeys = (): IDBKeyRange => IDBKeyRange.bound(SIGN_IN, `${SIGN_IN}\uffff`);

export type Tables = Record<keyof Rows, IDBObjectStore>;

const NAMES: (keyof Rows)[] = ['pending', 'done', 'failed', 'sending', 'tries', 'evidence', 'hosts'];

export function result<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

export const keysOf = (table: IDBObjectStore): Promise<string[]> => result(table.getAllKeys()) as Promise<string[]>;

export const rowsOf = <Name extends keyof Rows>(tables: Tables, name: Name): Promise<Rows[Name][]> =>
  result(tables[name].getAll());

export class Database {
  readonly #name: string;
  #connection: Promise<IDBDatabase> | undefined;

  constructor(name: string) {
    this.#name = name;
  }

  /** `work` may wait for its own requests only: anything else would let the transaction end. */
  async read<T>(work: (tables: Tables) => Promise<T>): Promise<T> {
    return work(tablesOf((await this.#connect()).transaction(NAMES)));
  }

  /** All of `work`, or none. `strict` also waits for the disk. */
  async write(work: (tables: Tables) => void, durability: IDBTransactionDurability = 'relaxed'): Promise<void> {
    const transaction = (await this.#connect()).transaction(NAMES, 'readwrite', { durability });
    try {
      work(tablesOf(transaction));
    } catch (error) {
      transaction.abort();
      throw error;
    }
    await new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error ?? new Error(`a write to ${this.#name} was aborted`));
    });
  }

  #connect(): Promise<IDBDatabase> {
    this.#connection ??= this.#open().catch((error) => {
      this.#connection = undefined;
      throw error?.name === 'VersionError'
        ? new Error(`${this.#name} was written by a later version of forbear`, { cause: error })
        : error;
    });
    return this.#connection;
  }

  async #open(): Promise<IDBDatabase> {
    const request = indexedDB.open(this.#name, VERSION);
    request.onupgradeneeded = () => {
      for (const name of NAMES) request.result.createObjectStore(name);
    };
    const connection = await result(request);
    const drop = (): void => {
      connection.close();
      this.#connection = undefined;
    };
    return Object.assign(connection, { onversionchange: drop, onclose: drop });
  }
}

function tablesOf(transaction: IDBTransaction): Tables {
  return Object.fromEntries(NAMES.map((name) => [name, transaction.objectStore(name)])) as Tables;
}

interface Batch {
  changes: ((tables: Tables) => void)[];
  durability: IDBTransactionDurability;
}

/**
 * Gathers changes into transactions, one at a time. After one has failed none is made, so a page is never stored as
 * done while the links that it added are lost.
 */
export class Writer {
  readonly #database: Database;
  #batch: Batch | undefined;
  #written: Promise<void> = Promise.resolve();
  #failure: { error: unknown } | undefined;

  constructor(database: Database) {
    this.#database = database;
  }

  /** Resolves when every change so far is stored. */
  get written(): Promise<void> {
    return this.#written;
  }

  change(change: (tables: Tables) => void, durability?: 'strict'): Promise<void> {
    if (this.#failure) throw this.#failure.error;
    const batch = this.#batch ?? this.#begin();
    batch.changes.push(change);
    if (durability) batch.durability = durability;
    return this.#written;
  }

  #begin(): Batch {
    const batch: Batch = { changes: [], durability: 'relaxed' };
    this.#batch = batch;
    this.#written = this.#written.then(() => {
      this.#batch = undefined;
      return this.#database.write((tables) => {
        for (const change of batch.changes) change(tables);
      }, batch.durability);
    });
    this.#written.catch((error) => {
      this.#failure ??= { error };
    });
    return batch;
  }
}
