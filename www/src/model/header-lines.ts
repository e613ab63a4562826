// Headers as HTTP writes them, or as a browser's tools copy them: with name and value on alternate lines.

export interface HeaderLines {
  headers: Headers;
  /** What a browser's tools list beside the headers. */
  status?: string | undefined;
  url?: string;
  problem?: string;
}

const GENERAL = 'Request URL|Request Method|Status Code|Remote Address|Referrer Policy';
const NAME = `(${GENERAL}|:?[\\w!#$%&'*+.^\`|~-]+)`;
const LONE_NAME = new RegExp(`^${NAME}:?$`, 'i');
const NAME_AND_VALUE = new RegExp(`^${NAME}(?: *:|\\t)(.*)$`, 'i');
const TITLE = /^(General|Response Headers.*|Raw|View (source|parsed))$/i;
const REQUEST_TITLE = /^Request Headers/i;

export function readHeaderLines(text: string): HeaderLines {
  const all = text.split(/\r\n?|\n/).map((line, index) => ({ line: line.trim(), number: index + 1 }));
  const end = all.findIndex(({ line }) => REQUEST_TITLE.test(line));
  const lines = all.slice(0, end < 0 ? undefined : end).filter(({ line }) => !TITLE.test(line));
  const [first, second] = lines.filter(({ line }) => line !== '');
  const alternates = LONE_NAME.test(first?.line ?? '') && !/^[\w-]+:(\s|$)/.test(second?.line ?? 'none:');

  const found: HeaderLines = { headers: new Headers() };
  for (let next = lines.shift(); next; next = lines.shift()) {
    if (next.line === '') continue;
    const match = (alternates ? LONE_NAME : NAME_AND_VALUE).exec(next.line);
    const [name, value] = [match?.[1]?.toLowerCase(), (alternates ? lines.shift()?.line : match?.[2])?.trim()];
    if (name === undefined || value === undefined) {
      const form = alternates ? 'a name with its value on the next line' : 'of the form “name: value”';
      return { ...found, problem: `Line ${next.number} is not ${form}.` };
    }
    const isStatus =
      name === 'status code' || name === ':status' || (/^status(code)?$/.test(name) && /^\d{3}/.test(value));
    if (isStatus) found.status = /\d{3}/.exec(value)?.[0] ?? value;
    else if (name === 'request url') found.url = value;
    else if (!/^:| /.test(name)) found.headers.append(name, value.replace(/[^\t -~]/g, '?'));
  }
  return found;
}
