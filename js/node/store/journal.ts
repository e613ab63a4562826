// Files of JSON lines that a crash cannot spoil. A record counts once its line is whole.
import { closeSync, fdatasyncSync, fstatSync, openSync, readSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { codeOf } from './error.js';
import { moveFile } from './files.js';

const CHUNK_BYTES = 256 * 1024;
const NEWLINE = 0x0a;

function parseRecord(line: string): object | undefined {
  try {
    // A power cut can leave a run of zero bytes before a good line, and an editor a BOM.
    const record: unknown = JSON.parse(
      line.startsWith('{') && !line.includes('\0') ? line : line.slice(line.lastIndexOf('\0') + 1).trim(),
    );
    return typeof record === 'object' && record !== null ? record : undefined;
  } catch {
    return undefined;
  }
}

/** Follows a reading, for a caller who looks for damage. */
export interface Cursor {
  /** The number of the line that was read last. */
  line: number;
  /** Gets a line that is no record. A last one with no line break is most likely torn. */
  onUnreadable(text: string, isWhole: boolean): void;
}

/**
 * The records of a journal, passing over torn lines. A file that is absent has none. Only the lines that
 * `isWanted` are parsed, which is most of the cost.
 */
export function* readJournal<T extends object>(
  path: string,
  isWanted?: (line: string) => boolean,
  cursor?: Cursor,
): Generator<T> {
  let fd: number;
  try {
    fd = openSync(path, 'r');
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return;
    throw error;
  }
  try {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    const decoder = new StringDecoder();
    let [rest, size] = ['', 0];
    do {
      size = readSync(fd, chunk);
      const lines = (size > 0 ? decoder.write(chunk.subarray(0, size)) : '\n').split('\n');
      lines[0] = rest + lines[0];
      rest = lines.pop() as string;
      for (const line of lines) {
        if (cursor) cursor.line += 1;
        if (line === '' || (isWanted && !isWanted(line))) continue;
        const record = parseRecord(line);
        if (record) yield record as T;
        else cursor?.onUnreadable(line, size > 0);
      }
    } while (size > 0);
  } finally {
    closeSync(fd);
  }
}

/** Cuts off a torn last line, or ends one that lacks only its line break, so that any tool can read the file. */
function mendEnd(fd: number, path: string): void {
  const { size } = fstatSync(fd);
  let tail = Buffer.alloc(0);
  while (tail.length < size && !tail.includes(NEWLINE)) {
    const chunk = Buffer.alloc(Math.min(CHUNK_BYTES, size - tail.length));
    readSync(fd, chunk, 0, chunk.length, size - tail.length - chunk.length);
    tail = Buffer.concat([chunk, tail]);
  }
  const last = tail.subarray(tail.lastIndexOf(NEWLINE) + 1);
  if (parseRecord(last.toString())) writeFileSync(fd, '\n');
  // By its path, since Windows truncates no file through a handle for appending.
  else if (last.length > 0) truncateSync(path, size - last.length);
}

export class Journal {
  readonly #fd: number;
  readonly #path: string;
  readonly #censor: (text: string) => string;
  #pending = '';
  #torn = false;

  /** `censor` goes over the text before it is written. */
  constructor(path: string, censor = (text: string): string => text) {
    this.#path = path;
    this.#censor = censor;
    this.#fd = openSync(path, 'a+');
    try {
      mendEnd(this.#fd, path);
    } catch (error) {
      closeSync(this.#fd);
      throw error;
    }
  }

  /** Keeps a record until the next `flush`, or until enough have gathered. */
  add(record: object): void {
    this.#pending += `${JSON.stringify(record)}\n`;
    if (this.#pending.length >= CHUNK_BYTES) this.flush();
  }

  /** Hands the records to the system, where they outlive this process. */
  flush(): void {
    if (this.#pending === '') return;
    const lines = this.#censor(this.#pending);
    this.#pending = '';
    // A full disk takes part of a line, and the next record must not be joined to it.
    if (this.#torn) mendEnd(this.#fd, this.#path);
    this.#torn = true;
    writeFileSync(this.#fd, lines);
    this.#torn = false;
  }

  /** Where the next record will begin. */
  end(): number {
    this.flush();
    if (this.#torn) mendEnd(this.#fd, this.#path);
    this.#torn = false;
    return fstatSync(this.#fd).size;
  }

  append(record: object): void {
    this.add(record);
    this.flush();
  }

  /** Waits for the disk, so that the records outlive a power cut too. */
  sync(): void {
    this.flush();
    fdatasyncSync(this.#fd);
  }

  close(): void {
    try {
      this.sync();
    } finally {
      closeSync(this.#fd);
    }
  }
}

export const DRAFT_ENDING = '.new';

/** Replaces a journal in one step: a crash leaves the old one or the new one. */
export function rewriteJournal(path: string, records: Iterable<object>): void {
  const draft = path + DRAFT_ENDING;
  rmSync(draft, { force: true });
  try {
    const journal = new Journal(draft);
    try {
      for (const record of records) journal.add(record);
    } finally {
      journal.close();
    }
    moveFile(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}
