export { nodeTransport } from './transport/index.js';
export type { NodeTransportOptions } from './transport/options.js';
