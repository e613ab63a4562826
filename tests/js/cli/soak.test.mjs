import { test } from 'node:test';
import { soak } from './soak.mjs';

const skip = process.platform === 'win32';

test('through kills, stops, stalls and a full disk, each URL ends once and no POST goes twice', { skip }, async (t) => {
  t.diagnostic(await soak(t, { seed: Number(process.env.SEED ?? 1), rounds: 5 }));
});
