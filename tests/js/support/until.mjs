import { setTimeout as sleep } from 'node:timers/promises';

/** Polls in real time until `check` gives something truthy, and returns that. */
export async function until(check, ms = 90_000, everyMs = 10) {
  for (const end = Date.now() + ms; ; await sleep(everyMs)) {
    const value = await check();
    if (value) return value;
    if (Date.now() > end) throw new Error(`gave up waiting for ${check}`);
  }
}
