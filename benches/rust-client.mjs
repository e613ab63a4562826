// A Rust program as a client of the gauntlet, with the options that forbear has there in JavaScript.
import { runClient } from '../scripts/reqwest.mjs';

export const clientFor = (program, kind, optionsFor) => (job) => {
  const { urls, method, concurrency, signal, deliver } = job;
  const policy = optionsFor(job);
  // Options that are read from JSON start from the defaults of a call.
  if (kind === 'crawl') Object.assign(policy, { watchNetwork: true, block: { ...policy.block, canary: true } });
  const work = { kind, urls, method, policy, concurrency, secondPass: false };
  return runClient(program, work, (url, body) => body !== null && deliver(url, body), signal);
};
