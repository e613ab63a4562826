import { detectBlock, Engine } from 'forbear';
import type { Exchange } from './pasted';

/** What a fresh engine with the default policy, and junk flagged, makes of each response in turn, up to the one that it does not follow. */
export function judge({ url, responses }: Exchange) {
  const engine = new Engine({ junk: 'flag' }, { seed: 1 });
  const now = Date.now();
  let job: Parameters<Engine['admit']>[0] = { url };
  for (const [index, response] of responses.entries()) {
    const step = engine.admit(job, now);
    if (step.action !== 'send') break;
    const decision = engine.report(step.permit, response, now);
    const asked = job.url;
    job = decision.job;
    if (decision.action === 'follow' && index < responses.length - 1) continue;
    const block =
      decision.events.find((event) => event.type === 'soft_block') ?? detectBlock({ ...response, url: asked });
    return { url: asked, response, block, decision };
  }
  return undefined;
}
