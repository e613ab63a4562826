// An input that has files of its own to fetch, as a sitemap has, fetches them through the crawl that reads it. They are
// then paced with its pages, under its headers and robots.txt, and are no part of its counts or its store.
import type { Heard } from '../driver/caller.js';
import type { Exchange } from '../driver/exchange.js';
import { sendAside } from './aside.js';
import type { StoredJob } from './store.js';
import { jobOf, prepare, type Task } from './task.js';
import type { Shared } from './visit.js';

export type Listed = Pick<StoredJob, 'url' | 'offSite'>;

/** Fetches a file, or more than `mostBytes` of it. `url` is the final one. It rejects with why it cannot be had. */
export type Load = (file: Listed, mostBytes: number) => Promise<{ url: string; bytes: Uint8Array }>;

export const LOAD_WITH: unique symbol = Symbol.for('forbear.loadWith');

export interface Loader {
  /** An error that the input throws stops the crawl. One that it gives to `failAtEnd` lets the queued pages be fetched. */
  [LOAD_WITH](load: Load, failAtEnd: (error: unknown) => void): void;
}

function load(shared: Shared, file: Listed, mostBytes: number): ReturnType<Load> {
  const { caller, signal, isSecret, track } = shared;
  return new Promise((resolve, reject) => {
    let last: Exchange | undefined;
    const keep = (tried: Exchange): void => {
      last = tried;
    };
    const hear = (output: Heard): void => {
      if (output.type === 'send') track(() => sendAside(shared, output, task, mostBytes, keep));
      if (output.type !== 'deliver' && output.type !== 'fail') return;
      const { head, body, failure } = last ?? {};
      if (output.type === 'fail') {
        const status = head && head.status >= 400 ? ` (${head.status})` : '';
        reject(new Error(`${output.reason}${status}`, { cause: failure?.error }));
      } else if (head && body) resolve({ url: head.url, bytes: body.ahead.bytes });
      // A canary may keep the task for long.
      last = undefined;
      // Unlike `done`, it leaves no dead letter for a second pass.
      caller.cancel(output.id);
    };
    const { stored, secrets } = prepare(file, isSecret);
    const task: Task = { stored, secrets, hear };
    // Ahead of the pages that wait, so that the size of the crawl is known early.
    const job = { ...jobOf(stored), rank: -1 };
    if (!signal.aborted && caller.push({ job }, task) === undefined) reject(new Error('invalid_url'));
  });
}

export function offerLoad(input: object, shared: Shared, failAtEnd: (error: unknown) => void): void {
  (input as Partial<Loader>)[LOAD_WITH]?.((file, mostBytes) => load(shared, file, mostBytes), failAtEnd);
}
