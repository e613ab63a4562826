import { CsvError, parse } from 'csv-parse/sync';
import { type LineReader, MAX_LINE_BYTES } from '../lines.js';
import { isComment, tidy } from './cell.js';

/** A quote still open after this many lines was a slip: its line is reported, and the next is read afresh. */
const MAX_LINES_PER_ROW = 500;

export interface Row {
  line: number;
  /** How many lines it covers. */
  span: number;
  text: string;
  cells: string[];
  problem?: string;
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
  return cells === 'open' ? undefined : cells;
}

/** The row that starts `ahead` lines on. With no delimiter, a line is one cell. */
export async function peekRow(lines: LineReader, ahead: number, delimiter?: string): Promise<Row | undefined> {
  const first = await lines.peek(ahead);
  if (!first) return undefined;
  const row: Row = { line: first.number, span: 1, text: first.text, cells: [] };
  if (first.tooLong) return { ...row, problem: `a line may have at most ${MAX_LINE_BYTES} bytes` };
  const cells = delimiter === undefined ? [row.text] : splitLine(row.text, delimiter);
  if (cells || delimiter === undefined || isComment(row.text)) return { ...row, cells: cells ?? [] };

  let text = row.text;
  for (let span = 2; span <= MAX_LINES_PER_ROW && text.length <= MAX_LINE_BYTES; span++) {
    const next = await lines.peek(ahead + span - 1);
    if (!next || next.tooLong) break;
    text += `\n${next.text}`;
    const joined = next.text.includes('"') ? parseQuoted(text, delimiter, false) : 'open';
    if (joined === 'malformed') break;
    if (joined !== 'open') return { ...row, span, cells: joined };
  }
  return { ...row, problem: 'a quote is opened and not closed' };
}

export function filledCells(row: Row): number {
  return row.cells.filter((cell) => tidy(cell) !== '').length;
}
