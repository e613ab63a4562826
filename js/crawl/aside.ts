// An attempt for a file that is no page: a robots.txt that the queue asks for, or a sitemap that the input does.
import { unlessAborted } from '../driver/abort.js';
import type { Sent } from '../driver/caller.js';
import type { Exchange } from '../driver/exchange.js';
import { outgoing, type Task } from './task.js';
import type { Shared } from './visit.js';

/** Reads the body to its end or past `mostBytes`, and reports it. The request is built from that of `task`. */
export async function sendAside(
  shared: Shared,
  sent: Sent,
  task: Task,
  mostBytes: number,
  keep?: (tried: Exchange) => void,
): Promise<void> {
  const { client, caller, options, signal, isSecret } = shared;
  try {
    const own = { signal, expect: () => true, mustEnd: true, readAheadBytes: mostBytes };
    const tried = await client.send(await unlessAborted(signal, outgoing(task, options, isSecret)), sent, own);
    tried.discard?.();
    keep?.(tried);
    caller.report(sent, tried.outcome);
  } catch (error) {
    // At once, or the queue would send it again into the same fault, without end.
    if (!signal.aborted) shared.stop(error);
    caller.dropped(sent, true);
    throw error;
  }
}
