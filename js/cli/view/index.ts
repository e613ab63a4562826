// Shows a run while it goes: live on a terminal, as plain lines in a pipe, or as JSON lines.
import { join } from 'node:path';
import type { CrawlSummary } from '../../crawl/options.js';
import type { Failure, LogRecord, Withdrawal } from '../../crawl/store.js';
import { parseUrl } from '../../crawl/task.js';
import type { ForbearEvent } from '../../driver/events.js';
import { FILES } from '../../node/store/layout.js';
import { count, plural, printable } from '../format.js';
import { panel, progressLine } from './panel.js';
import { painter, Screen } from './screen.js';
import { Watch } from './watch.js';
import { describeEvent, failureReason, isWorthTelling, type Sentence, safeToStop } from './words.js';

const ALIKE_SHOWN = 3;
const FRAME_MS = 125;
const PROGRESS_LINE_MS = 5000;
/** In a long wait the line would only repeat itself, thousands of times in a night. */
const STILL_LINE_MS = 300_000;

export interface ViewOptions {
  dir: string;
  json?: boolean | undefined;
  /** Every attempt and event is printed. */
  verbose?: boolean | undefined;
  /** Only problems with the list, and the summary, are printed. */
  quiet?: boolean | undefined;
}

export class View {
  readonly watch = new Watch(Date.now());
  readonly #options: ViewOptions;
  readonly #paint = painter(process.stdout);
  readonly #timer: NodeJS.Timeout | undefined;
  #failed: number | undefined;
  readonly #failuresSeen = new Map<string, number>();
  #screen: Screen | undefined;
  #hasSaidSafe = false;
  #lastProgress = { at: 0, settled: 0 };

  constructor(options: ViewOptions) {
    this.#options = options;
    if (options.quiet) return;
    if (!options.json && process.stdout.isTTY && process.env.TERM !== 'dumb') this.#screen = new Screen(process.stdout);
    this.#timer = setInterval(() => this.#showProgress(), this.#screen ? FRAME_MS : PROGRESS_LINE_MS).unref();
  }

  event(event: ForbearEvent): void {
    const isNews = this.#isNews(event);
    this.watch.event(event, Date.now());
    if (!this.#options.verbose && !isNews) return;
    const sentence = describeEvent(event);
    if (sentence) this.#say(event, sentence);
    if (event.type !== 'long_wait' || this.#hasSaidSafe || this.#screen) return;
    this.#hasSaidSafe = true;
    this.note({ label: '', tone: undefined, text: safeToStop([event]) });
  }

  withdrawal(record: Withdrawal): void {
    const text = `${record.url}  was accepted, and then failed (${record.reason})`;
    if (this.#options.verbose) this.#say(record, { label: 'undone', tone: 'yellow', text });
  }

  resumption(record: Extract<LogRecord, { type: 'body_end' }>, reason: string): void {
    const text = `${record.url}  broke off (${reason}), and the rest is asked for`;
    if (this.#options.verbose) this.#say(record, { label: 'resume', tone: 'yellow', text });
  }

  failure(failure: Failure): void {
    if (this.#screen && !this.#options.verbose) {
      // A dead host fails all its URLs at once, which would scroll everything else away.
      const kind = `${parseUrl(failure.url)?.host ?? 'the list'}: more ${failure.reason}`;
      const times = (this.#failuresSeen.get(kind) ?? 0) + 1;
      this.#failuresSeen.set(kind, times);
      if (times === ALIKE_SHOWN + 1)
        this.note({ label: 'failed', tone: 'red', text: `${kind}, listed in ${FILES.failed}` });
      if (times > ALIKE_SHOWN) return;
    }
    const evidence = failure.evidence ? `, evidence in ${join(this.#options.dir, failure.evidence)}` : '';
    const text = `${failure.url}  ${failureReason(failure)}${evidence}`;
    this.#say({ type: 'failed', ...failure }, { label: 'failed', tone: 'red', text });
  }

  progress(progress: CrawlSummary): void {
    const { total, done, failed, pending } = progress;
    if (this.#failed === undefined && total > 0) {
      const text = `${this.#options.dir}: ${count(done)} done, ${count(failed)} failed, ${count(pending)} pending`;
      this.#say(
        { type: 'resumed', ...progress },
        { label: 'unchanged' in progress ? 'refresh' : 'resume', tone: 'cyan', text },
      );
    } else if (this.#failed !== undefined && failed < this.#failed) {
      const again = this.#failed - failed;
      this.#say(
        { type: 'requeued', count: again },
        { label: 'again', tone: 'cyan', text: `another pass for ${plural(again, 'dead letter')}` },
      );
    }
    this.#failed = failed;
    this.watch.progress(progress);
  }

  note(sentence: Sentence): void {
    this.#say({ type: 'note', text: sentence.text }, sentence);
  }

  /** A line for standard error, which must not land in the middle of the panel. */
  warn(line: string): void {
    if (this.#screen && process.stderr.isTTY) this.#screen.log(line);
    else process.stderr.write(`${line}\n`);
  }

  /** Takes the panel off the screen. */
  close(): void {
    clearInterval(this.#timer);
    this.#screen?.draw([]);
    this.#screen = undefined;
  }

  #isNews(event: ForbearEvent): boolean {
    const { type } = event;
    if (type === 'network_down' || type === 'network_up' || type === 'login_lost' || type === 'crawl_delay')
      return true;
    // The panel shows pauses and alerts while they last, and takes them away when the trouble is over.
    if (this.#screen) return false;
    // A probe that fails is no news.
    if (type === 'proxy_down')
      return !this.watch.proxies.all.some(({ name, isDown }) => name === event.proxy && isDown);
    if (type === 'proxy_up') return true;
    if (type === 'alert') return this.#options.json || isWorthTelling(event);
    return type === 'host_paused' || type === 'long_wait' || type === 'breaker_opened' || type === 'breaker_closed';
  }

  #say(record: object, { label, tone, text }: Sentence): void {
    if (this.#options.quiet) return;
    const line = this.#options.json
      ? JSON.stringify(record)
      : `${this.#paint(tone, label.padEnd(7))} ${printable(text)}`;
    if (this.#screen) this.#screen.log(line);
    else process.stdout.write(`${line}\n`);
  }

  #showProgress(): void {
    const now = Date.now();
    const status = this.watch.status(now);
    if (this.#screen) {
      this.#screen.draw(panel(status, now, this.#screen.columns, this.#paint));
      return;
    }
    const { total, done, failed, pending, perSecond, leftMs, paused } = status;
    const isStill = this.#lastProgress.settled === done + failed && paused.some(({ behind }) => behind);
    if (isStill && now - this.#lastProgress.at < STILL_LINE_MS) return;
    this.#lastProgress = { at: now, settled: done + failed };
    const record = { type: 'progress', total, done, failed, pending, perSecond, leftMs, paused: paused.length };
    this.#say(record, { label: 'so far', tone: undefined, text: progressLine(status) });
  }
}
