// Works out, from the first lines of a list, its delimiter, its header and its URL column.
import type { LineReader } from '../lines.js';
import { isComment, meantAsUrl, readUrl, tidy } from './cell.js';
import { chooseColumn, namesUrl, plainName } from './columns.js';
import { type ListOptions, SAMPLE_ROWS } from './entry.js';
import { filledCells, peekRow, type Row, splitLine } from './rows.js';

const DELIMITERS = ['\t', ';', ',', '|'];
const MAX_LINES_BEFORE_FIRST_URL = 1000;

export interface Layout {
  /** None for plain text. */
  delimiter: string | undefined;
  header: Row | undefined;
  column: number;
  /** Where the titles and the header end. */
  firstLine: number;
}

/** The start of the list, as read with one delimiter. */
interface Sample {
  delimiter: string | undefined;
  header: Row | undefined;
  /** The rows that hold a URL. */
  rows: Row[];
}

const holdsUrl = (row: Row): boolean => !isComment(row.text) && row.cells.some((cell) => readUrl(cell).url);

/** How many lines to judge by: up to the first URL, and then what has arrived anyway. */
async function sampleLength(lines: LineReader): Promise<number> {
  for (let ahead = 0; ahead < MAX_LINES_BEFORE_FIRST_URL; ahead++) {
    const line = await lines.peek(ahead);
    if (!line) return ahead;
    if (!isComment(line.text) && line.text.split(/[\t;,|"]/).some((cell) => readUrl(cell).url)) {
      return Math.min(lines.buffered, ahead + SAMPLE_ROWS);
    }
  }
  return MAX_LINES_BEFORE_FIRST_URL;
}

function findHeader(rows: Row[], column: string | undefined): Row | undefined {
  const data = rows.filter(holdsUrl);
  const width = data.at(-1)?.cells.length;
  const wanted = (cell: string): boolean =>
    column === undefined ? namesUrl(cell) : plainName(cell) === plainName(column);
  // A title may hold a URL too ("Source:,https://…"), but it is narrower than the header below it.
  const isAbove = (row: Row): boolean =>
    !data.some((other) => other.line < row.line && (row.cells.length === 1 || filledCells(other) >= filledCells(row)));
  const candidates = rows.filter(
    (row) => filledCells(row) > 0 && !holdsUrl(row) && !row.cells.some(meantAsUrl) && isAbove(row),
  );
  // Of two rows, the header is the one that fills more of the table's width; then the lower one.
  const best = (from: Row[]): Row | undefined => from.sort((a, b) => filledCells(a) - filledCells(b)).at(-1);
  const fits = (row: Row): boolean => row.cells.length === width;
  // Alone on its line, only a plain name is a header. Anything else may be a URL gone wrong, and gets a remark.
  const isName = (row: Row): boolean =>
    row.cells.length > 1 || column !== undefined || tidy(row.text).split(/[\s_-]+/).length <= 2;
  const named = candidates.filter((row) => row.cells.some(wanted) && isName(row));
  const prose = (row: Row): boolean => isComment(row.text) && (!fits(row) || width === 1);
  const beforeData = (row: Row): boolean => row.line < (data[0]?.line ?? 0);
  return (
    best(named.filter((row) => !prose(row))) ??
    best(candidates.filter((row) => fits(row) && width !== 1 && beforeData(row) && !isComment(row.text)))
  );
}

async function sample(
  lines: LineReader,
  length: number,
  delimiter: string | undefined,
  column?: string,
): Promise<Sample> {
  const rows: Row[] = [];
  for (let ahead = 0; ahead < length; ) {
    const row = (await peekRow(lines, ahead, delimiter)) as Row;
    rows.push(row);
    ahead += row.span;
  }
  const header = findHeader(rows, column);
  return { delimiter, header, rows: rows.filter((row) => row.line > (header?.line ?? 0) && holdsUrl(row)) };
}

const beforeRemark = (text: string): string => text.replace(/\s+#.*/, '');

/** Commas, semicolons and bars also occur inside URLs: `https://example.com/@51.5,-0.1` is no table. */
function couldBeOneUrl(row: Row, delimiter: string): boolean {
  const text = tidy(row.text);
  const secondUrl = row.cells.slice(1).some((cell) => /^https?:\/\//i.test(cell));
  return !/[\s"]/.test(beforeRemark(text)) && !text.endsWith(delimiter) && !secondUrl && !!readUrl(text).url;
}

/** How strongly a sample speaks for its delimiter: 0 if it does not. */
function score({ delimiter, header, rows }: Sample, options: ListOptions): number {
  if (delimiter === undefined) return 0;
  const split = rows.filter((row) => row.cells.length > 1);
  if (header && header.cells.length > 1) {
    const matching = rows.filter((row) => row.cells.length === header.cells.length);
    // "Links, as of May" above plain URLs is a title, not a header.
    const credible = split.length * 2 >= rows.length || header.cells.some((cell) => plainName(cell) === 'url');
    if (credible) return 2 * SAMPLE_ROWS + matching.length + split.length;
  }
  if (header?.cells.length === 1 && plainName(header.text) === 'url' && delimiter !== '\t') return 0;
  const even = split.length === rows.length && rows.every((row) => row.cells.length === rows[0]?.cells.length);
  const declared = options.column !== undefined || (even && /\.csv$/i.test(options.name));
  const telling = split.filter((row) => declared || !couldBeOneUrl(row, delimiter));
  return telling.length > 0 && split.length * 2 > rows.length ? split.length + telling.length : 0;
}

/** With no header, `https://example.com/a,1` on every line can be read two ways. Says which was taken. */
function remarkOnDoubt(taken: Sample, commas: Sample, options: ListOptions): void {
  const [first] = commas.rows;
  const doubtful = commas.rows.every((row) => beforeRemark(row.text).includes(',') && couldBeOneUrl(row, ','));
  if (!first || !doubtful || taken.header || options.column !== undefined) return;
  const message =
    taken.delimiter === ','
      ? 'read as a table, so each URL ends at its first comma; if the commas belong to the URLs, name the file .txt'
      : 'read as whole URLs, commas included; if this is a table, give --column 1';
  options.onRemark({ line: first.line, text: first.text, message, bad: false });
}

export async function findLayout(lines: LineReader, options: ListOptions): Promise<Layout> {
  // Excel reads and writes a first line such as `sep=;`.
  const declared = /^"?sep=(.)"?[\t;,]*$/i.exec((await lines.peek())?.text ?? '')?.[1];
  if (declared) lines.skip(1);
  const length = await sampleLength(lines);

  const unsplit = await sample(lines, length, undefined, options.column);
  let best = declared ? await sample(lines, length, declared, options.column) : unsplit;
  let bestScore = 0;
  for (const delimiter of declared ? [] : DELIMITERS) {
    const candidate = await sample(lines, length, delimiter, options.column);
    const points = score(candidate, options);
    // A delimiter that spoils URLs is none, unless a header vouches for it.
    const spoils = !candidate.header && candidate.rows.length < unsplit.rows.length;
    if (points > bestScore && !spoils) [best, bestScore] = [candidate, points];
  }

  if (!declared) remarkOnDoubt(best, await sample(lines, length, ','), options);

  const { delimiter, header, rows } = best;
  const headerCells = delimiter === undefined && header ? splitLine(header.text, '\n') : header?.cells;
  const names = (headerCells ?? []).map((name, index) => tidy(index === 0 ? name.replace(/^\s*#\s*(?=\S)/, '') : name));
  const cells = rows.map((row) => row.cells);
  return {
    delimiter,
    header,
    column: chooseColumn(names, cells, options.column, options.name),
    firstLine: header ? header.line + header.span : (rows[0]?.line ?? 0),
  };
}
