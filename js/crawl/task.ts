// A request in its three forms: as it is given, as it is stored, and as the engine knows it.

import type { Heard } from '../driver/caller.js';
import { basicAuthorization, checkedHeaders, namesAsWritten, type Outgoing } from '../driver/request.js';
import type { Progress } from '../engine/queue.js';
import type { Job } from '../types.js';
import type { HeadersInit } from '../web-types.js';
import { storable, strayFields } from './data.js';
import { keyOf } from './key.js';
import type { CrawlInput, CrawlOptions, CrawlRequest } from './options.js';
import { type IsSecret, withoutSecrets } from './secrets.js';
import type { Failure, StoredJob, Tries } from './store.js';
import type { Visit } from './visit.js';

/** What is kept beside each job in the queue. */
export interface Task {
  stored: StoredJob;
  /** What `stored` leaves out. */
  secrets?: Record<string, string>;
  /** Its failure in an earlier pass. */
  earlier?: Failure;
  /** From its first attempt on. */
  visit?: Visit;
  /** In place of a visit, for a file that the input loads. */
  hear?(output: Heard): void;
}

/** A frontier has millions of links that are only a URL, which the queue has. Until its turn such a one has only its depth. */
export type Payload = Task | number;

/** About what a task takes of the heap, beside its text. */
const TASK_BYTES = 256;

export function payloadOf(task: Task, job: Job): Payload {
  const { key, url, depth = 0, ...rest } = task.stored;
  const isLink = !task.secrets && !task.earlier && Object.keys(rest).length === 0 && url === job.url;
  return isLink && key === keyOf('GET', url, '') ? depth : task;
}

export const linkTask = (url: string, depth: number): Task => ({
  stored: { key: keyOf('GET', url, ''), url, ...(depth > 0 && { depth }) },
});

export function sizeOf({ url, body, bodyBase64, headers, data }: StoredJob): number {
  const rest = headers || data !== undefined ? JSON.stringify([headers, data]).length : 0;
  return TASK_BYTES + url.length + (body ?? bodyBase64 ?? '').length + rest;
}

export function triesOf({ job: { attempts, rank, memo, patientFrom }, at = 0, notBefore }: Progress): Tries {
  return { attempts, rank, memo, patientFrom, at, notBefore, waitMs: notBefore && Math.max(0, notBefore - at) };
}

function base64(bytes: Uint8Array): string {
  let binary = '';
  for (let at = 0; at < bytes.length; at += 0x8000) binary += String.fromCharCode(...bytes.subarray(at, at + 0x8000));
  return btoa(binary);
}

export function parseUrl(url: unknown, base?: string): URL | undefined {
  try {
    const parsed = new URL(url as string, base);
    return parsed.protocol === 'http:' || parsed.protocol === 'https:' ? parsed : undefined;
  } catch {
    return undefined;
  }
}

export interface Prepared {
  stored: StoredJob;
  secrets?: Record<string, string>;
  /** The names of fields that were given and are not kept. */
  strays?: string[];
  /** Why it cannot be sent. */
  problem?: Pick<Failure, 'reason' | 'error'>;
}

function describeBody(request: CrawlRequest & Pick<StoredJob, 'bodyBase64'>, headers: Headers): Partial<StoredJob> {
  const { body, bodyBase64 } = request;
  if (body === undefined || body === null) return bodyBase64 === undefined ? {} : { bodyBase64 };
  if (typeof body === 'string') return { body };
  if (body instanceof Uint8Array) return { bodyBase64: base64(body) };
  if (!(body instanceof URLSearchParams)) throw new TypeError('body must be a string, a Uint8Array or URLSearchParams');
  if (!headers.has('content-type')) headers.set('content-type', 'application/x-www-form-urlencoded;charset=UTF-8');
  return { body: body.toString() };
}

/** Copies the parts beyond the URL into `prepared`. */
function addDetails(
  prepared: Prepared,
  request: CrawlRequest & Pick<StoredJob, 'headerNames' | 'offSite'>,
  isSecret: IsSecret,
): void {
  const { stored } = prepared;
  prepared.strays = strayFields(request);
  const method = (request.method ?? 'GET').toUpperCase();
  if (!/^[A-Z-]+$/.test(method)) throw new TypeError('method must be a word, such as POST');
  if (method !== 'GET') stored.method = method;
  const headers = checkedHeaders(request.headers);
  Object.assign(stored, describeBody(request, headers));
  for (const [name, value] of headers) {
    if (isSecret(name)) prepared.secrets = { ...prepared.secrets, [name]: value };
    else stored.headers = { ...stored.headers, [name]: value };
  }
  const written = [
    ...namesAsWritten(request.headers),
    ...(Array.isArray(request.headerNames) ? request.headerNames : []),
  ];
  const headerNames = written.filter((name) => typeof name === 'string' && name !== name.toLowerCase());
  if (headerNames.length > 0) stored.headerNames = headerNames;
  const { idempotent = false, identity = '' } = request;
  if (typeof idempotent !== 'boolean') throw new TypeError('idempotent must be true or false');
  if (typeof identity !== 'string') throw new TypeError('identity must be a string');
  if (request.idempotent !== undefined) stored.idempotent = request.idempotent;
  if (request.identity !== undefined) stored.identity = request.identity;
  if (request.offSite === true) stored.offSite = true;
}

export function prepare(input: CrawlInput, isSecret: IsSecret, base?: string): Prepared {
  const request = typeof input === 'object' && input !== null && !(input instanceof URL) ? input : undefined;
  const given = String(request ? request.url : input);
  const url = parseUrl(given, base);
  const prepared: Prepared = { stored: { key: '', url: url && base ? url.href : given } };
  const { stored } = prepared;
  if (!url) {
    // A slash in a password is one way to spoil a URL.
    stored.url = given.replace(/(?<=^|\/\/)(?:[^/]*|[^/:]*:(?!\/\/|\d+\/).*)@/, '');
    prepared.problem = { reason: 'invalid_url' };
  } else if (url.username || url.password) {
    prepared.secrets = { authorization: basicAuthorization(url) };
    [url.username, url.password] = ['', ''];
    stored.url = url.href;
  }
  try {
    if (request) addDetails(prepared, request, isSecret);
  } catch (error) {
    prepared.problem = { reason: 'caller_error', error: (error as Error).message };
  }
  try {
    if (request?.data !== undefined) stored.data = storable(request.data);
  } catch (error) {
    prepared.problem ??= { reason: 'caller_error', error: (error as Error).message };
  }
  if (prepared.secrets) stored.secrets = true;
  const plain = url ? withoutFragment(url.href) : stored.url;
  stored.key = String(request?.key ?? keyOf(stored.method ?? 'GET', plain, stored.body ?? stored.bodyBase64 ?? ''));
  return prepared;
}

function withoutFragment(href: string): string {
  const at = href.indexOf('#');
  return at < 0 ? href : href.slice(0, at);
}

/** The request within a failure. */
export function requestOf({
  key,
  url,
  method,
  headers,
  headerNames,
  body,
  bodyBase64,
  idempotent,
  identity,
  data,
  depth,
  offSite,
  secrets,
}: StoredJob): StoredJob {
  const parts = Object.entries({
    method,
    headers,
    headerNames,
    body,
    bodyBase64,
    idempotent,
    identity,
    data,
    depth,
    offSite,
    secrets,
  });
  return { key, url, ...Object.fromEntries(parts.filter(([, value]) => value !== undefined)) };
}

/** The URL to request, in its standard form if it has one. */
function addressOf({ url }: StoredJob): string {
  return withoutFragment(parseUrl(url)?.href ?? '');
}

export function jobOf(stored: StoredJob): Job {
  return { url: addressOf(stored), method: stored.method, idempotent: stored.idempotent, identity: stored.identity };
}

function bytesOf(base64: string): Uint8Array<ArrayBuffer> {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

/** Its first request, as it is to be sent now. It is a promise only if the option `headers` gives one. */
export function outgoing(task: Task, { headers }: CrawlOptions, isSecret: IsSecret): Outgoing | Promise<Outgoing> {
  // A function is told the URL, and so decides for itself.
  if (task.stored.offSite && typeof headers !== 'function') return build(task, withoutSecrets(headers, isSecret));
  const common = typeof headers === 'function' ? headers(task.stored.url) : headers;
  const isLater = typeof (common as PromiseLike<unknown> | undefined)?.then === 'function';
  return isLater ? Promise.resolve(common).then((given) => build(task, given)) : build(task, common as HeadersInit);
}

export const commonHeaders = (common: HeadersInit | undefined): Headers =>
  checkedHeaders(
    common,
    'headers must be an object of names and values that HTTP allows, or a function that gives one',
  );

/** Its own headers go over the crawl's. */
function build({ stored, secrets }: Task, common: HeadersInit | undefined): Outgoing {
  const headers = common || stored.headers || secrets ? commonHeaders(common) : undefined;
  const headerNames = [...(stored.headerNames ?? []), ...namesAsWritten(common)];
  for (const [name, value] of Object.entries({ ...stored.headers, ...secrets }))
    headers?.set(headerNames.find((each) => each.toLowerCase() === name) ?? name, value);
  const body = stored.bodyBase64 === undefined ? stored.body : bytesOf(stored.bodyBase64);
  return { url: addressOf(stored), method: stored.method ?? 'GET', headers, headerNames, body, once: false, rest: {} };
}
