// What each host of the practice server does. Nothing here comes from Node: `forbear/testing` loads in browsers too.

/** The hosts of the practice server, each named for the way it misbehaves. */
export type PracticeCase = 'healthy' | 'rateLimited' | 'flaky' | 'missing' | 'blocked' | 'slow' | 'cut' | 'outage';

export interface Answer {
  status: number;
  body: string;
  headers?: Record<string, string>;
  delayMs?: number;
  /** The connection closes halfway through the body. */
  cut?: boolean;
}

type Host = (path: string, now: number) => Answer;

const RETRY_AFTER_MS = 2000;
const SLEEP_MS = 40_000;
const OUTAGE_MS = 4000;
/** The outage host goes down again after this long without a request, so that the lesson can be repeated. */
const OUTAGE_RESET_MS = 15_000;
const MAX_PATHS_REMEMBERED = 10_000;

function html(title: string, content: string): string {
  return `<!doctype html>\n<html lang="en"><head><meta charset="utf-8"><title>${title}</title></head>\n<body><h1>${title}</h1>\n${content}\n</body></html>\n`;
}

function page(path: string): Answer {
  const items = Array.from({ length: 40 }, (_, i) => `<li>Item ${i + 1} of the practice catalogue, in stock.</li>`);
  return { status: 200, body: html(`Practice page ${encodeURI(path)}`, `<ul>\n${items.join('\n')}\n</ul>`) };
}

function failure(status: number, title: string): Answer {
  return { status, body: html(`${status} ${title}`, '') };
}

const unavailable = (): Answer => failure(503, 'Service Unavailable');

/** Each path gets `faults` in turn, then its page, and then starts over. */
function faultsFirst(...faults: ((path: string) => Answer)[]): Host {
  const turns = new Map<string, number>();
  return (path) => {
    const turn = turns.get(path) ?? 0;
    const fault = faults[turn];
    if (!fault) {
      turns.delete(path);
      return page(path);
    }
    if (turns.size >= MAX_PATHS_REMEMBERED) turns.clear();
    turns.set(path, turn + 1);
    return fault(path);
  };
}

function outage(): Host {
  let downAt = 0;
  let lastAt = Number.NEGATIVE_INFINITY;
  return (path, now) => {
    if (now - lastAt > OUTAGE_RESET_MS) downAt = now;
    lastAt = now;
    return now - downAt < OUTAGE_MS ? unavailable() : page(path);
  };
}

const BLOCK_PAGE = html(
  'Access denied',
  '<p>We have detected unusual traffic from your network. Please complete the CAPTCHA to verify that you are a human.</p>',
);

export const PRACTICE_CASES: Record<PracticeCase, { does: string; create(): Host }> = {
  healthy: { does: 'always 200', create: () => page },
  rateLimited: {
    does: `429 with Retry-After: ${RETRY_AFTER_MS / 1000}, then 200`,
    create: () =>
      faultsFirst(() => ({
        ...failure(429, 'Too Many Requests'),
        headers: { 'retry-after': `${RETRY_AFTER_MS / 1000}` },
      })),
  },
  flaky: { does: '503 twice, then 200', create: () => faultsFirst(unavailable, unavailable) },
  missing: { does: 'always 404', create: () => () => failure(404, 'Not Found') },
  blocked: { does: 'always a block page, with status 200', create: () => () => ({ status: 200, body: BLOCK_PAGE }) },
  slow: {
    does: `sleeps for ${SLEEP_MS / 1000} s; the next try is answered at once`,
    create: () => faultsFirst((path) => ({ ...page(path), delayMs: SLEEP_MS })),
  },
  cut: {
    does: 'a body cut in half, then the whole page',
    create: () => faultsFirst((path) => ({ ...page(path), cut: true })),
  },
  outage: { does: `503 for every path for ${OUTAGE_MS / 1000} s from the first request, then 200`, create: outage },
};
