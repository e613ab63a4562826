// A worker process. Its arguments are the URLs of Redis and of a page to warm up on, where it has those.
// It says when it is ready, crawls the URLs that it is sent, and sends back the summary.
import { once } from 'node:events';
import { Redis } from 'ioredis';
import { crawl } from '../../dist/esm/index.js';
import { redisHosts } from '../../dist/esm/redis/index.js';

const client = process.argv[2] ? new Redis(process.argv[2]) : undefined;
await client?.ping();
// The first request of a process loads the engine and the HTTP client, which is no part of what is measured.
if (process.argv[3]) await crawl([process.argv[3]], { onPage() {} });
process.send('ready');
const [{ urls, options }] = await once(process, 'message');
const summary = await crawl(urls, { ...options, shared: client && redisHosts(client), onPage() {} });
await client?.quit();
process.send(summary, () => process.disconnect());
