// A list in a file or on standard input, or a sitemap there or at a URL.
import { createReadStream, statSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { LOAD_WITH, type Load, type Loader } from '../../crawl/load.js';
import { isXmlSitemap } from '../../node/sitemap/file.js';
import { cannotRead, InputError } from '../errors.js';
import { hidePasswords, printable, shorten } from '../format.js';
import { type ListJob, type Remark, readList } from './index.js';
import { readSitemap } from './sitemap.js';

const QUOTED_CHARACTERS = 100;

/** The first item, and then all of them. */
async function peek<T>(items: AsyncGenerator<T>): Promise<[T | undefined, AsyncGenerator<T>]> {
  const first = await items.next();
  async function* all(): AsyncGenerator<T> {
    if (!first.done) yield first.value;
    yield* items;
  }
  return [first.value, all()];
}

export class ListSource {
  badLines = 0;
  /** Where remarks on lines go. */
  warn = (line: string): void => void process.stderr.write(`${line}\n`);
  /** Fetches sitemaps. A crawl that reads the list sets it. */
  load: Load | undefined;
  readonly #path: string;
  readonly #name: string;
  readonly #column: string | undefined;
  readonly #streams: Readable[] = [];
  #isSitemap = false;
  #failure: InputError | undefined;
  #taken = 0;
  #length: number | undefined;

  constructor(path: string, column: string | undefined) {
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

  /**
   * Reads as far as the first URL, so that a list that is no good is refused before anything is made. A sitemap is
   * left to be read by the crawl, whose pace and robots.txt hold for its files too.
   */
  async open(): Promise<AsyncGenerator<ListJob>> {
    if (this.#path === '-' && process.stdin.isTTY) this.warn('Type or paste URLs, one a line. Ctrl-D ends the list.');
    if (/^https?:\/\//i.test(this.#path)) return this.#sitemap(undefined);
    const [start, chunks] = await peek(this.#chunks());
    if (start && isXmlSitemap(start)) return this.#sitemap(chunks);
    const [first, jobs] = await peek(this.#read(chunks, (remark) => this.#remark(remark)));
    if (!first) throw new InputError(`${this.#name} has no URLs`);
    return this.#counted(jobs);
  }

  /** Reads a file a second time, in the background, so that the view can say how much is left. */
  async measure(): Promise<void> {
    try {
      if (this.#isSitemap || this.#path === '-' || !statSync(this.#path).isFile()) return;
      let length = 0;
      for await (const _ of this.#read(this.#chunks(), () => undefined)) length += 1;
      this.#length ??= length;
    } catch {
      // The reading that matters reports its own errors.
    }
  }

  /** Call it at the end. A sitemap that could not be read is an error if there was nothing else to do, or else a bad line. */
  settle(total = this.#taken): void {
    if (!this.#failure) return;
    if (total === 0) throw this.#failure;
    this.badLines += 1;
    this.warn(printable(hidePasswords(this.#failure.message)));
  }

  close(): void {
    for (const stream of this.#streams) stream.destroy();
  }

  #sitemap(chunks: AsyncIterable<Buffer> | undefined): AsyncGenerator<ListJob> & Loader {
    this.#isSitemap = true;
    const load: Load = (file, mostBytes) => (this.load as Load)(file, mostBytes);
    const onSkipped = (message: string): void => {
      this.badLines += 1;
      this.warn(printable(`${hidePasswords(this.#name)}: skipped: ${message}`));
    };
    const onFailed = (error: InputError): void => {
      this.#failure = error;
    };
    const take = (given: Load): void => {
      this.load = given;
    };
    return Object.assign(this.#counted(readSitemap(this.#name, chunks, { load, onSkipped, onFailed })), {
      [LOAD_WITH]: take,
    });
  }

  async *#counted(jobs: AsyncGenerator<ListJob>): AsyncGenerator<ListJob> {
    for await (const job of jobs) {
      this.#taken += 1;
      yield job;
    }
    if (this.#taken === 0) this.#failure ??= new InputError(`${this.#name} has no URLs`);
    this.#length = this.#taken;
  }

  #read(chunks: AsyncIterable<Buffer>, onRemark: (remark: Remark) => void): AsyncGenerator<ListJob> {
    return readList(chunks, { name: this.#name, column: this.#column, keepsData: true, onRemark });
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
