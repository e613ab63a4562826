// One worker. Start as many as you like, on as many machines: together they treat each host as one would.
import { Worker } from 'bullmq';
import { bullmqProcessor, redisHosts } from 'forbear/redis';
import { Redis } from 'ioredis';

const connection = new Redis(process.env.REDIS_URL ?? 'redis://127.0.0.1:6379', { maxRetriesPerRequest: null });
const say = (text) => console.log(`worker ${process.pid}: ${text}`);

const processor = bullmqProcessor({
  shared: redisHosts(connection),
  async onPage(response) {
    return { bytes: (await response.arrayBuffer()).byteLength };
  },
  onEvent({ type, host, reason, waitMs }) {
    if (type === 'host_paused' || type === 'breaker_opened') say(`${host} waits ${waitMs} ms (${reason ?? type})`);
    else if (type === 'breaker_closed' || type.startsWith('sharing_')) say(`${host}: ${type}`);
  },
});

const worker = new Worker('forbear-example', processor, { connection, concurrency: 16 });
worker.on('error', (error) => say(error.message));

process.once('SIGTERM', async () => {
  await worker.close();
  await connection.quit();
});
