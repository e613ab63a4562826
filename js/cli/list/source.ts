// A list in a file or on standard input.
import { createReadStream, statSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { cannotRead, InputError } from '../errors.js';
import { hidePasswords, printable, shorten } from '../format.js';
import { type ListJob, type Remark, readList } from './index.js';

const QUOTED_CHARACTERS = 100;

export class ListSource {
  badLines = 0;
  /** Where remarks on lines go. */
  warn = (line: string): void => void process.stderr.write(`${line}\n`);
  readonly #path: string;
  readonly #name: string;
  readonly #column: string | undefined;
  readonly #streams: Readable[] = [];
  #taken = 0;
  #length: number | undefined;

  constructor(path: string, column: string | undefined) {
    if (/^https?:\/\//i.test(path))
      throw new InputError(`fetch takes a file of URLs. For one URL: echo URL | forbear fetch -`);
    this.#path = path;
    this.#name = path === '-' ? 'stdin' : path;
    this.#column = column;
  }

  /**
   * About how many URLs the list will add to the `known` ones, if its length is known. After a resume, most of those
   * that are still to be read are known already.
   */
  unread(known: number): number | undefined {
    return this.#length === undefined ? undefined : Math.max(0, this.#length - Math.max(this.#taken, known));
  }

  /** Reads as far as the first URL, so that a list that is no good is refused before anything is made. */
  async open(): Promise<AsyncGenerator<ListJob>> {
    if (this.#path === '-' && process.stdin.isTTY) this.warn('Type or paste URLs, one a line. Ctrl-D ends the list.');
    const jobs = this.#read((remark) => this.#remark(remark));
    const first = await jobs.next();
    if (first.done) throw new InputError(`${this.#name} has no URLs`);
    return this.#counted(first.value, jobs);
  }

  /** Reads a file a second time, in the background, so that the view can say how much is left. */
  async measure(): Promise<void> {
    try {
      if (this.#path === '-' || !statSync(this.#path).isFile()) return;
      let length = 0;
      for await (const _ of this.#read(() => undefined)) length += 1;
      this.#length ??= length;
    } catch {
      // The reading that matters reports its own errors.
    }
  }

  close(): void {
    for (const stream of this.#streams) stream.destroy();
  }

  async *#counted(first: ListJob, rest: AsyncGenerator<ListJob>): AsyncGenerator<ListJob> {
    this.#taken = 1;
    yield first;
    for await (const job of rest) {
      this.#taken += 1;
      yield job;
    }
    this.#length = this.#taken;
  }

  #read(onRemark: (remark: Remark) => void): AsyncGenerator<ListJob> {
    return readList(this.#chunks(), { name: this.#name, column: this.#column, keepsData: true, onRemark });
  }

  async *#chunks(): AsyncGenerator<Buffer> {
    const stream = this.#path === '-' ? process.stdin : createReadStream(this.#path);
    this.#streams.push(stream);
    try {
      yield* stream;
    } catch (error) {
      throw cannotRead(this.#name, error);
    }
  }

  #remark({ line, message, text, bad }: Remark): void {
    if (bad) this.badLines += 1;
    // A record that could not be read may hold headers, so none of it is shown.
    const quoted = /"headers"/i.test(text) ? '' : shorten(hidePasswords(text.trim().slice(0, 2000)), QUOTED_CHARACTERS);
    this.warn(printable(`${this.#name}, line ${line}: ${bad ? 'skipped: ' : ''}${message}${quoted && `: ${quoted}`}`));
  }
}
