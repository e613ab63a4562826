// Numbers and host names as people type them.

const GROUPED = /^[1-9]\d{0,2}([,_\s]\d{3})+(\.\d+)?$/;
const HOST = /^(\[[\da-f:]+\]|[\w-]+(\.[\w-]+)*)(:\d+)?$/;

/** Reads `1,000` and `0,5` too. A blank is 0, and what is no number is `NaN`. */
export function numberOf(given: string): number {
  const text = given.trim();
  return Number(GROUPED.test(text) ? text.replace(/[,_\s]/g, '') : text.replace(/^(\d+),(\d+)$/, '$1.$2'));
}

/** The name as a URL spells it, if it is one. A scheme before it and a slash after it are let pass. */
export function hostOf(given: string): string | undefined {
  const name = given
    .trim()
    .replace(/^https?:\/\//i, '')
    .replace(/\/$/, '');
  if (/[/\\?#@\s]/.test(name) || !URL.canParse(`https://${name}`)) return undefined;
  const host = new URL(`https://${name}`).host.replace(/\.(?=$|:)/, '');
  return HOST.test(host) ? host : undefined;
}
