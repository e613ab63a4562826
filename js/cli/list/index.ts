// Reads a list of URLs in whatever form it was saved, as lazily as the form allows.
import { InputError } from '../errors.js';
import { LineReader } from '../lines.js';
import { isComment, readUrl, tidy } from './cell.js';
import { type ListJob, type ListOptions, SAMPLE_ROWS } from './entry.js';
import { readJsonArray, readJsonLines } from './json.js';
import { readTable } from './table.js';

export type { ListJob, ListOptions, Remark } from './entry.js';

type Reader = (lines: LineReader, options: ListOptions) => AsyncGenerator<ListJob>;

/** The content decides, not the file's name: a pipe has none, and many a `.csv` is plain text. */
async function readerFor(lines: LineReader, name: string): Promise<Reader> {
  let first = true;
  for (let ahead = 0; ahead < SAMPLE_ROWS; ahead++) {
    const line = await lines.peek(ahead);
    if (!line) break;
    const text = tidy(line.text);
    if (line.tooLong && first && /\.json$/i.test(name)) return readJsonArray;
    if (text === '' || isComment(text)) continue;
    if (/^\{\s*"/.test(text)) return readJsonLines;
    if (first && /^\[\s*(?:["{\]]|\/[/*]|$)/.test(text)) return readJsonArray;
    if (first && text === '{')
      throw new InputError(`${name} is one JSON object; a list is an array, or a record a line`);
    if (first && /^<(?:[?!]|html|urlset)/i.test(text))
      throw new InputError(`${name} is XML or HTML, not a list of URLs`);
    if (/[\t,;|]/.test(text) || readUrl(text).url) break;
    first = false;
  }
  return readTable;
}

export async function* readList(chunks: AsyncIterable<Buffer>, options: ListOptions): AsyncGenerator<ListJob> {
  const lines = new LineReader(chunks, options.name);
  const read = await readerFor(lines, options.name);
  yield* read(lines, options);
}
