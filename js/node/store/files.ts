// Changes to files that take care on Windows, or on a full disk.
import { closeSync, openSync, readSync, renameSync, writeSync } from 'node:fs';
import { withRoom } from '../descriptors.js';
import { codeOf } from './error.js';

/** Windows renames no file, and replaces none, while a virus scanner or a report has it open. These add up to 4 s. */
const RENAME_WAITS_MS = [10, 30, 100, 300, 1000, 2500];
const IS_OPEN_ELSEWHERE = ['EPERM', 'EACCES', 'EBUSY'];

export function moveFile(from: string, to: string): void {
  for (const ms of process.platform === 'win32' ? RENAME_WAITS_MS : []) {
    try {
      renameSync(from, to);
      return;
    } catch (error) {
      if (!IS_OPEN_ELSEWHERE.includes(codeOf(error) ?? '')) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
    }
  }
  renameSync(from, to);
}

/** Writes `text` over `old`, of the same length, if that is at `offset`. It needs no room, except on a disk that copies on write. */
export function overwrite(path: string, offset: number, old: string, text: string): void {
  const fd = withRoom(() => openSync(path, 'r+'));
  try {
    const found = Buffer.alloc(Buffer.byteLength(old));
    readSync(fd, found, 0, found.length, offset);
    if (found.toString() === old) writeSync(fd, text, offset);
  } finally {
    closeSync(fd);
  }
}
