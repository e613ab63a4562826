// The names that the system's resolver tries before a name itself. In Kubernetes `db.prod` is first of all a service.

/** The system's own cap. */
const MOST_NDOTS = 15;

export interface SearchRules {
  domains: string[];
  /** A name with fewer dots is tried within each domain first. */
  ndots: number;
}

/** Reads resolv.conf, and the two variables that override it. Of several lines for one thing, the last counts. */
export function parseSearchRules(text: string, { LOCALDOMAIN, RES_OPTIONS = '' } = process.env): SearchRules {
  const linesOf = (keywords: string): string[] =>
    Array.from(text.matchAll(new RegExp(`^(?:${keywords})[ \\t]+([^#;\\n]*)`, 'gm')), ([, rest = '']) => rest);
  const list = LOCALDOMAIN ?? linesOf('search|domain').at(-1) ?? '';
  const options = [...linesOf('options'), RES_OPTIONS].join(' ');
  const ndots = Number([...options.matchAll(/\bndots:(\d+)/g)].at(-1)?.[1] ?? 1);
  const domains = list.split(/\s+/).map((domain) => domain.replace(/\.$/, ''));
  return { domains: domains.filter(Boolean), ndots: Math.min(ndots, MOST_NDOTS) };
}

export function namesBefore(hostname: string, { domains, ndots }: SearchRules): string[] {
  const isAbsolute = hostname.endsWith('.') || hostname.split('.').length > ndots;
  return isAbsolute ? [] : domains.map((domain) => `${hostname}.${domain}`);
}
