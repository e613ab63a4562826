// From flags and a policy file to the options of a crawl. A run folder remembers them, secrets apart, for `retry`.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PRODUCT_TOKEN } from '../crawl/check.js';
import { secretTest } from '../crawl/secrets.js';
import type { Cookies } from '../driver/cookies.js';
import { isGuarded } from '../driver/session.js';
import { Engine } from '../engine.js';
import { folderError } from '../node/store/error.js';
import { checkVersion, FILES, writeWhole } from '../node/store/layout.js';
import type { Policy } from '../policy.js';
import { readCookieFile } from './cookie-file.js';
import { InputError } from './errors.js';
import { parseCount, parseHeaders, parseRate, parseSize, parseTime } from './flag-values.js';
import type { Values } from './flags.js';
import { readPolicyFile } from './policy-file.js';

const VERSION = 1;

export const CRAWL_FLAGS = {
  header: { short: 'H', value: '"NAME: VALUE"', multiple: true, help: 'send it to every URL; may be repeated' },
  concurrency: { short: 'c', value: 'N', help: 'requests at once, over all hosts (32)' },
  'per-host': { value: 'N', help: 'requests at once to one host (up to 8)' },
  rate: { value: 'RATE', help: 'requests a second to one host, or 30/m (learned)' },
  attempts: { value: 'N', help: 'tries for each URL in one pass (5)' },
  'connect-timeout': { value: 'TIME', help: 'for lookup, connection and handshake (10s)' },
  'silence-timeout': { value: 'TIME', help: 'for the first byte, and each gap after it (30s)' },
  'total-timeout': { value: 'TIME', help: 'for one whole attempt (10m)' },
  patience: { value: 'TIME', help: 'how long to wait out an outage or a block (learned)' },
  'max-time': { value: 'TIME', help: 'stop after this long; the rest stays pending (no limit)' },
  'max-body': { value: 'SIZE', help: 'fail larger pages, such as 25MB (no limit)' },
  robots: { value: 'AGENT', optional: true, help: 'obey robots.txt, as this product token or as * (off)' },
  'reject-junk': { help: 'fail empty shells and false 200s, and retry outage pages' },
  cookies: { value: 'FILE', optional: true, help: 'keep cookies, and start with those of a cookies.txt' },
  proxy: { value: 'URL', multiple: true, help: 'send everything through this proxy; may be repeated' },
  preset: { value: 'NAME', help: 'start from crawler, polite or userUrl' },
  policy: { value: 'FILE', help: 'any policy option, as JSON; flags win over it' },
  json: { help: 'print JSON lines' },
  verbose: { short: 'v', help: 'print every attempt, decision and reason' },
  quiet: { short: 'q', help: 'print only errors and the summary' },
} as const;

type CrawlValues = Values<typeof CRAWL_FLAGS>;

export interface Settings {
  policy: Policy;
  concurrency?: number | undefined;
  maxTimeMs?: number | undefined;
  robots?: string | undefined;
  headers: Record<string, string>;
  proxy?: string | string[] | undefined;
  cookies?: Cookies | undefined;
}

/** options.json. */
interface Remembered extends Omit<Settings, 'cookies' | 'proxy' | 'maxTimeMs'> {
  version: number;
  /** Names only. */
  secretHeaders: string[];
  usedProxy: boolean;
  /** It kept cookies, and whether it began with a file's. */
  cookies?: 'empty' | 'file';
}

const isGroup = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function merge(base: unknown, over: unknown): unknown {
  if (!isGroup(over)) return over ?? base;
  const merged = { ...(isGroup(base) ? base : {}) };
  for (const [key, value] of Object.entries(over)) {
    const result = merge(merged[key], value);
    if (result !== undefined) merged[key] = result;
  }
  return Object.keys(merged).length > 0 ? merged : base;
}

function hasHeader(headers: Record<string, string>, name: string): boolean {
  return Object.keys(headers).some((each) => each.toLowerCase() === name.toLowerCase());
}

function checkPolicy(policy: object): void {
  new Engine(policy);
}

function parseAgent(text: string): string {
  if (text === '' || PRODUCT_TOKEN.test(text)) return text || '*';
  throw new InputError(`--robots takes a product token, such as mybot, not "${text}"`);
}

export async function readSettings(
  values: CrawlValues,
  base: Settings = { policy: {}, headers: {} },
): Promise<Settings> {
  const time = (flag: keyof CrawlValues & (`${string}-timeout` | 'patience')) => parseTime(flag, values[flag]);
  const fromFlags = {
    preset: values.preset,
    retry: { attempts: parseCount('attempts', values.attempts) },
    timeouts: {
      connectMs: time('connect-timeout'),
      silenceMs: time('silence-timeout'),
      totalMs: time('total-timeout'),
    },
    pace: { concurrency: parseCount('per-host', values['per-host']), perSecond: parseRate('rate', values.rate) },
    guard: { maxBodyBytes: parseSize('max-body', values['max-body']) },
    patienceMs: time('patience'),
    junk: values['reject-junk'] ? 'reject' : undefined,
  };
  const fromFile = values.policy === undefined ? base.policy : await readPolicyFile(values.policy, checkPolicy);
  const policy = merge(fromFile, fromFlags) as Policy;
  let engine: Engine;
  try {
    engine = new Engine(policy);
  } catch (cause) {
    throw new InputError((cause as Error).message, { cause });
  }
  const proxies = [...new Set(values.proxy?.filter(Boolean))];
  if (proxies.length > 0 && isGuarded(engine)) {
    throw new InputError(
      '--proxy cannot go with guard.publicOnly, which userUrl turns on: a proxy picks the address itself',
    );
  }
  const given = parseHeaders(values.header);
  const kept = Object.entries(base.headers).filter(([name]) => !hasHeader(given, name));
  const headers = [...kept, ...Object.entries(given)];
  return {
    policy,
    concurrency: parseCount('concurrency', values.concurrency) ?? base.concurrency,
    robots: values.robots === undefined ? base.robots : parseAgent(values.robots),
    maxTimeMs: parseTime('max-time', values['max-time']),
    headers: Object.fromEntries(headers.filter(([, value]) => value !== '')),
    proxy: proxies.length > 1 ? proxies : proxies[0],
    cookies: values.cookies ? await readCookieFile(values.cookies) : values.cookies === '' || base.cookies,
  };
}

export function remember(dir: string, { policy, concurrency, robots, headers, proxy, cookies }: Settings): void {
  const isSecret = secretTest(policy);
  const remembered: Remembered = {
    version: VERSION,
    policy,
    concurrency,
    robots,
    headers: Object.fromEntries(Object.entries(headers).filter(([name]) => !isSecret(name.toLowerCase()))),
    secretHeaders: Object.keys(headers)
      .map((name) => name.toLowerCase())
      .filter(isSecret),
    usedProxy: proxy !== undefined,
    cookies: cookies ? (cookies === true ? 'empty' : 'file') : undefined,
  };
  try {
    writeWhole(join(dir, FILES.options), `${JSON.stringify(remembered, null, 2)}\n`);
  } catch (error) {
    throw folderError(dir, error);
  }
}

function readRemembered(path: string): Remembered {
  const damaged = (cause?: unknown): InputError =>
    new InputError(`${path} is damaged; mend it, or delete it to use the defaults`, { cause });
  let found: Partial<Remembered>;
  try {
    found = { ...JSON.parse(readFileSync(path, 'utf8').trim()) };
  } catch (cause) {
    throw damaged(cause);
  }
  const { version = 0, policy = {}, concurrency, robots, headers = {}, secretHeaders = [], usedProxy = false } = found;
  if (!Number.isInteger(version) || version < 1) throw damaged();
  checkVersion(path, version, VERSION);
  if (!isGroup(policy) || !isGroup(headers) || !Array.isArray(secretHeaders)) throw damaged();
  if (robots !== undefined && !(typeof robots === 'string' && PRODUCT_TOKEN.test(robots))) throw damaged();
  return { version, policy, concurrency, robots, headers, secretHeaders, usedProxy, cookies: found.cookies };
}

/** The settings of the folder's last `fetch`. It refuses to go on without a secret or a proxy that those had. */
export function recall(dir: string, values: CrawlValues): Settings | undefined {
  const path = join(dir, FILES.options);
  if (!existsSync(path)) return undefined;
  const { policy, concurrency, robots, headers, secretHeaders, usedProxy, cookies } = readRemembered(path);
  const given = parseHeaders(values.header);
  const missing = secretHeaders.find((name) => !hasHeader(given, String(name)));
  if (missing) {
    throw new InputError(
      `this run sent the header ${missing}, which is never stored. Give it again with -H "${missing}: …", or -H "${missing}:" to go without`,
    );
  }
  if (usedProxy && values.proxy === undefined) {
    throw new InputError(
      'this run used a proxy, which is never stored. Give --proxy URL again, or --proxy= to go without',
    );
  }
  if (cookies === 'file' && values.cookies === undefined) {
    throw new InputError(
      'this run began with a file of cookies, which are never stored. Give --cookies FILE again, or --cookies to go without',
    );
  }
  return { policy, concurrency, headers, ...(cookies && { cookies: true }), ...(robots && { robots }) };
}
