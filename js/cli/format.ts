// Numbers, times and other people's text, made fit to show.

export function count(value: number): string {
  return String(Math.round(value)).replace(/\B(?=(?:\d{3})+$)/g, ',');
}

export function plural(value: number, noun: string, many = `${noun}s`): string {
  return `${count(value)} ${value === 1 ? noun : many}`;
}

export function percent(ratio: number): string {
  const value = ratio * 100;
  // Rounded towards the middle, so that one failure in a million is neither 0% nor 100%.
  if (value > 0 && value < 0.1) return '<0.1%';
  if (value > 99 && value < 100) return `${Math.floor(value * 10) / 10}%`;
  return `${Number(value.toFixed(value < 10 ? 1 : 0))}%`;
}

export function duration(ms: number): string {
  if (ms < 999.5) return `${Number(ms.toFixed(ms < 10 ? 1 : 0))} ms`;
  if (ms < 9950) return `${Number((ms / 1000).toFixed(1))} s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds} s`;
  const pair = (total: number, large: string, small: string): string =>
    `${count(Math.floor(total / 60))} ${large}${total % 60 ? ` ${total % 60} ${small}` : ''}`;
  return seconds < 3600 ? pair(seconds, 'min', 's') : pair(Math.round(seconds / 60), 'h', 'min');
}

export function dateTime(ms: number): string {
  const date = new Date(ms);
  return Number.isNaN(date.getTime()) ? 'never' : `${date.toISOString().slice(0, 19).replace('T', ' ')} UTC`;
}

/** Shows control characters instead of obeying them: a server's text must not move the cursor or reverse a line. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, (character) =>
    character === '\t' ? ' ' : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function shorten(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, Math.max(0, length - 1))}…` : text;
}

/** Fills lines with `parts`, each of which stays whole. `widthOf` is for parts that hold colour codes. */
export function fill(parts: string[], gap: string, columns: number, widthOf = (text: string) => text.length): string[] {
  const lines: string[] = [];
  for (const part of parts) {
    const joined = `${lines.at(-1)}${gap}${part}`;
    if (lines.length > 0 && widthOf(joined) <= columns) lines[lines.length - 1] = joined;
    else lines.push(part);
  }
  return lines;
}

export const wrap = (text: string, columns: number): string[] =>
  fill(text.split(' '), ' ', columns).map((line) => line.trim());

/** For any text that may hold a URL, even a broken one. */
export function hidePasswords(text: string): string {
  return text.replace(/([^\s/:@]{1,256}):(?!\/\/)(?:[^\s/]{1,1024}|(?!\d+\/)\S{1,1024}?)@/g, '$1:***@');
}

/** A command as the user would type it. Under npm, the program is not on their PATH. */
export function commandLine(command: string, argument: string): string {
  return `${process.env.npm_command ? 'npx ' : ''}forbear ${command} ${shellWord(argument)}`;
}

function shellWord(word: string): string {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  return process.platform === 'win32' ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`;
}
