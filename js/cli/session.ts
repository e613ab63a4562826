// One crawl into a folder, from the first request to the summary: the part that `fetch` and `retry` share.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { crawl } from '../crawl/index.js';
import type { CrawlInput, CrawlOptions, CrawlSummary } from '../crawl/options.js';
import type { Store } from '../crawl/store.js';
import { folderStore } from '../node/store/index.js';
import { checkFormat, FILES } from '../node/store/layout.js';
import { nodeTransport } from '../node/transport/index.js';
import { EXIT, InputError } from './errors.js';
import { printable } from './format.js';
import type { Settings } from './settings.js';
import type { View } from './view/index.js';

/** A second Ctrl-C ends the process at once. But npm passes the first one on, so it may arrive twice. */
const SAME_SIGNAL_MS = 500;

/** A stop that has taken this long is waiting for a request that cannot be repeated. */
const SLOW_STOP_MS = 700;

export interface Session {
  dir: string;
  settings: Settings;
  view: View;
  /** Called once the folder is ours. */
  onOpen?(): void;
  options?: CrawlOptions;
}

export interface Ending extends CrawlSummary {
  interrupted: boolean;
  /** `--max-time` stopped it. */
  isOutOfTime: boolean;
  /** How many were done before this run began. */
  doneBefore: number;
  elapsedMs: number;
}

export function transportFor({ proxy }: Settings) {
  try {
    return nodeTransport({ proxy });
  } catch (cause) {
    throw new InputError(`--proxy: ${(cause as Error).message}`, { cause });
  }
}

/** Pages that the command line fetched would count as done, and the program's `onPage` would never get them. */
export function refuseProgramsFolder(dir: string): void {
  if (!existsSync(join(dir, FILES.format)) || !checkFormat(dir).onPage) return;
  throw new InputError(
    `${dir} was made by a program with its own onPage, which would never get the pages fetched here. Run that program again, with retryFailed: true among the options of crawl().\nTo fetch them without it, take "onPage" out of ${join(dir, FILES.format)}`,
  );
}

export async function runSession(
  input: Iterable<CrawlInput> | AsyncIterable<CrawlInput>,
  session: Session,
): Promise<Ending> {
  const { dir, settings, view, onOpen, options } = session;
  refuseProgramsFolder(dir);
  const startedAt = Date.now();
  const folder = folderStore(dir);
  const store: Store = {
    ...folder,
    async open(run) {
      const { warnings = [], ...saved } = await folder.open(run);
      try {
        for (const warning of warnings) view.warn(printable(`warning: ${warning}`));
        onOpen?.();
      } catch (error) {
        await folder.close();
        throw error;
      }
      return saved;
    },
    log(record) {
      folder.log?.(record);
      if (record.type === 'withdrawn') view.withdrawal(record);
      if (record.type === 'body_end' && record.resumedAfter) view.resumption(record, record.resumedAfter);
    },
  };
  const stop = new AbortController();
  let interruptedAt = Number.POSITIVE_INFINITY;
  let slowStop: NodeJS.Timeout | undefined;
  const interrupt = (): void => {
    if (Date.now() - interruptedAt > SAME_SIGNAL_MS) process.exit(EXIT.interrupted);
    interruptedAt = Math.min(interruptedAt, Date.now());
    stop.abort();
    slowStop ??= setTimeout(
      () =>
        view.warn('Stopping: requests that cannot be repeated get a few seconds to finish. Ctrl-C again quits now.'),
      SLOW_STOP_MS,
    ).unref();
  };
  // Left in place afterwards, so that a late copy of the signal cannot cut off the summary.
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
  let doneBefore: number | undefined;
  try {
    const summary = await crawl(input, {
      ...settings.policy,
      ...options,
      concurrency: settings.concurrency,
      maxTimeMs: settings.maxTimeMs,
      robots: settings.robots,
      headers: settings.headers,
      cookies: settings.cookies,
      transport: transportFor(settings),
      store,
      signal: stop.signal,
      onEvent(event) {
        view.event(event);
        options?.onEvent?.(event);
      },
      onFailure: (failure) => view.failure(failure),
      onProgress(progress) {
        doneBefore ??= progress.done;
        view.progress(progress);
      },
    });
    return {
      ...summary,
      interrupted: stop.signal.aborted,
      isOutOfTime: !stop.signal.aborted && summary.wakeAt !== undefined,
      doneBefore: doneBefore ?? 0,
      elapsedMs: Date.now() - startedAt,
    };
  } finally {
    clearTimeout(slowStop);
    view.close();
  }
}
