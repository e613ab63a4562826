// A request's `data`: the user's own note, which is stored with the job and given back with its result.
import type { CrawlRequest } from './options.js';
import type { StoredJob } from './store.js';

/** Room for a wide row of a table. Each pending job's is held in memory, and written with every record of it. */
export const MOST_DATA_BYTES = 64 * 1024;

const KNOWN: readonly string[] = [
  'url',
  'method',
  'headers',
  'headerNames',
  'body',
  'bodyBase64',
  'idempotent',
  'identity',
  'key',
  'data',
  'offSite',
  'secrets',
] satisfies (keyof CrawlRequest | keyof StoredJob)[];

/** What a value is, if JSON would give back something else in its place. */
function strangeness(value: unknown): string | undefined {
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : String(value);
  if (['bigint', 'function', 'symbol'].includes(typeof value)) return `a ${typeof value}`;
  if (typeof value !== 'object' || value === null) return undefined;
  const kind = Object.prototype.toString.call(value).slice('[object '.length, -1);
  return kind === 'Object' || kind === 'Array' ? undefined : `a ${kind}`;
}

function refuseStrange(this: Record<string, unknown>, name: string, value: unknown): unknown {
  const kind = strangeness(this[name]);
  if (kind) throw new TypeError(`${name ? `its field ${JSON.stringify(name)}` : 'it'} is ${kind}`);
  return value;
}

/** A copy as a store will give it back, so that a resumed run sees what the first one would have. */
export function storable(data: unknown): unknown {
  let text: string;
  try {
    text = JSON.stringify(data, refuseStrange);
  } catch (error) {
    throw new TypeError(`data must be JSON: ${(error as Error).message.split('\n', 1)[0]}`);
  }
  const bytes = new TextEncoder().encode(text).length;
  if (bytes > MOST_DATA_BYTES) throw new TypeError(`data may be up to 64 KB as JSON, and this is ${bytes} bytes`);
  return JSON.parse(text);
}

/** The fields of a request that nothing reads. A failure is a request too, and its own fields are no slip. */
export function strayFields(request: object): string[] {
  const isFailure = 'reason' in request && 'retryable' in request;
  return isFailure ? [] : Object.keys(request).filter((name) => !KNOWN.includes(name));
}

/** More names than this are a record's keys, of which there may be no end. */
const MOST_WARNINGS = 10;

/** Makes a function that warns of each stray field once. */
export function strayWarner(): (names: string[]) => void {
  const told = new Set<string>();
  return (names) => {
    const news = names.filter((name) => !told.has(name));
    if (news.length === 0 || told.size >= MOST_WARNINGS) return;
    for (const name of news) told.add(name);
    const list = news.map((name) => JSON.stringify(name)).join(', ');
    console.warn(`forbear: a request has ${list}, which forbear does not keep. Put your own fields under data.`);
  };
}
