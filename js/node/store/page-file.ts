import { closeSync, mkdirSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withRoom } from '../descriptors.js';
import { moveFile } from './files.js';
import { FILES } from './layout.js';
import type { PartFile } from './part-file.js';

/** A page on its way to disk. It appears in pages/ only when it is whole. */
export class PageFile {
  bytes = 0;
  readonly #partial: string;
  readonly #dir: string;
  #fd: number | undefined;

  constructor(dir: string, name: string) {
    this.#partial = join(dir, FILES.partial, name);
    this.#dir = dir;
    this.#fd = withRoom(() => openSync(this.#partial, 'w'));
  }

  static prepare(dir: string): void {
    for (const name of [FILES.pages, FILES.evidence, FILES.partial]) mkdirSync(join(dir, name), { recursive: true });
  }

  write(chunk: Uint8Array): void {
    writeFileSync(this.#fd as number, chunk);
    this.bytes += chunk.length;
  }

  keep(name: string): void {
    this.#close();
    moveFile(this.#partial, join(this.#dir, FILES.pages, name));
  }

  discard(): void {
    this.#close();
    rmSync(this.#partial, { force: true });
  }

  #close(): void {
    const fd = this.#fd;
    this.#fd = undefined;
    if (fd !== undefined) closeSync(fd);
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
