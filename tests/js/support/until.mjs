import { setTimeout as sleep } from 'node:timers/promises';

/** Polls in real time until `check` gives something truthy, and returns that. A long wait is polled less often. */
export async function until(check, ms = 90_000, everyMs = 10) {
  for (const start = Date.now(); ; await sleep(everyMs + Math.min(200, (Date.now() - start) / 50))) {
    const value = await check();
    if (value) return value;
    if (Date.now() > start + ms) throw new Error(`gave up waiting for ${check}`);
  }
}
