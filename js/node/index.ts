export { FolderError, type FolderErrorReason } from './store/error.js';
export { folderStore } from './store/index.js';
export { nodeTransport } from './transport/index.js';
export type { NodeTransportOptions } from './transport/options.js';
