// The start of a large body, kept so that a later run can ask for the rest. It becomes the page when it is whole.
import {
  appendFileSync,
  closeSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { uptime } from 'node:os';
import { join } from 'node:path';
import type { FirstHead, Spool } from '../../driver/download.js';
import { withRoom } from '../descriptors.js';
import { moveFile } from './files.js';
import { FILES } from './layout.js';

const VERSION = 1;
const [BODY, HEAD] = ['.part', '.head.json'];
/** How much is read back at once. */
const READ_BYTES = 1 << 20;

export class PartFile implements Spool {
  readonly #path: string;
  readonly #name: string;
  /** The names of the folder's parts, which saves a look at the disk for each URL. */
  readonly #names: Set<string>;
  #bytes = 0;

  constructor(dir: string, name: string, names: Set<string>) {
    [this.#path, this.#name, this.#names] = [join(dir, FILES.partial, name), name, names];
  }

  /**
   * Clears away all but the parts, and gives their names. After a power cut a file may be longer than what reached the
   * disk, so then they go too.
   */
  static sweep(dir: string, afterCrash: boolean): Set<string> {
    const folder = join(dir, FILES.partial);
    const files = new Set(statSync(folder, { throwIfNoEntry: false }) ? readdirSync(folder) : []);
    const isSound = (name: string): boolean =>
      files.has(name + HEAD) &&
      !(afterCrash && statSync(join(folder, name + BODY)).mtimeMs < Date.now() - uptime() * 1000);
    const names = [...files]
      .flatMap((file) => (file.endsWith(BODY) ? file.slice(0, -BODY.length) : []))
      .filter(isSound);
    for (const name of names) for (const ending of [BODY, HEAD]) files.delete(name + ending);
    for (const file of names.length > 0 ? files : ['']) rmSync(join(folder, file), { recursive: true, force: true });
    return new Set(names);
  }

  find(): ReturnType<Spool['find']> {
    if (!this.#names.has(this.#name)) return undefined;
    try {
      const { version, status, headers } = JSON.parse(withRoom(() => readFileSync(this.#path + HEAD, 'utf8')));
      this.#bytes = statSync(this.#path + BODY).size;
      if (version === VERSION && Number.isInteger(status))
        return { head: { status, headers: new Headers(headers) }, bytes: this.#bytes };
    } catch {
      // It costs only the download.
    }
    this.drop();
    return undefined;
  }

  /** The body is emptied first, so that a stop in between never leaves old bytes under a new head. */
  begin({ status, headers }: FirstHead): void {
    withRoom(() => writeFileSync(this.#path + BODY, ''));
    withRoom(() =>
      writeFileSync(this.#path + HEAD, JSON.stringify({ version: VERSION, status, headers: [...headers] })),
    );
    this.#names.add(this.#name);
    this.#bytes = 0;
  }

  write(offset: number, chunk: Uint8Array): void {
    if (offset > this.#bytes) throw new RangeError(`${this.#path + BODY} would have a gap at byte ${this.#bytes}`);
    const fresh = chunk.subarray(this.#bytes - offset);
    if (fresh.length > 0) withRoom(() => appendFileSync(this.#path + BODY, fresh));
    this.#bytes += fresh.length;
  }

  read(offset: number, end: number): Uint8Array {
    const bytes = new Uint8Array(Math.min(READ_BYTES, end - offset));
    const size = withRoom(() => {
      const fd = openSync(this.#path + BODY, 'r');
      try {
        return readSync(fd, bytes, 0, bytes.length, offset);
      } finally {
        closeSync(fd);
      }
    });
    if (size < bytes.length) throw new RangeError(`${this.#path + BODY} was cut short while in use`);
    return bytes;
  }

  /** Makes its first `bytes` the file at `path`. */
  moveTo(path: string, bytes: number): void {
    if (statSync(this.#path + BODY).size < bytes)
      throw new RangeError(`${this.#path + BODY} was cut short while in use`);
    withRoom(() => truncateSync(this.#path + BODY, bytes));
    moveFile(this.#path + BODY, path);
  }

  drop(): void {
    if (!this.#names.delete(this.#name)) return;
    for (const ending of [HEAD, BODY]) rmSync(this.#path + ending, { force: true });
  }
}
