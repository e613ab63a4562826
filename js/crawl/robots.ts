// The crawl's part in robots.txt: it makes the attempts that the queue asks for. src/queue/robots.rs has the rules.
import { unlessAborted } from '../driver/abort.js';
import type { Sent } from '../driver/caller.js';
import { wasm } from '../engine/wasm.js';
import { outgoing, type Task } from './task.js';
import type { Shared } from './visit.js';

/** `asker` is the job whose request the attempt is built from. */
export async function sendRobots({ client, caller, options, signal }: Shared, sent: Sent, asker: Task): Promise<void> {
  try {
    const own = { signal, expect: () => true, mustEnd: true, readAheadBytes: wasm().robotsBytes() };
    const tried = await client.send(await unlessAborted(signal, outgoing(asker, options)), sent, own);
    tried.discard?.();
    caller.report(sent, tried.outcome);
  } catch (error) {
    caller.dropped(sent, true);
    throw error;
  }
}
