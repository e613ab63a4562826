// A BullMQ worker process on the queue "pages".
import { Worker } from 'bullmq';
import { Redis } from 'ioredis';
import { bullmqProcessor, redisHosts } from '../../dist/esm/redis/index.js';

const connection = new Redis(process.argv[2], { maxRetriesPerRequest: null, retryStrategy: () => 50 });
connection.on('error', Boolean);
const processor = bullmqProcessor({ shared: redisHosts(connection), onEvent() {}, onPage: (page) => page.text() });
const options = { connection, concurrency: 4, lockDuration: 2000, stalledInterval: 1000, maxStalledCount: 10 };
const worker = new Worker('pages', processor, { ...options, runRetryDelay: 200 }).on('error', Boolean);
await worker.waitUntilReady();
process.send('ready');
