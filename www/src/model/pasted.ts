// A response as it is pasted from `curl -i` or a browser's tools.
import { numberProblem } from './hosts';

export interface Pasted {
  status: string;
  headers: string;
  body: string;
}

const STATUS_LINE = /^HTTP\/[\d.]+ +(\d{3})/;

/** Splits a whole HTTP response, as `curl -i` prints it, into its parts. After redirects, the last one counts. */
export function splitResponse(text: string): Pasted | undefined {
  const status = STATUS_LINE.exec(text)?.[1];
  if (!status) return undefined;
  const gap = /\r?\n\r?\n/.exec(text);
  const body = gap ? text.slice(gap.index + gap[0].length) : '';
  const headers = text.slice(0, gap?.index).split(/\r?\n/).slice(1).join('\n');
  return splitResponse(body) ?? { status, headers, body };
}

export function readPasted({ status, headers: lines, body }: Pasted) {
  const problems = {
    status: numberProblem(status, { min: 100, max: 999, whole: true }),
    headers: undefined as string | undefined,
  };
  const headers = new Headers();
  for (const [index, line] of lines.split(/\r?\n/).entries()) {
    if (line.trim() === '' || STATUS_LINE.test(line)) continue;
    const [, name = '', value = ''] = /^([^:]*):(.*)$/.exec(line) ?? [];
    try {
      headers.append(name.trim(), value.replace(/[^\t -~]/g, '?'));
    } catch {
      problems.headers ??= `Line ${index + 1} is not of the form “name: value”.`;
    }
  }
  const usable = !problems.status && !problems.headers;
  return { problems, response: usable ? { status: Number(status), headers, body } : undefined };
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
  [
    'Article about captchas',
    {
      status: '200',
      headers: 'content-type: text/html',
      body: '<html>\n  <head><title>A short history of the captcha</title></head>\n  <body>\n    <article>\n      <h1>A short history of the captcha</h1>\n      <p>The first ones asked people to read bent letters. Later came grids of photographs, and then\n      a single box to tick. Each kind lasted until programs got better at it than people were.</p>\n    </article>\n  </body>\n</html>',
    },
  ],
];
