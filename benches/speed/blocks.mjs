// The time to judge a saved page, beside is-antibot. Both are given the page as text.
import isAntibot from 'is-antibot';
import { detectBlock } from '../../dist/esm/index.js';
import { CORPUS, readCorpus } from '../corpus.mjs';
import { race, show } from './measure.mjs';

export async function blocks() {
  const pages = readCorpus(CORPUS);
  if (!pages) return console.error(`Skipped detectBlock: there is no corpus in ${CORPUS}`);
  const contenders = {
    ours: () => pages.map(({ text }) => detectBlock({ body: text, status: 200 })),
    peer: () => pages.map(({ text }) => isAntibot({ html: text, statusCode: 200, headers: {} })),
  };
  const { ours, peer } = await race(contenders, { count: pages.length, rounds: 7 });
  show(
    '`detectBlock`, a page of the corpus',
    `${ours.toFixed(0)} µs`,
    `is-antibot ${peer.toFixed(0)} µs`,
    ours / peer,
    'at most 0.05×',
  );
}
