// `forbear/extension`: a crawl that lives in a Manifest V3 worker, which the browser stops at will.

export { type ExtensionCrawler, type ExtensionCrawlerOptions, extensionCrawler } from './crawler.js';
export {
  type ExtensionStatus,
  type ExtensionStore,
  type ExtensionStoreOptions,
  extensionStore,
  type StoredPage,
} from './store.js';
