import type { DriverOptions } from '../../driver/session.js';
import { openSession, timed } from '../attempt.js';
import { inNewTab, navigateFor } from '../navigate.js';
import { ADAPTED, checkCrawler, METHODS, SENDERS } from './check.js';
import { sendHttp } from './http.js';
import { overriddenOptions } from './overridden.js';
import { Parking } from './parking.js';
import type { Turn } from './turn.js';
import type { CrawleeRequest, Crawler, HttpResponse, Methods } from './types.js';

function methodsOf(crawler: Crawler): Methods {
  const names = [...METHODS, ...SENDERS].filter((name) => name in crawler);
  return Object.fromEntries(names.map((name) => [name, crawler[name].bind(crawler)])) as unknown as Methods;
}

/**
 * Puts a Crawlee crawler's requests under the engine, and returns the same crawler. A request that has to wait is
 * parked: it holds no slot in the pool and uses none of `maxRequestRetries`, which is left for errors in your handlers.
 */
export function adaptCrawlee<C extends { run(): Promise<unknown> }>(target: C, options: DriverOptions = {}): C {
  const crawler = checkCrawler(target);
  const session = openSession(options);
  for (const line of overriddenOptions(crawler, options, session.engine.policy)) console.warn(`forbear: ${line}`);
  // Asked for at run time, so that bundlers for the browser see no import.
  const current = new (process.getBuiltinModule('node:async_hooks').AsyncLocalStorage)<Turn>();
  const newParking = (): Parking => new Parking(session, () => void crawler.autoscaledPool?.notify());
  let parking = newParking();

  const original = methodsOf(crawler);
  const giveBack = (request: CrawleeRequest): unknown => crawler.requestManager?.reclaimRequest(request);
  const pull = async (): Promise<CrawleeRequest | null> =>
    (await original._isTaskReadyFunction()) ? original._fetchNextRequest() : null;

  const { runTaskFunction } = crawler.autoscaledPoolOptions;
  crawler.autoscaledPoolOptions.runTaskFunction = async () => {
    const own = parking;
    const turn = own.take() ?? ((await own.fill(pull)) ? own.take() : undefined);
    if (!turn) return;
    try {
      await current.run(turn, runTaskFunction);
    } finally {
      if (!own.release(turn)) await giveBack(turn.parked.request);
    }
  };

  const methods: Methods = {
    _isTaskReadyFunction: () => parking.fill(pull),
    _defaultIsFinishedFunction: async () => parking.isEmpty && original._defaultIsFinishedFunction(),
    _fetchNextRequest: async () => current.getStore()?.parked.request ?? null,

    async _runRequestHandler(context) {
      const failure = current.getStore()?.failure;
      if (failure) throw failure.error;
      return original._runRequestHandler(context);
    },

    _requestAsBrowser(own, crawleeSession) {
      const turn = current.getStore();
      if (!turn) return original._requestAsBrowser(own, crawleeSession);
      const send = (signal: AbortSignal): Promise<HttpResponse> =>
        original._requestAsBrowser(
          { ...own, signal: own.signal ? AbortSignal.any([own.signal, signal]) : signal },
          crawleeSession,
        );
      turn.parked.canary = (sent) => sendHttp(session, sent, undefined, send);
      return turn.send((sent, signal) => sendHttp(session, sent, signal, send));
    },

    _navigationHandler(context, own) {
      const turn = current.getStore();
      const go = (): Promise<unknown> => original._navigationHandler(context, own);
      if (!turn) return go();
      turn.parked.canary = (sent) => timed(session, sent, undefined, (attempt) => inNewTab(context.page, attempt));
      return turn.send((sent, signal) =>
        timed(session, sent, signal, (attempt) => navigateFor(attempt, context.page, go)),
      );
    },

    async _requestFunctionErrorHandler(thrown, context, source) {
      const turn = current.getStore();
      await turn?.interrupt(thrown);
      if (!turn?.failure) return original._requestFunctionErrorHandler(thrown, context, source);
      if (turn.isRecalled) return;
      const { request } = context;
      const { error } = turn.failure;
      // The error handler may set `noRetry`.
      if (turn.goesAgain && !request.noRetry) await crawler.errorHandler?.(context, error);
      if (turn.goesAgain && !request.noRetry) return request.pushErrorMessage(error);
      turn.goesAgain = false;
      request.noRetry = true;
      return original._requestFunctionErrorHandler(error, context, source);
    },

    async teardown() {
      const parked = parking.close();
      parking = newParking();
      // Unlocked, so that a later run can take them at once.
      for (const request of parked) await giveBack(request);
      return original.teardown();
    },
  };
  for (const name of Object.keys(original)) Reflect.set(crawler, name, Reflect.get(methods, name));
  return Object.defineProperty(target, ADAPTED, { value: true });
}
