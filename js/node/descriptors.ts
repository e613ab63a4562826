// A process may hold only so many open files, and each connection is one. If connections took them all, the page that
// came could not be saved. So they keep to a share, over all transports, and idle ones make room for busy ones.
import { closeSync, openSync, readdirSync, readFileSync } from 'node:fs';

/** More idle connections than this are seldom used again before their time is up. */
const MAX_IDLE = 256;
/** Each request may need one more file beside its connection: the page that it is saved to, or a lookup's socket. */
const SHARE = 0.5;

interface Closable {
  close(): void;
}

/** Longest idle first. */
const idle = new Set<Closable>();
/** Connections that are open, or being dialled. */
let taken = 0;
let allowed: number | undefined;

/** Only Linux tells. Elsewhere the limit is found by meeting it. */
function freeFiles(): number {
  try {
    const limit = /^Max open files\s+(\d+)/m.exec(readFileSync('/proc/self/limits', 'latin1'))?.[1];
    return Number(limit ?? Number.POSITIVE_INFINITY) - readdirSync('/proc/self/fd').length;
  } catch {
    return Number.POSITIVE_INFINITY;
  }
}

function closeOldest(): boolean {
  const [oldest] = idle;
  if (!oldest) return false;
  idle.delete(oldest);
  oldest.close();
  return true;
}

/** Takes room for one connection, and gives the function that gives it back. Nothing if there is no room. */
export function reserve(): (() => void) | undefined {
  // Looked up again before a refusal: the program may have closed files of its own since.
  if (allowed === undefined || (taken >= allowed && idle.size === 0))
    allowed = Math.max(1, Math.floor((taken + freeFiles()) * SHARE));
  while (taken >= allowed) if (!closeOldest()) return undefined;
  taken += 1;
  let isHeld = true;
  return () => {
    if (isHeld) taken -= 1;
    isHeld = false;
  };
}

export function rest(connection: Closable): void {
  idle.add(connection);
  if (idle.size > MAX_IDLE) closeOldest();
}

export function wake(connection: Closable): void {
  idle.delete(connection);
}

/** If the error, or a cause of it, says that files have run out, closes the idle connections. Whether there were any. */
export function makeRoomAfter(error: unknown): boolean {
  if (!isShortage(error) || idle.size === 0) return false;
  allowed = Math.max(1, Math.floor(taken * SHARE));
  while (closeOldest());
  return true;
}

/** Files that are open only to be closed when there is no other room. The runtime's fetch keeps to no share. */
const spares = new Set<{ path: string; fd?: number }>();

/** Holds `path` open for `withRoom`, and gives the function that ends that. */
export function keepSpare(path: string): () => void {
  const spare: { path: string; fd?: number } = { path, fd: openSync(path, 'r') };
  spares.add(spare);
  return () => {
    if (spares.delete(spare) && spare.fd !== undefined) closeSync(spare.fd);
  };
}

function retakeSpares(): void {
  try {
    for (const spare of spares) spare.fd ??= openSync(spare.path, 'r');
  } catch {
    // The work has kept its file open. Later work will find the room again.
  }
}

/** Does work that opens one file, and does it again if it can make room that was wanting. */
export function withRoom<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (makeRoomAfter(error)) return work();
    const spare = [...spares].find(({ fd }) => fd !== undefined);
    if (spare?.fd === undefined || !isShortage(error)) throw error;
    closeSync(spare.fd);
    spare.fd = undefined;
    return work();
  } finally {
    retakeSpares();
  }
}

export function isShortage(error: unknown): boolean {
  const { code, cause } = (error ?? {}) as { code?: unknown; cause?: { code?: unknown } };
  return [code, cause?.code].some((each) => each === 'EMFILE' || each === 'ENFILE');
}
