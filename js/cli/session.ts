// One crawl into a folder, from the first request to the summary: the part that `fetch` and `retry` share.
import { join } from 'node:path';
import { crawl } from '../crawl/index.js';
import type { CrawlInput, CrawlOptions, CrawlSummary } from '../crawl/options.js';
import type { Store } from '../crawl/store.js';
import { folderStore } from '../node/store/index.js';
import { FILES } from '../node/store/layout.js';
import { nodeTransport } from '../node/transport/index.js';
import { EXIT, InputError } from './errors.js';
import { commandLine, count, duration, plural, printable } from './format.js';
import { type FailureGroup, failuresIn } from './report/failures.js';
import type { Settings } from './settings.js';
import type { View } from './view/index.js';

const REASONS_SHOWN = 5;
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
  /** How many were done before this run began. */
  doneBefore: number;
  elapsedMs: number;
}

function transportFor({ proxy }: Settings) {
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
    async open() {
      const saved = await folder.open();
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
      headers: settings.headers,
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
      doneBefore: doneBefore ?? 0,
      elapsedMs: Date.now() - startedAt,
    };
  } finally {
    view.close();
  }
}

function reasons(groups: FailureGroup[]): string {
  const shown = groups.slice(0, REASONS_SHOWN).map(({ reason, total }) => `${count(total)} ${reason}`);
  return [...shown, ...(groups.length > REASONS_SHOWN ? ['…'] : [])].join(', ');
}

export interface Closing {
  json?: boolean | undefined;
  badLines?: number;
  /** What to do after an interruption. */
  toGoOn: string;
}

/** Prints the summary, and gives the exit code. */
export function conclude(dir: string, ending: Ending, { json, badLines = 0, toGoOn }: Closing): number {
  const { total, done, failed, pending, wakeAt, interrupted, doneBefore, elapsedMs } = ending;
  if (json) {
    const summary = { type: 'summary', total, done, failed, pending, wakeAt, badLines, interrupted, elapsedMs };
    process.stdout.write(`${JSON.stringify(summary)}\n`);
    if (interrupted) process.stderr.write(`Stopped. ${printable(toGoOn)}\n`);
  } else {
    const groups = failed > 0 ? failuresIn(dir) : [];
    const retryable = groups.reduce((sum, group) => sum + group.retryable, 0);
    const counts = [
      `${count(done)} of ${plural(total, 'URL')} done${doneBefore > 0 ? ` (${count(done - doneBefore)} in this run)` : ''}`,
      `${count(failed)} failed`,
      pending > 0 && `${count(pending)} pending`,
      badLines > 0 && `${plural(badLines, 'bad line')} skipped`,
    ];
    const lines = [
      '',
      `${interrupted ? 'Stopped after' : 'Finished in'} ${duration(elapsedMs)}: ${counts.filter(Boolean).join(', ')}.`,
      done > 0 && `  Pages   ${join(dir, FILES.pages)}, listed in ${FILES.results}`,
      failed > 0 && `  Failed  ${join(dir, FILES.failed)}: ${reasons(groups)}`,
      retryable > 0 && !interrupted && `  Retry   ${commandLine('retry', dir)}  (${count(retryable)} may work later)`,
      `  Report  ${commandLine('report', dir)}`,
      interrupted && toGoOn,
    ];
    process.stdout.write(
      `${lines
        .filter((line) => line !== false)
        .map(printable)
        .join('\n')}\n`,
    );
  }
  if (interrupted) return EXIT.interrupted;
  return failed + badLines > 0 ? EXIT.someFailed : EXIT.done;
}
