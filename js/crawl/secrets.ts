// What must never reach a store.
import type { Policy } from '../policy.js';
import type { HeadersInit } from '../web-types.js';

export { withoutPasswords } from '../driver/message.js';

export type IsSecret = (header: string) => boolean;

/** Wider than what a redirect drops, since a file outlives the run and gets shared. */
const SECRET_NAME =
  /^(?:set-)?cookie$|auth(?!enticate$)|token|secret|passw|session|credential|(?:api|access|subscription)[-_]?key/;

/** A test for header names in lower case. A name that is secret on any host is secret on all. */
export function secretTest(policy: Policy): IsSecret {
  const named = [policy, ...Object.values(policy.hosts ?? {})].flatMap(({ guard }) => guard?.secretHeaders ?? []);
  return (name) => SECRET_NAME.test(name) || named.some((each) => each.toLowerCase() === name);
}

export function withoutSecrets(headers: HeadersInit | undefined, isSecret: IsSecret): [string, string][] {
  return [...new Headers(headers)].filter(([name]) => !isSecret(name));
}
