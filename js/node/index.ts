export { type SitemapEntry, type SitemapOptions, sitemap } from './sitemap/index.js';
export { FolderError, type FolderErrorReason } from './store/error.js';
export { folderStore } from './store/index.js';
export { type RunPage, readRun } from './store/read.js';
export { nodeTransport } from './transport/index.js';
export type { NodeTransportOptions } from './transport/options.js';
