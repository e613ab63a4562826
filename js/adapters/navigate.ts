// One navigation of a Playwright or Puppeteer page, as an outcome. The types name only what both libraries have.
import { unlessAborted } from '../driver/abort.js';
import type { ResponseOutcome } from '../types.js';
import type { Attempt, Settled } from './attempt.js';

interface PageRequest {
  isNavigationRequest(): boolean;
  frame(): unknown;
  failure(): { errorText: string } | null;
}

interface PageResponse {
  request(): PageRequest;
  status(): number;
  headers(): Record<string, string>;
  url(): string;
}

export interface BrowserPage {
  goto(url: string, options?: object): Promise<unknown>;
  content(): Promise<string>;
  mainFrame(): unknown;
}

interface PageEvents {
  on(event: string, listener: (value: never) => void): unknown;
  off(event: string, listener: (value: never) => void): unknown;
}

const STILL = { tries: 20, gapMs: 100 };
const IS_MOVING = /page is navigating|context was destroyed|interrupted by another navigation|ERR_ABORTED/i;
/** What follows a failed try, the browser's error page or our own blank one, can arrive late and cut off the next. */
const IS_OVERTAKEN = /interrupted by another navigation to "(about:blank|chrome-error:)/;
/** A navigation that another has replaced, or a download. */
const IS_DROPPED = /ERR_ABORTED|NS_BINDING_ABORTED|cancel/i;

/** Calls on a page fail while it moves on by itself: after a challenge, by a script, or to the browser's error page. */
export async function onceStill<T>(call: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await call();
    } catch (error) {
      if (tries === STILL.tries || !IS_MOVING.test(String(error))) throw error;
      await new Promise((resolve) => setTimeout(resolve, STILL.gapMs));
    }
  }
}

function headOf(response: PageResponse): ResponseOutcome {
  return { status: response.status(), headers: response.headers(), url: response.url() };
}

/** Calls `go`, and describes the page as it is rendered afterwards. */
async function navigate<T>(page: BrowserPage, go: () => Promise<T>): Promise<Settled<T>> {
  const isDocument = (request: PageRequest): boolean =>
    request.isNavigationRequest() && request.frame() === page.mainFrame();
  let latest: PageResponse | undefined;
  const cut = new AbortController();
  const listeners = Object.entries({
    response(response: PageResponse): void {
      if (isDocument(response.request())) latest = response;
    },
    // After a cut in the document's body, `goto` sits out its timeout, or resolves with half a page.
    requestfailed(request: PageRequest): void {
      const why = request.failure()?.errorText;
      if (why && request === latest?.request() && latest.status() < 300 && !IS_DROPPED.test(why))
        cut.abort(new Error(`${why} at ${latest.url()}`));
    },
  });
  const events = page as unknown as PageEvents;
  for (const [event, listener] of listeners) events.on(event, listener);
  try {
    const result = await unlessAborted(cut.signal, go());
    // A move within the document, to another #fragment, makes no request.
    if (!latest) return { outcome: { status: 200 }, result };
    const body = await unlessAborted(
      cut.signal,
      onceStill(() => page.content()),
    );
    // If a script has moved the page on, `goto` still gives the response that it began with.
    return { outcome: { ...headOf(latest), body }, result: latest as T };
  } catch (error) {
    // Chromium fails the navigation for an error status with no body. The status and its Retry-After still count.
    if (latest && latest.status() >= 400) return { outcome: headOf(latest), error };
    if (IS_OVERTAKEN.test(String(error))) return { outcome: { fault: 'network_error' }, error };
    return { outcome: cut.signal.aborted ? { error, phase: 'body' } : { error }, error };
  } finally {
    for (const [event, listener] of listeners) events.off(event, listener);
  }
}

interface Caching {
  /** Puppeteer's. */
  setCacheEnabled?(enabled: boolean): Promise<unknown>;
  /** Playwright's, whose cache is off while a page has any route. */
  route(matches: () => boolean, handler: () => void): Promise<unknown>;
  unroute(matches: () => boolean): Promise<unknown>;
}

/** `navigate`, past the browser's cache if the attempt asks for that. Puppeteer cannot say if it was on, so it stays off. */
export async function navigateFor<T>(
  { bypassCache }: Attempt,
  page: BrowserPage,
  go: () => Promise<T>,
): Promise<Settled<T>> {
  const caching = page as unknown as Caching;
  if (bypassCache) await caching.setCacheEnabled?.(false);
  if (!bypassCache || caching.setCacheEnabled) return navigate(page, go);
  const nothing = (): boolean => false;
  await caching.route(nothing, () => {});
  try {
    return await navigate(page, go);
  } finally {
    await caching.unroute(nothing).catch(() => {});
  }
}

interface Tabs {
  newPage(): Promise<BrowserPage & { close(): Promise<unknown> }>;
}

/** Opens a URL beside a page, with its cookies, and leaves that page as it is. */
export async function inNewTab(page: BrowserPage, attempt: Attempt): Promise<Settled<unknown>> {
  const { url, timeouts } = attempt;
  const owner = page as unknown as { context?(): Tabs; browserContext(): Tabs };
  const tab = await (owner.context?.() ?? owner.browserContext()).newPage();
  try {
    return await navigateFor(attempt, tab, () => tab.goto(url, { timeout: timeouts.connectMs + timeouts.silenceMs }));
  } finally {
    await tab.close();
  }
}
