// What curl prints, with `-i`, `-v` or `-L`, and with its progress meter or its prompt mixed in.

export interface Head {
  status: string;
  /** One header a line. */
  headers: string;
}

export interface Transcript {
  /** In order, with any from a proxy or an interim answer. */
  heads: Head[];
  body: string;
  url: string | undefined;
}

const STATUS_LINE = /^\s*(?:< )?HTTP\/[\d.]+ +(\d{3})\b/;
const METER_TITLE = /^ *(% Total +% Received.*|Dload +Upload.*)\n?/gm;
/** Eight sizes, three times and a speed. What follows it may be on the same line. */
const METER_ROW = /(?: {0,3}\d{1,3}(?: +[\d.]+[kMGT]?){7}(?: +[\d-]+:[\d:-]+){0,3} +[\d.]+[kMGT]?\n?)/g;
/** What `-v` says beside the response. */
const CHATTER = /^(\* |\*$|> |>$|[{}] \[\d+ bytes data\]|(Note|Warning): )/;
/** What `--trace-time` puts before each of those lines. */
const TRACE_TIME = /^\d\d:\d\d:\d\d\.\d{6} (?=[*<>{}])/gm;
/** A command, after any prompt, and the lines that carry it on. */
const COMMAND = /^(?:[^<{]{0,80}[$%#>❯] *)?curl(?:\.exe)? (?:.*\\\n)*.*\n/m;
const FAILURE = /curl: \(\d+\) .*/;
const MARKUP = /^\s*(<[!?a-z]|[{[]\s*["{[])/i;

function askedUrl(command: string | undefined, lines: string[]): string | undefined {
  const typed = /https?:\/\/[^\s'"]+/.exec(command ?? '')?.[0];
  const start = lines.findIndex((line) => /^> [A-Z]+ \//.test(line));
  const host = lines.slice(start).find((line) => /^> host: /i.test(line));
  return start >= 0 && host ? `https://${host.slice('> host: '.length).trim()}${lines[start]?.split(' ')[2]}` : typed;
}

/** Takes the heads that follow each other from the start of `lines`. */
function plainHeads(lines: string[]): Pick<Transcript, 'heads' | 'body'> {
  const heads: Head[] = [];
  for (let rest = lines; ; ) {
    const start = rest.findIndex((line) => line.trim() !== '');
    const status = STATUS_LINE.exec(rest[start] ?? '')?.[1];
    if (!status) return { heads, body: rest.join('\n') };
    const gap = rest.findIndex((line, index) => index > start && (line.trim() === '' || STATUS_LINE.test(line)));
    const end = gap < 0 ? rest.length : gap;
    heads.push({ status, headers: rest.slice(start + 1, end).join('\n') });
    rest = rest.slice(rest[end]?.trim() ? end : end + 1);
  }
}

function verboseHeads(lines: string[]): Pick<Transcript, 'heads' | 'body'> {
  const heads: { status: string; lines: string[] }[] = [];
  let [isInHead, body] = [false, [] as string[]];
  for (const line of lines) {
    const status = line.startsWith('< ') && STATUS_LINE.exec(line)?.[1];
    if (status) {
      heads.push({ status, lines: [] });
      [isInHead, body] = [true, []];
    } else if (isInHead && line.trim() === '<') isInHead = false;
    else if (isInHead && line.startsWith('< ')) heads.at(-1)?.lines.push(line.slice(2));
    else if (!isInHead && !CHATTER.test(line)) body.push(line.replace(/\* Connection #\d+ .*/, ''));
  }
  // With `-i` as well, the heads come once more.
  return {
    heads: heads.map(({ status, lines }) => ({ status, headers: lines.join('\n') })),
    body: plainHeads(body).body,
  };
}

/** The responses in `text`; or why it cannot be read; or `undefined`, if it is no transcript at all. */
export function readTranscript(given: string): Transcript | string | undefined {
  if (MARKUP.test(given)) return undefined;
  let text = given
    .replace(/^\uFEFF/, '')
    .replace(/\r\n?/g, '\n')
    .replace(TRACE_TIME, '');
  const hasMeter = text.includes('% Received');
  if (hasMeter) text = text.replace(METER_TITLE, '').replace(METER_ROW, '');
  else text = text.replace(new RegExp(`^(?:${METER_ROW.source})+`), '');
  const typed = COMMAND.exec(text);
  const command = typed && text.slice(0, typed.index).trim() === '' ? typed[0] : undefined;
  const lines = text.replace(command ?? '', '').split('\n');

  const first = lines.findIndex((line) => STATUS_LINE.test(line));
  const isCurl = hasMeter || command !== undefined || /^(\* +(Trying|Host|Connected|Could not) |curl: \()/.test(text);
  if (first < 0 && !isCurl) return undefined;
  const failure = FAILURE.exec(text)?.[0];
  if (failure) return `curl did not get a whole response: “${failure.slice(0, 120)}”.`;
  if (first < 0) return 'This is output of curl with no status line. Run it with -i.';

  const isVerbose = lines[first]?.startsWith('< ');
  const stranger = lines.slice(0, first).find((line) => line.trim() !== '' && !CHATTER.test(line));
  if (stranger !== undefined && !isVerbose)
    return `There is a status line, but “${stranger.trim().slice(0, 40)}” comes before it. Paste from the status line on.`;
  return { ...(isVerbose ? verboseHeads : plainHeads)(lines.slice(first)), url: askedUrl(command, lines) };
}
