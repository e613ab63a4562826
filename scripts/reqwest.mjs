// The programs on forbear-reqwest that tests and benchmarks run.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { ROOT } from './setup.mjs';

/** Cargo compiles a dependency anew for each set of features, so all that needs reqwest is built with these flags. */
export const REQWEST_PACKAGES = ['--package', 'forbear-reqwest', '--package', 'rust-scraper', '--all-features'];

/** Builds them, and gives the path of each by its name. */
export function reqwestPrograms(...flags) {
  const args = [
    'build',
    '--locked',
    ...REQWEST_PACKAGES,
    ...flags,
    '--bins',
    '--examples',
    '--message-format=json-render-diagnostics',
  ];
  const output = execFileSync('cargo', args, { cwd: ROOT, encoding: 'utf8', stdio: 'pipe', maxBuffer: 1 << 26 });
  const built = output.trim().split('\n').map(JSON.parse);
  return Object.fromEntries(built.filter((each) => each.executable).map((each) => [each.target.name, each.executable]));
}

/** Runs crates/reqwest/examples/client.rs. `hear` gets each URL with its body, or with `null` and its error. */
export async function runClient(program, work, hear, signal) {
  const child = spawn(program, { env: {}, stdio: ['pipe', 'pipe', 'inherit'], signal });
  child.stdin.end(JSON.stringify(work));
  createInterface(child.stdout).on('line', (line) => signal?.aborted || hear(...JSON.parse(line)));
  const [code] = await once(child, 'close');
  if (code !== 0) throw new Error(`the client ended with ${code}`);
}
