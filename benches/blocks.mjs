// Scores block detectors on the corpus in ../shared/pages, or in the folder given, and times them in the same run.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import isAntibot from 'is-antibot';
import { detectBlock } from '../dist/esm/index.js';

const ROUNDS = 7;
const PHRASES = /captcha|access denied|unusual traffic|verify you are human/i;
const DETECTORS = {
  forbear: ({ bytes }) => detectBlock({ body: bytes, status: 200 }) !== null,
  'forbear, from text': ({ text }) => detectBlock({ body: text, status: 200 }) !== null,
  'four phrases': ({ text }) => PHRASES.test(text),
  'is-antibot': ({ text }) => isAntibot({ html: text, statusCode: 200, headers: {} }).detected,
};

const folder = process.argv[2] ?? fileURLToPath(new URL('../../shared/pages', import.meta.url));
const manifest = join(folder, 'manifest.jsonl');
if (!existsSync(manifest)) {
  console.error(`${manifest} is missing. Name the corpus: npm run score -- FOLDER`);
  process.exit(2);
}

// A sign-in page is a block only when a redirect led to it, which a saved body cannot show.
const pages = readFileSync(manifest, 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line))
  .filter(({ kind }) => kind !== 'login')
  .map(({ file, label }) => {
    const bytes = gunzipSync(readFileSync(join(folder, file)));
    return { file, isBlock: label === 'block', bytes, text: bytes.toString() };
  });
const blocks = pages.filter((page) => page.isBlock);
const ordinary = pages.filter((page) => !page.isBlock);

function share(among, detect) {
  const count = among.filter(detect).length;
  return `${count}/${among.length} (${((100 * count) / among.length).toFixed(1)}%)`;
}

/** The median over the rounds of the mean time for a page. */
function microseconds(detect) {
  const rounds = Array.from({ length: ROUNDS }, () => {
    const start = performance.now();
    pages.forEach(detect);
    return ((performance.now() - start) * 1000) / pages.length;
  });
  return rounds.sort((a, b) => a - b)[ROUNDS >> 1];
}

const results = Object.entries(DETECTORS).map(([name, detect]) => ({
  name,
  found: share(blocks, detect),
  alarms: share(ordinary, detect),
  time: microseconds(detect),
}));
const peer = results.at(-1).time;
const row = (name, ...cells) => console.log(name.padEnd(20) + cells.map((cell) => cell.padStart(18)).join(''));
row('', 'blocks found', 'false alarms', 'µs a page', 'vs is-antibot');
for (const { name, found, alarms, time } of results) {
  row(name, found, alarms, time.toFixed(0), `${(peer / time).toFixed(1)}x`);
}
for (const page of pages.filter((page) => DETECTORS.forbear(page) !== page.isBlock)) {
  console.log(`${page.isBlock ? 'missed' : 'false alarm'}: ${page.file}`);
}
