import { CsvError, parse } from 'csv-parse/sync';
import { type LineReader, MAX_LINE_BYTES } from '../lines.js';
import { isComment, readUrl, tidy } from './cell.js';

/** A quote still open after this many lines was a slip: its line is reported, and the next is read afresh. */
const MAX_LINES_PER_ROW = 500;

export interface Row {
  line: number;
  /** How many lines it covers. */
  span: number;
  text: string;
  cells: string[];
  problem?: string;
  /** It could be read two ways, and this says which was taken. */
  doubt?: string;
}

/** The cells of one record, or why its quotes make no sense. */
function parseQuoted(text: string, delimiter: string, relaxed: boolean): string[] | 'open' | 'malformed' {
  try {
    const records = parse(text, { delimiter, trim: true, relax_quotes: relaxed, record_delimiter: '\n' });
    return records.length === 1 ? (records[0] as string[]) : 'malformed';
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    return error.code === 'CSV_QUOTE_NOT_CLOSED' ? 'open' : 'malformed';
  }
}

/** The cells of a line, or `undefined` if it ends inside quotes. */
export function splitLine(text: string, delimiter: string): string[] | undefined {
  if (!text.includes('"')) return text.split(delimiter);
  let cells = parseQuoted(text, delimiter, false);
  if (cells === 'malformed') cells = parseQuoted(text, delimiter, true);
  if (cells === 'malformed') return text.split(delimiter);
  if (cells === 'open') return undefined;
  // In a line of tabs, two stray quotes can pass for a pair, and fold the URL between them into their cell.
  const hidesUrl = (cell: string): boolean => cell.includes('\t') && literally(cell, '\t').urlAt >= 0;
  return delimiter === '\t' && cells.some(hidesUrl) ? text.split(delimiter) : cells;
}

/** The cells of a line in which quotes mean nothing, and the first of them that is a URL. */
function literally(text: string, delimiter: string): { cells: string[]; urlAt: number } {
  const cells = text.split(delimiter);
  return { cells, urlAt: cells.findIndex((cell) => readUrl(cell).url) };
}

/** Whether lines that a pair of quotes would make one record are rows of their own, as in data that never quotes. */
function areRows(texts: string[], record: string[], delimiter: string): boolean {
  const rows = texts.filter((text) => tidy(text) !== '').map((text) => literally(text, delimiter));
  // A cell may well hold a comma, but hardly ever a tab.
  if (delimiter === '\t')
    return record.some((cell) => cell.includes('\t')) && rows.filter(({ urlAt }) => urlAt >= 0).length > 1;
  return rows.every(
    ({ cells, urlAt }) => urlAt >= 0 && urlAt === rows[0]?.urlAt && cells.length === rows[0].cells.length,
  );
}

/** The row that starts `ahead` lines on. With no delimiter, a line is one cell. */
export async function peekRow(lines: LineReader, ahead: number, delimiter?: string): Promise<Row | undefined> {
  const first = await lines.peek(ahead);
  if (!first) return undefined;
  const row: Row = { line: first.number, span: 1, text: first.text, cells: [] };
  if (first.tooLong) return { ...row, problem: `a line may have at most ${MAX_LINE_BYTES} bytes` };
  const cells = delimiter === undefined ? [row.text] : splitLine(row.text, delimiter);
  if (cells || delimiter === undefined || isComment(row.text)) return { ...row, cells: cells ?? [] };

  const alone = literally(row.text, delimiter);
  let text = row.text;
  for (let span = 2; span <= MAX_LINES_PER_ROW && text.length <= MAX_LINE_BYTES; span++) {
    const next = await lines.peek(ahead + span - 1);
    if (!next || next.tooLong) break;
    text += `\n${next.text}`;
    const joined = next.text.includes('"') ? parseQuoted(text, delimiter, false) : 'open';
    if (joined === 'malformed') break;
    if (joined === 'open') continue;
    if (!areRows(text.split('\n'), joined, delimiter)) return { ...row, span, cells: joined };
    const doubt = `its quote is taken as text: the lines up to the closing one, ${next.number}, each look like a row`;
    return { ...row, cells: alone.cells, doubt: delimiter === '\t' ? undefined : doubt };
  }
  if (delimiter === '\t' && alone.urlAt >= 0) return { ...row, cells: alone.cells };
  return { ...row, problem: 'a quote is opened and not closed' };
}

export function filledCells(row: Row): number {
  return row.cells.filter((cell) => tidy(cell) !== '').length;
}
