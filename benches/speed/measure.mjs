// What the speed benchmarks share: rounds in which the contenders take turns, and CPU time as the measure.
import { spawnSync } from 'node:child_process';

export const median = (numbers) => [...numbers].sort((a, b) => a - b)[numbers.length >> 1];

/** The process's CPU time so far, in microseconds. Unlike the wall clock, it leaves out other programs. */
export function cpu() {
  const { user, system } = process.cpuUsage();
  return user + system;
}

/** Each contender does `count` operations a round. Gives each one's median CPU microseconds for one operation. */
export async function race(contenders, { count, rounds = 9 }) {
  const times = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = -2; round < rounds; round++) {
    for (const [name, work] of Object.entries(contenders)) {
      const start = cpu();
      await work(count);
      if (round >= 0) times[name].push((cpu() - start) / count);
    }
  }
  return Object.fromEntries(Object.entries(times).map(([name, each]) => [name, median(each)]));
}

/** Runs a module's text in a new process, beside the peers, and gives the JSON that it prints. */
export function inChild(source, flags = []) {
  const options = { cwd: new URL('.', import.meta.url), encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] };
  return JSON.parse(spawnSync(process.execPath, [...flags, '--input-type=module', '-e', source], options).stdout);
}

export function show(work, ours, peer, ratio, target) {
  console.log(`| ${work} | ${ours} | ${peer} | ${ratio.toFixed(ratio < 0.1 ? 3 : 2)}× | ${target} |`);
}

export const ENTRY = new URL('../../dist/esm/index.js', import.meta.url).href;
