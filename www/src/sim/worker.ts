import { runPlainLoop } from './plain-loop';
import { runForbear } from './with-forbear';
import type { Comparison, World } from './world';

export type Answer = { comparison: Comparison } | { failure: string };

async function compare(world: World): Promise<Answer> {
  try {
    return { comparison: { world, forbear: await runForbear(world), plain: await runPlainLoop(world) } };
  } catch (error) {
    return { failure: (error as Error).message };
  }
}

self.onmessage = async ({ data }: MessageEvent<World>) => self.postMessage(await compare(data));
