// Whether the command line accounts for each URL once, and sends no POST twice, through seeded kills, stops, stalls and
// full disks. Usage: node benches/soak.mjs [SEEDS] [MISHAPS]
import { test } from 'node:test';
import { soak } from '../tests/js/cli/soak.mjs';

const [seeds = 3, rounds = 25] = process.argv.slice(2).map(Number);
for (let seed = 1; seed <= seeds; seed++)
  test(`seed ${seed}`, async (t) => t.diagnostic(await soak(t, { seed, rounds })));
