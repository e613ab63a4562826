// Scores block detectors on the corpus in ../shared/pages, or in the folder given, and times them in the same run.
import isAntibot from 'is-antibot';
import { detectBlock } from '../dist/esm/index.js';
import { CORPUS, readCorpus } from './corpus.mjs';

const ROUNDS = 7;
const PHRASES = /captcha|access denied|unusual traffic|verify you are human/i;
const DETECTORS = {
  forbear: ({ bytes }) => detectBlock({ body: bytes, status: 200 }) !== null,
  'forbear, from text': ({ text }) => detectBlock({ body: text, status: 200 }) !== null,
  'four phrases': ({ text }) => PHRASES.test(text),
  'is-antibot': ({ text }) => isAntibot({ html: text, statusCode: 200, headers: {} }).detected,
};

const folder = process.argv[2] ?? CORPUS;
const pages = readCorpus(folder);
if (!pages) {
  console.error(`${folder} has no manifest.jsonl. Name the corpus: npm run score -- FOLDER`);
  process.exit(2);
}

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
