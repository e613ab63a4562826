// One crawl into a folder, from the first request to the summary: the part that `fetch` and `retry` share.
import { crawl } from '../crawl/index.js';
import type { CrawlInput, CrawlOptions, CrawlSummary } from '../crawl/options.js';
import type { Store } from '../crawl/store.js';
import { folderStore } from '../node/store/index.js';
import { nodeTransport } from '../node/transport/index.js';
import { EXIT, InputError } from './errors.js';
import type { Settings } from './settings.js';
import type { View } from './view/index.js';

/** A second Ctrl-C ends the process at once. But npm passes the first one on, so it may arrive twice. */
const SAME_SIGNAL_MS = 500;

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

export async function runSession(
  input: Iterable<CrawlInput> | AsyncIterable<CrawlInput>,
  session: Session,
): Promise<Ending> {
  const { dir, settings, view, onOpen, options } = session;
  const startedAt = Date.now();
  const folder = folderStore(dir);
  const store: Store = {
    ...folder,
    async open(run) {
      const saved = await folder.open(run);
      try {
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
  const interrupt = (): void => {
    if (Date.now() - interruptedAt > SAME_SIGNAL_MS) process.exit(EXIT.interrupted);
    interruptedAt = Math.min(interruptedAt, Date.now());
    stop.abort();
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
    view.close();
  }
}
