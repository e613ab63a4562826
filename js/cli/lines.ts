// Text as editors and spreadsheets save it: any line ending, with or without a BOM, in UTF-8, UTF-16 or Windows-1252.
import { isUtf8 } from 'node:buffer';
import { InputError } from './errors.js';

export const MAX_LINE_BYTES = 1024 * 1024;

export interface Line {
  number: number;
  text: string;
  /** The line was over the limit, and `text` is empty. */
  tooLong?: boolean;
}

const NOT_TEXT: [signature: string, what: string][] = [
  ['PK\x03\x04', 'a spreadsheet or a zip archive; save it as CSV or text'],
  ['\xd0\xcf\x11\xe0', 'an Excel or Word document; save it as CSV or text'],
  ['\x1f\x8b', 'compressed; unpack it, or pipe it in with gunzip -c'],
  ['%PDF', 'a PDF; save it as text'],
  ['{\\rt', 'rich text; save it as plain text'],
  ['\xff\xfe\0\0', 'UTF-32; save it as UTF-8'],
  ['\0\0\xfe\xff', 'UTF-32; save it as UTF-8'],
];
const SIGNATURE_BYTES = 4;

/** Picks, from the first bytes, what turns each chunk into bytes in which a line break is one byte. */
function transcoderFor(head: Buffer, name: string): (chunk: Buffer) => Buffer {
  const start = head.toString('latin1', 0, SIGNATURE_BYTES);
  const refused = NOT_TEXT.find(([signature]) => start.startsWith(signature));
  if (refused) throw new InputError(`${name} is ${refused[1]}`);
  const littleEndian = start.startsWith('\xff\xfe') || head[1] === 0;
  if (!littleEndian && !start.startsWith('\xfe\xff') && head[0] !== 0) return (chunk) => chunk;
  const decoder = new TextDecoder(littleEndian ? 'utf-16le' : 'utf-16be');
  return (chunk) => Buffer.from(decoder.decode(chunk, { stream: true }));
}

async function* transcode(chunks: AsyncIterable<Buffer>, name: string): AsyncGenerator<Buffer> {
  let head = Buffer.alloc(0);
  let convert: ((chunk: Buffer) => Buffer) | undefined;
  for await (const chunk of chunks) {
    if (convert) {
      yield convert(chunk);
      continue;
    }
    head = Buffer.concat([head, chunk]);
    if (head.length < SIGNATURE_BYTES) continue;
    convert = transcoderFor(head, name);
    yield convert(head);
  }
  if (!convert) yield transcoderFor(head, name)(head);
}

const windows1252 = new TextDecoder('windows-1252');

/** `bytes` has a character for each byte. Each line is judged alone, since joined files mix encodings and BOMs. */
function decodeLine(bytes: string): string {
  if (!/[\x80-\xff]/.test(bytes)) return bytes;
  const buffer = Buffer.from(bytes, 'latin1');
  // Without `stream`, some versions of Node decode Windows-1252 as Latin-1.
  return isUtf8(buffer) ? buffer.toString().replace(/^\ufeff+/, '') : windows1252.decode(buffer, { stream: true });
}

/** The lines of a stream, in batches as they arrive. It holds at most one chunk and one line. */
export async function* lineBatches(chunks: AsyncIterable<Buffer>, name: string): AsyncGenerator<Line[]> {
  let number = 0;
  let partial = '';
  let overflowed = false;
  let afterReturn = false;
  const finish = (end: string): Line => {
    const bytes = partial + end;
    const tooLong = overflowed || bytes.length > MAX_LINE_BYTES;
    partial = '';
    overflowed = false;
    number += 1;
    return tooLong ? { number, text: '', tooLong } : { number, text: decodeLine(bytes) };
  };

  for await (const chunk of transcode(chunks, name)) {
    if (chunk.length === 0) continue;
    const text: string = chunk.toString('latin1', afterReturn && chunk[0] === 0x0a ? 1 : 0);
    afterReturn = text.endsWith('\r');
    const pieces = text.split(/\r\n|\r|\n/);
    const rest = pieces.pop() ?? '';
    const lines = pieces.map(finish);
    overflowed ||= partial.length + rest.length > MAX_LINE_BYTES;
    partial = overflowed ? '' : partial + rest;
    if (lines.length > 0) yield lines;
  }
  if (partial || overflowed) yield [finish('')];
}

/** Lines one at a time, with a way to look ahead. */
export class LineReader {
  readonly #batches: AsyncGenerator<Line[]>;
  #lines: Line[] = [];
  #at = 0;

  constructor(chunks: AsyncIterable<Buffer>, name: string) {
    this.#batches = lineBatches(chunks, name);
  }

  /** How many lines can be had without waiting. */
  get buffered(): number {
    return this.#lines.length - this.#at;
  }

  async peek(ahead = 0): Promise<Line | undefined> {
    while (ahead >= this.buffered) {
      const batch = await this.#batches.next();
      if (batch.done) return undefined;
      this.#lines = this.#lines.slice(this.#at).concat(batch.value);
      this.#at = 0;
    }
    return this.#lines[this.#at + ahead];
  }

  /** Passes over lines that `peek` has returned. */
  skip(count: number): void {
    this.#at += count;
  }

  async next(): Promise<Line | undefined> {
    const line = await this.peek();
    if (line) this.skip(1);
    return line;
  }
}
