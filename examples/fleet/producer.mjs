// Queues the URLs in its arguments, waits for the workers, and says what became of them.
import { Queue, QueueEvents } from 'bullmq';
import { Redis } from 'ioredis';

const connection = new Redis(process.env.REDIS_URL ?? 'redis://127.0.0.1:6379', { maxRetriesPerRequest: null });
const queue = new Queue('forbear-example', { connection });
const events = new QueueEvents('forbear-example', { connection });
await events.waitUntilReady();

const jobs = await queue.addBulk(process.argv.slice(2).map((url) => ({ name: 'page', data: { url } })));
events.setMaxListeners(0);
queue.setMaxListeners(0);
const results = await Promise.allSettled(jobs.map((job) => job.waitUntilFinished(events)));

let done = 0;
for (const [index, { status, reason }] of results.entries()) {
  if (status === 'fulfilled') done += 1;
  else console.log(`failed: ${jobs[index].data.url}: ${reason.message}`);
}
console.log(`${done} of ${jobs.length} pages arrived`);

await Promise.all([events.close(), queue.close()]);
await connection.quit();
