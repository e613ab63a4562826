import { wasm } from '../../engine/wasm.js';
import { GuardError } from '../../errors.js';

/** The addresses of a URL's host that may be dialled. It throws, saying why, if there is none. */
export function permitted(url: URL, addresses: string[], allow: readonly string[]): string[] {
  const refusals = addresses.map((address) => wasm().addressRefusal(address, allow.join(' ')));
  const passed = addresses.filter((_, index) => refusals[index] === undefined);
  if (passed.length > 0) return passed;
  const isLiteral = url.hostname.replace(/[[\]]/g, '') === addresses[0];
  const subject = isLiteral ? `${addresses[0]} is` : `${url.hostname} resolves to ${addresses[0]},`;
  throw new GuardError('address_refused', `${subject} ${refusals[0]}, and guard.allow does not list it`);
}
