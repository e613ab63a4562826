// The engine's codes and numbers, as people say them.
import type { SimulatedHost } from 'forbear/testing';

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${Number((ms / 1000).toFixed(1))} s`;
  const seconds = Math.round(ms / 1000);
  const [whole, rest, units] =
    seconds < 3600
      ? [Math.floor(seconds / 60), seconds % 60, ['min', 's']]
      : [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, ['h', 'min']];
  return `${whole} ${units[0]}${rest ? ` ${rest} ${units[1]}` : ''}`;
}

export const rate = (perSecond: number): string =>
  perSecond < 0.1 ? `${Number((60 * perSecond).toPrecision(2))}/min` : `${Number(perSecond.toPrecision(2))}/s`;

export const count = (value: number): string => value.toLocaleString('en');

const sentence = (code: string): string => code.charAt(0).toUpperCase() + code.slice(1).replaceAll('_', ' ');

const STATUSES: Record<number, string> = {
  200: 'OK',
  403: 'Forbidden',
  429: 'Too Many Requests',
  502: 'Bad Gateway',
  503: 'Service Unavailable',
};

export const outcomeWords = (outcome: number | string): string =>
  typeof outcome === 'number' ? `${outcome} ${STATUSES[outcome] ?? ''}`.trim() : sentence(outcome);

export function actionWords(action: string, waitMs?: number): string {
  if (action === 'wait') return `Retry in ${duration(waitMs ?? 0)}`;
  if (action === 'dead_letter') return 'Set aside for later';
  return action === 'follow' ? 'Follow the redirect' : sentence(action);
}

const REASONS: Record<string, string> = {
  ok: 'Nothing is wrong with it.',
  held: 'It is far out of character for this host, so it may be a block page.',
  redirect: 'It points to another URL.',
  not_found: 'The page does not exist, so asking again will not help.',
  forbidden: 'A plain refusal of this URL.',
  client_error: 'The request itself is at fault.',
  server_error: 'The server failed in a way that may pass.',
  rate_limited: 'The host says that we are too fast.',
  blocked: 'This is a block page, not content.',
  geo_blocked: 'The site refuses this country or region, and waiting will not help.',
  login_required: 'It leads to a sign-in page.',
  connect_failed: 'The connection was refused.',
  connection_lost: 'The connection broke before an answer came.',
  body_cut: 'The body stopped short.',
  timeout: 'The host went silent, or slowed to a trickle.',
  attempts_spent: 'This URL has had all its attempts.',
  server_wait: 'The server asked for a wait, which holds for the whole host.',
  breaker_open: 'The host is down, so its work is parked.',
  quota_spent: 'The host’s quota is used up for now.',
  retry_budget: 'The host has had its share of retries for now.',
  plain_ok: 'The status is 200, and the loop looks no further.',
  plain_backoff: 'This request backs off. The other workers carry on.',
  plain_retry_after: 'This request obeys Retry-After. The other workers carry on.',
};

export const reasonWords = (reason: string): string => REASONS[reason] ?? `${sentence(reason)}.`;

/** Where a reason means more for a page that has ended than for one that waits. */
const DROPS: Record<string, string> = {
  blocked: 'The host kept blocking for longer than the patience.',
  breaker_open: 'The host stayed down for longer than the patience.',
  rate_limited: 'The host kept refusing for longer than the patience.',
  server_wait: 'The server asked for a longer wait than the policy sits out.',
  quota_spent: 'The quota returns later than the policy waits for.',
  attempts_spent: 'Every attempt failed.',
};

export const dropWords = (reason: string): string => DROPS[reason] ?? reasonWords(reason);

/** What is special about a host, in a few words. */
export function describeHost({ limit, limits, ban, changes, outages, faults }: SimulatedHost, pages: number): string {
  const traits: string[] = [];
  const [change, outage] = [changes?.[0], outages?.[0]];
  if (limit && 'perSecond' in limit)
    traits.push(`allows ${limit.perSecond}/s${limit.burst ? ` and a burst of ${limit.burst}` : ''}`);
  if (change?.limit && 'perSecond' in change.limit) {
    traits.push(`${change.limit.perSecond}/s after ${duration(change.afterMs)}`);
  }
  const [quota] = limits ?? [];
  if (quota && 'requests' in quota) traits.push(`allows ${count(quota.requests)} every ${duration(quota.windowMs)}`);
  const refusing = limit ?? change?.limit ?? quota;
  if (refusing) {
    const { refuseWith = 429, retryAfter } = refusing;
    const status = retryAfter ? `${refuseWith} and Retry-After` : `a bare ${refuseWith}`;
    const fault = refuseWith === 'reset' ? 'a reset' : 'a block page';
    traits.push(`refuses with ${typeof refuseWith === 'number' ? status : fault}`);
  }
  if (ban) traits.push(`bans for ${duration(Number(ban.forMs))} at refusal ${ban.strikes}`);
  if (outage) traits.push(`down for ${duration(outage.forMs ?? 0)} after ${duration(outage.afterMs ?? 0)}`);
  const faulty = Object.values(faults ?? {}).reduce((sum: number, chance = 0) => sum + chance, 0);
  if (faulty) traits.push(`${Number((100 * faulty).toFixed(1))}% of requests fail`);
  return [`${count(pages)} ${pages === 1 ? 'page' : 'pages'}`, ...(traits.length > 0 ? traits : ['healthy'])].join(
    ' · ',
  );
}
