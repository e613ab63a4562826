export type { Clock } from './clock.js';
export { crawl } from './crawl/index.js';
export type { JunkCounts } from './crawl/junk.js';
export type { Changes, CrawlInput, CrawlOptions, CrawlRequest, CrawlSummary, PageContext } from './crawl/options.js';
export type { Failure, Store } from './crawl/store.js';
export type { FetchOptions } from './driver/client.js';
export type { CookieJar } from './driver/cookies.js';
export { type AttemptEvent, type AttemptRecord, attemptsOf, type ForbearEvent } from './driver/events.js';
export type { Expect } from './driver/exchange.js';
export type { Login, LoginContext } from './driver/logins.js';
export type { SharedHosts } from './driver/shared.js';
export type { AttemptContext, Transport, TransportInit } from './driver/transport.js';
export { detectBlock, detectJunk, type Page } from './engine/detect.js';
export { parseRobots, type Robots } from './engine/robots.js';
export { Engine, type EngineOptions, type ResolvedPolicy } from './engine.js';
export {
  BlockedError,
  GuardError,
  HostUnavailableError,
  InvalidContentError,
  JunkError,
  TimeoutError,
} from './errors.js';
export { type CallOptions, createFetch, type ForbearFetch } from './fetch.js';
export type * from './policy.js';
export type * from './types.js';
