export { bullmqProcessor, type FetchJobData, type ProcessorOptions, type QueueJob } from './bullmq.js';
export type { RedisClient } from './client.js';
export { type RedisHostsOptions, redisHosts } from './hosts.js';
