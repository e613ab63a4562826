// A response as it is pasted from `curl -i` or a browser's tools.
import { readHeaderLines } from './header-lines';
import { numberProblem } from './hosts';
import { type Head, readTranscript } from './transcript';
import { numberOf } from './typed';

export const USUAL_URL = 'https://example.com/page';

export interface Pasted extends Head {
  body: string;
  /** The URL that was asked for. */
  url?: string | undefined;
  /** The redirects that came before this response. */
  redirects?: Head[];
}

export interface Exchange {
  url: string;
  responses: { status: number; headers: Headers; body: string }[];
}

/** The start of a block of headers, in the wrong box. */
const HEADER_FIRST =
  /^\s*(accept-ranges|age|alt-svc|cache-control|cf-[\w-]+|connection|content-[\w-]+|date|location|retry-after|server|set-cookie|x-[\w-]+|:status|status ?code|request url) *(:|\r?\n)/i;

const isRedirect = ({ status, headers }: Head): boolean => status.startsWith('3') && /^\s*location:/im.test(headers);

/** The form after `text` was put in one box. A whole response fills the others, and headers alone leave the body. */
export function withText(pasted: Pasted, part: 'headers' | 'body', text: string): Pasted {
  if (text === pasted[part]) return pasted;
  const transcript = readTranscript(text);
  const last = typeof transcript === 'object' && transcript.heads.at(-1);
  if (last) {
    const body = part === 'headers' && transcript.body.trim() === '' ? pasted.body : transcript.body;
    return {
      ...last,
      body,
      url: transcript.url ?? pasted.url,
      redirects: transcript.heads.slice(0, -1).filter(isRedirect),
    };
  }
  if (part === 'body') return { ...pasted, body: text };
  const { status = pasted.status, url = pasted.url } = readHeaderLines(text);
  return { status, headers: text, body: pasted.body, url };
}

function unreadable(text: string): string | undefined {
  const transcript = readTranscript(text);
  return typeof transcript === 'string' ? transcript : undefined;
}

export function readPasted(pasted: Pasted) {
  const url = pasted.url?.trim() || USUAL_URL;
  const heads = [...(pasted.redirects ?? []), pasted].map((head) => ({ ...readHeaderLines(head.headers), head }));
  const problems = {
    url: /^https?:\/\//i.test(url) && URL.canParse(url) ? undefined : 'Enter an http or https URL, or nothing.',
    status: /^1\d\d$/.test(pasted.status.trim())
      ? 'This is an interim answer. Paste the response that follows it.'
      : numberProblem(pasted.status, { min: 200, max: 999, whole: true }),
    headers: unreadable(pasted.headers) ?? heads.findLast(({ problem }) => problem)?.problem,
    body:
      unreadable(pasted.body) ??
      (HEADER_FIRST.test(pasted.body) ? 'This begins with headers. Put them in the box above.' : undefined),
  };
  const responses = heads.map(({ head, headers }) => ({
    status: numberOf(head.status),
    headers,
    body: head === pasted ? pasted.body : '',
  }));
  const exchange: Exchange | undefined = Object.values(problems).some(Boolean) ? undefined : { url, responses };
  return { problems, exchange };
}

export const SAMPLES: [[string, Pasted], ...[string, Pasted][]] = [
  [
    'Denial sent as 200',
    {
      status: '200',
      headers: 'content-type: text/html',
      body: '<html>\n  <head><title>Access denied</title></head>\n  <body>\n    <h1>Access denied</h1>\n    <p>We have detected unusual traffic from your network.</p>\n  </body>\n</html>',
    },
  ],
  [
    'Challenge',
    {
      status: '403',
      headers: 'content-type: text/html\nserver: cloudflare\ncf-mitigated: challenge',
      body: '<html>\n  <head><title>Just a moment...</title></head>\n  <body></body>\n</html>',
    },
  ],
  [
    'Rate limit',
    { status: '429', headers: 'content-type: application/json\nretry-after: 30', body: '{ "error": "slow down" }' },
  ],
  ['Sign-in redirect', { status: '302', headers: 'location: /login?next=/page', body: '' }],
  [
    'Empty script shell',
    {
      status: '200',
      headers: 'content-type: text/html',
      body: '<html>\n  <head><title>Shop</title></head>\n  <body>\n    <div id="root"></div>\n    <script src="/app.js"></script>\n  </body>\n</html>',
    },
  ],
  [
    'Article about captchas',
    {
      status: '200',
      headers: 'content-type: text/html',
      body: '<html>\n  <head><title>A short history of the captcha</title></head>\n  <body>\n    <article>\n      <h1>A short history of the captcha</h1>\n      <p>The first ones asked people to read bent letters. Later came grids of photographs, and then\n      a single box to tick. Each kind lasted until programs got better at it than people were.</p>\n    </article>\n  </body>\n</html>',
    },
  ],
];
