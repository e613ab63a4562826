// Scores both detectors on the corpus in ../shared/pages-wide, kind by kind. Given the folder of an earlier build, it
// also times a scan for blocks and junk beside that build's scan for blocks alone.
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { detectBlock, detectJunk, Engine } from '../dist/esm/index.js';
import { CORPUS, readCorpus } from './corpus.mjs';
import { race } from './speed/measure.mjs';

const pages = readCorpus(`${CORPUS}-wide`);
if (!pages) {
  console.error(`There is no corpus in ${CORPUS}-wide`);
  process.exit(2);
}

const rows = {};
for (const { label, kind, bytes: body } of pages) {
  const [block, junk] = [detectBlock({ body }), detectJunk({ body })];
  const name = kind ? `${label}: ${kind}` : label;
  rows[name] ??= { pages: 0, 'called a block': 0, 'called junk': 0, 'of that kind': 0 };
  const marks = [true, block, junk, kind && (block ?? junk)?.kind === kind];
  for (const [at, column] of Object.keys(rows[name]).entries()) rows[name][column] += marks[at] ? 1 : 0;
}
console.table(rows);

/** As a crawl does it, with the hashes by which it compares pages. A new host each time keeps pauses out of the way. */
function reporter(engine) {
  let hosts = 0;
  return ({ body }) =>
    engine.report(engine.admit({ url: `https://h${hosts++}.test/` }, 0).permit, { status: 200, body }, 0);
}

if (process.argv[2]) {
  const earlier = await import(pathToFileURL(join(resolve(process.argv[2]), 'dist/esm/index.js')));
  const policy = { block: { canary: true } };
  for (const [name, form, now, before] of [
    ['detectJunk, from bytes', 'bytes', detectJunk, earlier.detectBlock],
    ['detectJunk, from text', 'text', detectJunk, earlier.detectBlock],
    [
      'admit and report',
      'bytes',
      reporter(new Engine({ ...policy, junk: 'flag' })),
      reporter(new earlier.Engine(policy)),
    ],
  ]) {
    const over = (scan) => () => pages.map((page) => scan({ body: page[form] }));
    const { ours, peer } = await race({ ours: over(now), peer: over(before) }, { count: pages.length, rounds: 7 });
    console.log(`${name}: ${ours.toFixed(0)} µs beside ${peer.toFixed(0)} µs, ${(ours / peer).toFixed(2)}×`);
  }
}
