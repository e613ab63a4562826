import { constants, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withRoom } from '../descriptors.js';
import { moveFile } from './files.js';
import { FILES } from './layout.js';
import type { PartFile } from './part-file.js';

/** It does not create: a file that has gone must not come back without its start. Node takes a number here too. */
const APPEND = (constants.O_WRONLY | constants.O_APPEND) as unknown as string;

/** A page on its way to disk. It appears in pages/ only when it is whole, and holds no file open between writes. */
export class PageFile {
  bytes = 0;
  readonly #partial: string;
  readonly #dir: string;

  constructor(dir: string, name: string) {
    this.#partial = join(dir, FILES.partial, name);
    this.#dir = dir;
    withRoom(() => writeFileSync(this.#partial, ''));
  }

  static prepare(dir: string): void {
    for (const name of [FILES.pages, FILES.evidence, FILES.partial]) mkdirSync(join(dir, name), { recursive: true });
  }

  write(chunk: Uint8Array): void {
    withRoom(() => writeFileSync(this.#partial, chunk, { flag: APPEND }));
    this.bytes += chunk.length;
  }

  keep(name: string): void {
    moveFile(this.#partial, join(this.#dir, FILES.pages, name));
  }

  discard(): void {
    rmSync(this.#partial, { force: true });
  }
}

/** The same for a page whose bytes go to its part as they come. If it is discarded, they are still there to resume. */
export class SpooledPage {
  bytes = 0;
  readonly #part: PartFile;
  readonly #dir: string;

  constructor(dir: string, part: PartFile) {
    this.#part = part;
    this.#dir = dir;
  }

  write(chunk: Uint8Array): void {
    this.bytes += chunk.length;
  }

  keep(name: string): void {
    this.#part.moveTo(join(this.#dir, FILES.pages, name), this.bytes);
  }

  discard(): void {}
}
