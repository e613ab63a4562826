// What must never reach a store.
import { wasm } from '../engine/wasm.js';
import type { Policy } from '../policy.js';
import type { HeadersInit } from '../web-types.js';

export { withoutPasswords } from '../driver/message.js';

export type IsSecret = (header: string) => boolean;

/** A test for header names in lower case. A name that is secret on any host is secret on all. */
export function secretTest(policy: Policy): IsSecret {
  const named = [policy, ...Object.values(policy.hosts ?? {})].flatMap(({ guard }) => guard?.secretHeaders ?? []);
  return (name) => wasm().isSecretName(name) || named.some((each) => each.toLowerCase() === name);
}

export function withoutSecrets(headers: HeadersInit | undefined, isSecret: IsSecret): [string, string][] {
  return [...new Headers(headers)].filter(([name]) => !isSecret(name));
}
