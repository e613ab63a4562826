import type { Spool } from '../driver/download.js';
import type { IsSecret } from './secrets.js';

/** The store's spool as a visit uses it: no secret gets in, and its errors stop the crawl and are no URL's fault. */
export function guarded(spool: Spool, isSecret: IsSecret, stop: (error: unknown) => void): Spool {
  const guard = <T>(work: () => T): T => {
    try {
      return work();
    } catch (error) {
      stop(error);
      throw error;
    }
  };
  return {
    find: () => guard(() => spool.find()),
    begin: ({ status, headers }) =>
      guard(() => spool.begin({ status, headers: new Headers([...headers].filter(([name]) => !isSecret(name))) })),
    write: (offset, chunk) => guard(() => spool.write(offset, chunk)),
    read: (offset, end) => guard(() => spool.read(offset, end)),
    drop: () => guard(() => spool.drop()),
  };
}
