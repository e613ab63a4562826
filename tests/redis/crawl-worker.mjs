// A worker process: it says when it is ready, crawls the URLs that it is sent, and sends back the summary.
import { once } from 'node:events';
import { Redis } from 'ioredis';
import { crawl } from '../../dist/esm/index.js';
import { redisHosts } from '../../dist/esm/redis/index.js';

const client = process.argv[2] && new Redis(process.argv[2]);
await client?.ping();
process.send('ready');
const [{ urls, options }] = await once(process, 'message');
const summary = await crawl(urls, { ...options, shared: client && redisHosts(client), onPage() {} });
await client?.quit();
process.send(summary, () => process.disconnect());
