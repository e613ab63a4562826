// curl and browsers read heads that undici's parser refuses. This rewrites such a head into one that it takes, and
// refuses one that leaves the end of the body in doubt. Bodies are not touched.
import { badResponse } from './errors.js';

/** For all of a response's heads together, interim ones included. It is curl's limit. */
export const MAX_HEAD_BYTES = 300 * 1024;

const LF = 10;
/** A byte order mark or a blank, which a script printed before its head. */
const PRELUDE = /^(?:\xef\xbb\xbf)?[\t\r ]*/;
const STATUS_LINE = /^HTTP\/(\d(?:\.\d)?)[\t ]+([1-9]\d\d)(?!\d)[\t ]*(.*)$/is;
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const CONTROL = /[^\t\x20-\x7e\x80-\xff]/g;
/** A line that needs no work. The framing fields always get a closer look. */
const PLAIN_FIELD = /^(?!content-length:|transfer-encoding:)[\w!#$%&'*+.^`|~-]+:[\t\x20-\x7e\x80-\xff]*$/i;
const LENGTH = /^\+?0*(\d{1,15});?$/;
/** Anything else in `Transfer-Encoding` (`identity`, `binary`, a charset) says nothing of the bytes. */
const TRANSFER_CODING = /^(?:chunked|(?:x-)?gzip|deflate|(?:x-)?compress|br|zstd)$/;

const refusal = (why: string): Error => badResponse(`the response was refused: ${why}`);
const listed = (value: string): string[] => value.split(',').map((each) => each.trim().toLowerCase());

/** The one line that says where the body ends. There is none if it ends with the connection. */
function framing(lengths: string[], codings: string[]): string | undefined {
  const applied = [...new Set(codings)].filter((name) => TRANSFER_CODING.test(name));
  // Chunks show their own end, so they outrank a length (RFC 9112, 6.3).
  if (applied.at(-1) === 'chunked') return `transfer-encoding: ${applied.join(', ')}`;
  if (applied.includes('chunked') || (applied.length > 0 && lengths.length > 0))
    throw refusal('its Transfer-Encoding leaves the end of the body in doubt');
  if (applied.length > 0) return `transfer-encoding: ${applied.join(', ')}`;
  if (lengths.length === 0) return undefined;
  const [length, ...others] = lengths.map((text) => LENGTH.exec(text)?.[1]);
  if (length === undefined || others.some((other) => other !== length))
    throw refusal('its Content-Length is not one number');
  return `content-length: ${length}`;
}

export interface Tidied {
  /** What the parser is to read: the head, and whatever has come after it. */
  bytes: Buffer;
  /** The head was at fault, so the connection is not to be trusted with another request. */
  isMended: boolean;
}

/** Reads the bytes of one response up to the end of its final head. */
export class HeadTidier {
  #size = 0;
  /** The line that has not ended yet. */
  #rest = '';
  #status: { line: string; code: number } | undefined;
  #lines: string[] = [];
  #hadInterim = false;
  #isMended = false;

  /** Takes the next bytes, and gives nothing until the head is complete. It throws if the head is past mending. */
  push(chunk: Buffer): Tidied | undefined {
    const isFirst = this.#size === 0;
    for (let at = 0; at < chunk.length; ) {
      const end = chunk.indexOf(LF, at) + 1 || chunk.length;
      this.#size += end - at;
      if (this.#size > MAX_HEAD_BYTES) throw refusal(`its head is over ${MAX_HEAD_BYTES / 1024} KiB`);
      this.#rest += chunk.toString('latin1', at, end);
      at = end;
      if (chunk[end - 1] !== LF || !this.#endLine()) continue;
      const fields = this.#fields();
      const isMended = this.#isMended;
      if (isFirst && !isMended && !this.#hadInterim) return { bytes: chunk, isMended };
      const head = Buffer.from([this.#status?.line, ...fields, '', ''].join('\r\n'), 'latin1');
      return { bytes: Buffer.concat([head, chunk.subarray(end)]), isMended };
    }
    if (!this.#status) this.#checkStart();
    return undefined;
  }

  /** Another protocol's greeting may have no line end, and must not be waited on. */
  #checkStart(): void {
    const start = this.#rest.slice(0, 32).replace(PRELUDE, '').slice(0, 5);
    if (start.length === 5 && start.toUpperCase() !== 'HTTP/') throw refusal('it is not HTTP');
  }

  /** Whether the line ended the final head. */
  #endLine(): boolean {
    const raw = this.#rest;
    this.#rest = '';
    let length = raw.length - 1;
    while (raw[length - 1] === '\r') length -= 1;
    const line = raw.slice(0, length);
    if (raw.length - length !== 2) this.#isMended = true;

    if (!this.#status) {
      this.#readStatus(line);
    } else if (line === '') {
      if (this.#status.code >= 200) return true;
      [this.#status, this.#lines, this.#hadInterim] = [undefined, [], true];
    } else if (line[0] === ' ' || line[0] === '\t') {
      this.#lines.push(`${this.#lines.pop() ?? ''} ${line.trimStart()}`);
      this.#isMended = true;
    } else {
      this.#lines.push(line);
    }
    return false;
  }

  #readStatus(line: string): void {
    const text = line.replace(PRELUDE, '');
    if (text !== '') {
      const [, version, code, reason = ''] = STATUS_LINE.exec(text) ?? [];
      if (code === undefined) throw refusal('it is not HTTP');
      if (code === '101') throw refusal('it switches to another protocol');
      const tidy = `HTTP/${version === '1.0' ? version : '1.1'} ${code} ${reason.replace(CONTROL, ' ')}`;
      this.#status = { line: tidy, code: Number(code) };
    }
    if (this.#status?.line !== line && this.#status?.line !== `${line} `) this.#isMended = true;
  }

  #fields(): string[] {
    const [kept, lengths, codings]: [string[], string[], string[]] = [[], [], []];
    // `given` gathers the lines that are not plain. In a sound head that is its framing line, and no other.
    let [given, hasStrayLine] = ['', false];
    for (const line of this.#lines) {
      if (PLAIN_FIELD.test(line)) {
        kept.push(line);
        continue;
      }
      const colon = line.indexOf(':');
      const [name, value] = [line.slice(0, Math.max(colon, 0)).trim(), line.slice(colon + 1).replace(CONTROL, ' ')];
      const key = name.toLowerCase();
      if (key === 'content-length') for (const each of listed(value)) lengths.push(each);
      else if (key === 'transfer-encoding') for (const each of listed(value)) codings.push(each);
      else if (TOKEN.test(name)) kept.push(`${name}:${value}`);
      hasStrayLine ||= colon < 0;
      given += line;
    }
    const frame = framing(lengths, codings);
    if (hasStrayLine && !frame) throw refusal('a line of its head has no colon, so the body may have begun there');
    if (given.toLowerCase() !== (frame ?? '')) this.#isMended = true;
    if (frame) kept.push(frame);
    return kept;
  }
}
