// Turns what users hand in into the flat values that cross into wasm.
import type { BodyLike, HeadersLike, Observation, Outcome, ResponseOutcome } from '../types.js';
import { Pieces } from './pieces.js';
import { wasm } from './wasm.js';

/** More causes than any client chains; it also ends a chain that loops. */
const MOST_CAUSES = 16;
const CAUSE_FIELDS = ['name', 'code', 'message', 'syscall', 'type', 'event', 'reason'] as const;
const OBSERVED_KEYS = [
  'fault',
  'timeout',
  'phase',
  'sent',
  'throttled',
  'shortfall',
  'excused',
  'signedOut',
  'retryAfterMs',
  'quota',
  'location',
  'block',
  'junk',
  'likeness',
  'invalid',
  'bytes',
  'timings',
  'partial',
];

let scanBytes = 0;
let tailBytes = 0;
let encoder: TextEncoder | undefined;
let scratch: Uint8Array<ArrayBuffer> | undefined;

export function describe(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.slice(0, 80));
  if (typeof value === 'function') return 'a function';
  return typeof value === 'object' && value !== null ? 'an object' : String(value);
}

/** The year 9999. */
const LAST_INSTANT = 253402300800000;

export function checkNow(now: number): number {
  if (typeof now === 'number' && now >= 0 && now < LAST_INSTANT) return now;
  throw new TypeError(`now must be a Unix time in milliseconds, such as Date.now(), not ${describe(now)}`);
}

export function checkUrl(url: unknown): string {
  if (typeof url === 'string') return url;
  if (url instanceof URL) return url.href;
  throw new TypeError(`url must be a string, not ${describe(url)}`);
}

function checkStatus(status: unknown): number {
  if (Number.isInteger(status) && (status as number) >= 0 && (status as number) <= 999) return status as number;
  throw new TypeError(`status must be a whole number from 0 to 999, not ${describe(status)}`);
}

/** A character beyond ASCII in UTF-8, with each of its bytes as a character. */
const UTF8_BYTES = /[\xc2-\xf4][\x80-\xbf]+/g;

/**
 * Clients give a header's bytes one to a character, and a `Location` is asked for in the bytes that it came in. Only a
 * `Headers` is sure to hold bytes: elsewhere a letter such as é may be text.
 */
function escapeBytes(text: string, holdsBytes: boolean): string {
  const escaped = (bytes: string): string =>
    bytes.replace(/./g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
  return text.replace(holdsBytes ? /[\x80-\xff]+/g : UTF8_BYTES, escaped);
}

function headerLine(name: unknown, value: unknown, holdsBytes: boolean): string {
  if (value === undefined || value === null) return '';
  if (Array.isArray(value)) return value.map((each) => headerLine(name, each, holdsBytes)).join('');
  const key = String(name).toLowerCase();
  const text = key === 'location' ? escapeBytes(String(value), holdsBytes) : String(value);
  return `${key}:${text.includes('\n') ? text.replaceAll('\n', ', ') : text}\n`;
}

/** Headers as `name:value` lines. */
export function headerLines(headers: HeadersLike | null | undefined): string | undefined {
  if (headers === undefined || headers === null) return undefined;
  if (typeof headers !== 'object')
    throw new TypeError(`headers must be a Headers or an object, not ${describe(headers)}`);
  let lines = '';
  for (const [name, value] of Symbol.iterator in headers ? headers : Object.entries(headers)) {
    lines += headerLine(name, value, 'getSetCookie' in headers);
  }
  return lines;
}

/** A body as it crosses into wasm. */
interface Crossing {
  /** Its start, and then its end. They are valid only until the next call. */
  edges?: Uint8Array;
  /** Its whole length, negative for text. */
  length: number;
  /** Gives the next so many bytes after the start. The core asks only while a page has shown nothing to read. */
  more?(count: number): Uint8Array;
}

/** Fills `into` from the text at `from`, or writes what is left of it. */
function encode(text: string, from: number, into: Uint8Array): { read: number; written: number } {
  encoder ??= new TextEncoder();
  const { read, written } = encoder.encodeInto(text.slice(from, from + into.length), into);
  // A character that does not fit comes next time, and spaces take its place.
  return { read, written: from + read < text.length ? into.fill(0x20, written).length : written };
}

/** The edges have been copied in by the time that more is asked for, so their room is free. */
function roomFor(count: number, room: Uint8Array<ArrayBuffer>): Uint8Array<ArrayBuffer> {
  return count <= room.length ? room.subarray(0, count) : new Uint8Array(count);
}

function crossText(text: string, room: Uint8Array<ArrayBuffer>): Crossing {
  let { read, written } = encode(text, 0, room.subarray(0, scanBytes));
  written += encode(text, Math.max(read, text.length - tailBytes), room.subarray(written)).written;
  const more = (count: number): Uint8Array => {
    const part = roomFor(count, room);
    const next = encode(text, read, part);
    read += next.read;
    return part.subarray(0, next.written);
  };
  return { edges: room.subarray(0, written), length: -Math.max(text.length, written), more };
}

function crossBytes(bytes: Uint8Array, room: Uint8Array): Crossing {
  const { length } = bytes;
  if (length <= scanBytes + tailBytes) return { edges: bytes, length };
  room.set(bytes.subarray(0, scanBytes));
  room.set(bytes.subarray(-tailBytes), scanBytes);
  let end = scanBytes;
  const more = (count: number): Uint8Array => {
    end += count;
    return bytes.subarray(end - count, end);
  };
  return { edges: room.subarray(0, scanBytes + tailBytes), length, more };
}

function crossPieces(pieces: Pieces, room: Uint8Array<ArrayBuffer>): Crossing {
  const length = pieces.byteLength;
  if (length <= scanBytes + tailBytes) return { edges: pieces.copy(room.subarray(0, length)), length };
  pieces.copy(room.subarray(0, scanBytes));
  pieces.copy(room.subarray(scanBytes, scanBytes + tailBytes), length - tailBytes);
  let end = scanBytes;
  const more = (count: number): Uint8Array => {
    const part = pieces.copy(roomFor(Math.min(count, length - end), room), end);
    end += part.length;
    return part;
  };
  return { edges: room.subarray(0, scanBytes + tailBytes), length, more };
}

function cross(body: BodyLike | Pieces | null | undefined): Crossing {
  if (body === undefined || body === null) return { length: 0 };
  scanBytes ||= wasm().scanBytes();
  tailBytes ||= wasm().tailBytes();
  // A character takes up to three bytes.
  scratch ??= new Uint8Array(scanBytes + 3 * tailBytes);
  if (typeof body === 'string') return crossText(body, scratch);
  if (body instanceof Pieces) return crossPieces(body, scratch);
  if (ArrayBuffer.isView(body))
    return crossBytes(new Uint8Array(body.buffer, body.byteOffset, body.byteLength), scratch);
  if (typeof body.byteLength === 'number') return crossBytes(new Uint8Array(body), scratch);
  const given = 'getReader' in Object(body) ? 'a stream: read it first, as with response.text()' : describe(body);
  throw new TypeError(`body must be a string or bytes, not ${given}`);
}

/** What an outcome says beyond its response or its error, if anything. */
function saidOf(outcome: object): object | undefined {
  for (const key in outcome) if (OBSERVED_KEYS.includes(key)) return outcome;
  return undefined;
}

/** An error and its causes as a flat list of text fields, outermost first. */
function causesOf(error: unknown, causes: Record<string, string>[] = []): Record<string, string>[] {
  if (causes.length >= MOST_CAUSES) return causes;
  if (typeof error !== 'object' || error === null) return [...causes, { constructor: '', message: String(error) }];
  const source = error as Record<string, unknown>;
  const maker = source.constructor as unknown;
  const cause: Record<string, string> = {
    constructor: typeof maker === 'string' ? maker : String((maker as { name?: unknown })?.name ?? ''),
  };
  for (const field of CAUSE_FIELDS) {
    const value = source[field];
    if (typeof value === 'string' || typeof value === 'number') cause[field] = String(value).slice(0, 4096);
  }
  const inner = [source.cause, ...(Array.isArray(source.errors) ? source.errors.slice(0, MOST_CAUSES) : [])];
  return inner
    .filter((each) => each !== undefined && each !== null)
    .reduce((all, each) => causesOf(each, all), [...causes, cause]);
}

/** An outcome as the core takes it: all but its body, and the part of that which is read. */
export function told(outcome: Outcome): [told: object, body: Uint8Array | undefined] {
  if (typeof outcome !== 'object' || outcome === null) {
    throw new TypeError(`an outcome must be { status }, { error } or { timeout }, not ${describe(outcome)}`);
  }
  const said = saidOf(outcome);
  const { status, headers, body, url, error, timeout, fault } = outcome as Partial<
    ResponseOutcome & Observation & { error: unknown }
  >;
  if (status === undefined || (error !== undefined && error !== null)) {
    if (!('error' in outcome) && !timeout && !fault)
      throw new TypeError('an outcome must have a status, an error or a timeout');
    return [{ said, causes: timeout || fault ? undefined : causesOf(error) }, undefined];
  }
  const lines = headerLines(headers);
  const { edges, length, more } = cross(body);
  const final = url ? checkUrl(url) : undefined;
  return [{ said, status: checkStatus(status), headers: lines, length, more, url: final }, edges];
}
