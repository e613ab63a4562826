// Runs the criterion benchmark in benches/native, and reads its medians.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, run } from '../../scripts/setup.mjs';
import { show } from './measure.mjs';

export function native() {
  const cwd = join(ROOT, 'benches', 'native');
  const home = join(cwd, 'target', 'criterion');
  run('cargo', ['bench', '--quiet', '--locked'], { cwd, env: { ...process.env, CRITERION_HOME: home } });
  const time = (name) => JSON.parse(readFileSync(join(home, name, 'new', 'estimates.json'))).median.point_estimate;
  const [ours, peer] = [time('forbear'), time('governor')];
  show(
    '`admit` + `report` in Rust, 1,000 hosts',
    `${ours.toFixed(0)} ns`,
    `governor ${peer.toFixed(0)} ns`,
    ours / peer,
    'at most 3×',
  );
}
