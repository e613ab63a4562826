import { checkUrl, describe } from './convert.js';
import { Pieces } from './pieces.js';
import { glueForEngine, wasm } from './wasm.js';

/** A parsed robots.txt. `agent` is a product token, such as `mybot`; the default is `*`. */
export interface Robots {
  /** Whether that crawler may fetch a URL, or a path. The URL's host is not looked at. */
  allows(url: string | URL, agent?: string): boolean;
  /** The `Crawl-delay` that is asked of that crawler, however long. */
  crawlDelayMs(agent?: string): number | undefined;
  /** As they are written. Many are relative. */
  readonly sitemaps: string[];
}

/** The part of a file that the core reads. */
export function robotsStart(file: unknown): Uint8Array {
  const most = wasm().robotsBytes();
  if (typeof file === 'string') return new TextEncoder().encode(file.slice(0, most)).subarray(0, most);
  if (file instanceof Pieces) return file.bytes.subarray(0, most);
  if (ArrayBuffer.isView(file)) return new Uint8Array(file.buffer, file.byteOffset, Math.min(file.byteLength, most));
  if (typeof Object(file).byteLength === 'number') return new Uint8Array(file as ArrayBuffer).subarray(0, most);
  throw new TypeError(`parseRobots takes the file's text or bytes, not ${describe(file)}`);
}

function checkAgent(agent: unknown = '*'): string {
  if (typeof agent === 'string') return agent;
  throw new TypeError(`agent must be a product token, such as 'mybot', not ${describe(agent)}`);
}

/** Reads the first 1 MiB of a robots.txt, as RFC 9309 says. A line that makes no sense is passed over. */
export function parseRobots(file: string | ArrayBuffer | ArrayBufferView): Robots {
  const core = new (glueForEngine().RobotsCore)(robotsStart(file));
  return {
    allows: (url, agent) => core.allows(checkUrl(url), checkAgent(agent)),
    crawlDelayMs: (agent) => core.crawlDelayMs(checkAgent(agent)),
    sitemaps: core.sitemaps(),
  };
}
