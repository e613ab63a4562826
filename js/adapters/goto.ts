import { onAbort } from '../driver/abort.js';
import type { DriverOptions } from '../driver/session.js';
import { describe } from '../engine/convert.js';
import type { Engine } from '../engine.js';
import type { Attempt, Settled } from './attempt.js';
import { type BrowserPage, inNewTab, navigateFor, onceStill } from './navigate.js';
import { type JobOptions, openCalls, runJob } from './runner.js';

type PageOptions<P extends BrowserPage> = NonNullable<Parameters<P['goto']>[1]>;
type PageResult<P extends BrowserPage> = Awaited<ReturnType<P['goto']>>;

export interface Goto {
  /** Takes the options of `page.goto`, and `signal` and `identity` beside them. */
  <P extends BrowserPage>(
    page: P,
    url: string | URL,
    options?: PageOptions<P> & Pick<JobOptions, 'signal' | 'identity'>,
  ): Promise<PageResult<P>>;
  readonly engine: Engine;
}

/** Pages whose last navigation failed. It may still be under way, and would interrupt the next. */
const failed = new WeakSet<BrowserPage>();
const leaving = new WeakMap<BrowserPage, Promise<unknown>>();

/** Left where it is, a refused page could go on making requests, and a URL with a #fragment would not load again. */
function leave(page: BrowserPage): void {
  failed.delete(page);
  leaving.set(
    page,
    onceStill(() => page.goto('about:blank')).catch(() => {}),
  );
}

/** `page.goto` for Playwright and Puppeteer, which retries, paces and backs off, and looks for blocks in the rendered page. */
export function createGoto(options: DriverOptions = {}): Goto {
  const calls = openCalls(options);

  async function goto(page: BrowserPage, url: string | URL, gotoOptions: JobOptions = {}): Promise<unknown> {
    if (typeof page?.goto !== 'function')
      throw new TypeError(`page must be a Playwright or Puppeteer page, not ${describe(page)}`);
    const { signal, identity, ...own } = gotoOptions;
    if (/^(about|blob|data|file):/i.test(String(url))) return page.goto(String(url), own);

    const discard = (): void => leave(page);
    const work = async (attempt: Attempt): Promise<Settled<unknown>> => {
      const { url, signal, timeouts } = attempt;
      if (failed.has(page)) leave(page);
      await leaving.get(page);
      signal.throwIfAborted();
      const unwatch = onAbort(signal, discard);
      const timeout = timeouts.connectMs + timeouts.silenceMs;
      const settled = await navigateFor(attempt, page, () => page.goto(url, { timeout, ...own }));
      unwatch();
      if ('error' in settled && !signal.aborted) failed.add(page);
      return { ...settled, discard };
    };
    return runJob(calls, url, { work, canary: (attempt) => inNewTab(page, attempt) }, { signal, identity });
  }
  return Object.assign(goto, { engine: calls.session.engine }) as Goto;
}
