// The parts of Crawlee 3 that the adapter uses. Most are `protected` there: they are what its own crawlers override.
import type { BrowserPage } from '../navigate.js';

export interface CrawleeRequest {
  url: string;
  method: string;
  uniqueKey: string;
  noRetry: boolean;
  skipNavigation: boolean;
  pushErrorMessage(error: unknown): void;
}

export interface Context {
  request: CrawleeRequest;
  page: BrowserPage;
}

/** A Node stream of the body, with the response's head as properties. */
export interface HttpResponse extends AsyncIterable<Uint8Array> {
  statusCode: number;
  statusMessage?: string;
  headers: Record<string, string | string[] | undefined>;
  url: string;
  destroy(): void;
}

export interface HttpOptions {
  signal?: AbortSignal;
}

export interface Crawler extends Methods {
  running: boolean;
  sameDomainDelayMillis: number;
  autoscaledPool?: { notify(): Promise<void> };
  maxRequestRetries?: number;
  maxSessionRotations?: number;
  retryOnBlocked?: boolean;
  navigationTimeoutMillis?: number;
  sessionPoolOptions?: { blockedStatusCodes?: number[] };
  ignoreHttpErrorStatusCodes?: Set<number>;
  additionalHttpErrorStatusCodes?: Set<number>;
  autoscaledPoolOptions: { runTaskFunction(): Promise<void>; minConcurrency?: number };
  requestManager?: { reclaimRequest(request: CrawleeRequest): Promise<unknown> };
  errorHandler?(context: Context, error: unknown): unknown;
}

/** The methods that the adapter replaces, on the one crawler that it is given. */
export interface Methods {
  teardown(): Promise<void>;
  _isTaskReadyFunction(): Promise<boolean>;
  _defaultIsFinishedFunction(): Promise<boolean>;
  _fetchNextRequest(): Promise<CrawleeRequest | null>;
  _runRequestHandler(context: Context): Promise<void>;
  _requestFunctionErrorHandler(error: unknown, context: Context, source: unknown): Promise<void>;
  /** In HTTP crawlers. */
  _requestAsBrowser(options: HttpOptions, session: unknown): Promise<HttpResponse>;
  /** In browser crawlers. */
  _navigationHandler(context: Context, options: unknown): Promise<unknown>;
}
