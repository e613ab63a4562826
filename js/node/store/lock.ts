// Keeps a run folder to one process, and frees it the moment that process dies.
//
// A starter listens on a local socket, leaves an empty claim file that names it, and then looks for other claims.
// The kernel closes the socket with the process, so neither a reused pid nor a zombie passes for the owner. No name is
// used twice, so removing a dead claim can never remove a live one. Starters that see each other both step back.
import { createHash, randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, readlinkSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, FolderError } from './error.js';

const CLAIM = /^\.lock-(\d+)-([\da-f]+)-([\da-f]+)$/;
/** A claim seen this often in a row is an owner's, not a fellow starter's. */
const SIGHTINGS_OF_AN_OWNER = 4;
const STEP_BACK_MS = 40;
/** Another machine's or container's socket is out of reach, so its owner shows life by touching its claim. */
const HEARTBEAT_MS = 1000;
const SILENT_FOR_DEAD_MS = 6000;

export interface Lock {
  /** The last owner died without letting go. */
  afterCrash: boolean;
  release(): void;
}

export const isClaim = (name: string): boolean => CLAIM.test(name);

const digest = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 12);

/** Names the processes that can reach each other's local sockets. */
function here(): string {
  try {
    return digest(hostname() + readlinkSync('/proc/self/ns/net'));
  } catch {
    return digest(hostname());
  }
}

/** It includes the folder's inode, so that a copy of a folder in use is free. */
function socketFor(dir: string, id: string): string {
  const name = `forbear-${id}-${statSync(dir, { bigint: true }).ino}`;
  if (process.platform === 'win32') return `\\\\.\\pipe\\${name}`;
  return process.platform === 'linux' ? `\0${name}` : `/tmp/${name}.sock`;
}

/**
 * Runtimes pad an abstract name each in their own way, and so cannot connect to each other's. The kernel's table has
 * them all. It is read in pages, between which a row can be missed, so a name is absent only if it is so twice.
 */
function isListed(socket: string): boolean | undefined {
  const look = (): boolean => readFileSync('/proc/net/unix', 'latin1').includes(socket.slice(1));
  try {
    return look() || look();
  } catch {
    return undefined;
  }
}

/** Whether a socket is open, or nothing if that cannot be told. */
async function isOpen(socket: string): Promise<boolean | undefined> {
  if (socket.startsWith('\0')) return isListed(socket);
  return new Promise((resolve) => {
    const probe = connect(socket, () => {
      probe.destroy();
      resolve(true);
    });
    probe.on('error', (error) => {
      // A pipe goes with its owner. A socket's file does not, but macOS clears old files out of /tmp.
      if (codeOf(error) === 'ENOENT') resolve(process.platform === 'win32' ? false : undefined);
      else resolve(codeOf(error) !== 'ECONNREFUSED');
    });
  });
}

async function beats(path: string): Promise<boolean> {
  const touchedAt = (): number | undefined => statSync(path, { throwIfNoEntry: false })?.mtimeMs;
  const first = touchedAt();
  for (let waited = 0; first !== undefined && waited < SILENT_FOR_DEAD_MS; waited += HEARTBEAT_MS / 4) {
    await sleep(HEARTBEAT_MS / 4);
    const latest = touchedAt();
    if (latest !== first) return latest !== undefined;
  }
  return false;
}

async function claim(dir: string): Promise<{ name: string; socket: string; release(): void }> {
  const id = randomBytes(8).toString('hex');
  const name = `.lock-${process.pid}-${here()}-${id}`;
  const path = join(dir, name);
  const server = createServer((socket) => socket.destroy()).unref();
  await new Promise<void>((resolve, reject) => {
    server.on('error', reject).listen({ path: socketFor(dir, id), exclusive: true }, resolve);
  });
  const heartbeat = setInterval(() => {
    try {
      utimesSync(path, new Date(), new Date());
    } catch {
      // The next write to the folder reports whatever is wrong with it.
    }
  }, HEARTBEAT_MS).unref();
  const release = (): void => {
    clearInterval(heartbeat);
    server.close();
    rmSync(path, { force: true });
  };
  try {
    writeFileSync(path, '', { flag: 'wx' });
  } catch (error) {
    release();
    throw error;
  }
  return { name, socket: socketFor(dir, id), release };
}

/** The first live claim that is not ours, and the dead ones. */
async function survey(dir: string, ours: { name: string; socket: string }) {
  const dead: string[] = [];
  for (const name of readdirSync(dir)) {
    const [, pid, place, id] = CLAIM.exec(name) ?? [];
    if (!id || name === ours.name) continue;
    const local = place === here();
    // Where a sandbox hides our own socket, it hides theirs.
    const isAlive = local && (await isOpen(ours.socket)) ? await isOpen(socketFor(dir, id)) : undefined;
    if (isAlive ?? (await beats(join(dir, name)))) return { rival: { name, pid, local }, dead };
    dead.push(name);
  }
  return { rival: undefined, dead };
}

export async function lockFolder(dir: string): Promise<Lock> {
  const sightings = new Map<string, number>();
  for (;;) {
    const { release, ...ours } = await claim(dir);
    const { rival, dead } = await survey(dir, ours).catch((error) => {
      release();
      throw error;
    });
    if (!rival) {
      for (const stale of dead) rmSync(join(dir, stale), { force: true });
      return { afterCrash: dead.length > 0, release };
    }
    release();
    const seen = (sightings.get(rival.name) ?? 0) + 1;
    sightings.set(rival.name, seen);
    if (seen >= SIGHTINGS_OF_AN_OWNER || !rival.local) {
      const owner = `process ${rival.pid}${rival.local ? '' : ' on another machine or in another container'}`;
      throw new FolderError('in_use', `${dir} is in use by ${owner}. Wait for it, stop it, or use another folder`);
    }
    await sleep(STEP_BACK_MS * (0.25 + Math.random()));
  }
}
