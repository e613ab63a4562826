// What is wrong with a record that is JSON, and still cannot be what was written. Each gives nothing for a sound one.
import type { Failure, StoredJob, Tries } from '../../crawl/store.js';
import { wasm } from '../../engine/wasm.js';
import { Engine } from '../../engine.js';
import type { HostState } from '../../types.js';

const isCount = (value: unknown, most = Number.MAX_SAFE_INTEGER): boolean =>
  Number.isInteger(value) && (value as number) >= 0 && (value as number) <= most;
const isText = (value: unknown): boolean => value === undefined || typeof value === 'string';
const wrong = (field: string): string => `its ${field} is not valid`;

/** A URL, method or header that could never be sent is the user's own, and fails by itself. */
export function jobFlaw(job: StoredJob): string | undefined {
  if (typeof job.url !== 'string') return wrong('url');
  if (job.method !== undefined && !/^[A-Z-]+$/.test(job.method)) return wrong('method');
  if (!isText(job.identity) || !isText(job.body)) return wrong('identity or body');
  if (job.idempotent !== undefined && typeof job.idempotent !== 'boolean') return wrong('idempotent');
  const { headerNames = [] } = job;
  if (!Array.isArray(headerNames) || !headerNames.every(isText)) return wrong('headerNames');
  try {
    if (job.headers !== undefined) new Headers(job.headers);
    if (job.bodyBase64 !== undefined) atob(job.bodyBase64);
  } catch {
    return 'its headers or its body are not valid';
  }
  return undefined;
}

export function failureFlaw(failure: Failure): string | undefined {
  if (!isCount(failure.at, 2 ** 40)) return wrong('at');
  if (!isCount(failure.attempts, 2 ** 31)) return wrong('attempts');
  if (failure.notBefore !== undefined && !isCount(failure.notBefore)) return wrong('notBefore');
  return typeof failure.reason === 'string' ? jobFlaw(failure) : wrong('reason');
}

export function triesFlaw(tries: Tries): string | undefined {
  try {
    const { at, notBefore, waitMs, ...spent } = tries;
    return wasm().progressFlaw({ job: { url: 'https://example.com/', ...spent }, at, notBefore }, waitMs, Date.now());
  } catch (error) {
    // The list of every reason would bury the one that is misspelt.
    return (error as Error).message.replace(/must be one of .*?, not /, 'cannot be ');
  }
}

/** A state of a newer version is no damage, and is left for the crawl to refuse. */
export function hostFlaws(): (record: { at: number; state: HostState }) => string | undefined {
  let engine: Engine | undefined;
  return ({ at, state }) => {
    try {
      engine ??= new Engine();
      // All under one name, so that they take no room.
      engine.restoreHost({ ...state, host: 'example.com' }, at);
      return undefined;
    } catch (error) {
      const { message } = error as Error;
      return message.includes('from a newer forbear') ? undefined : message;
    }
  };
}
