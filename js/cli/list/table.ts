// Plain text, CSV and TSV. Plain text is a table with one column.
import type { LineReader } from '../lines.js';
import { isComment, meantAsUrl, type Reading, readUrl, tidy } from './cell.js';
import { plainName } from './columns.js';
import { rowData } from './data.js';
import type { ListJob, ListOptions } from './entry.js';
import { findLayout, type Layout } from './layout.js';
import { filledCells, peekRow, type Row } from './rows.js';

/** A line of plain text may have a bullet before its URL, and a comment after it. */
function readTextLine(text: string, { header }: Layout): Reading {
  const line = tidy(text)
    .replace(/\s+(?:#|\/\/\s).*/, '')
    .replace(/^(?:[-*•]|\d+[.)])\s+/, '');
  const quoted = /^".*"$/.test(line);
  const reading = readUrl(quoted ? line.replaceAll('""', '"') : line);
  if (reading.url && !header && !quoted && /\s/.test(line)) {
    return { problem: 'there is a space in or after the URL; write it as %20, or start a remark with #' };
  }
  return reading;
}

function isHeaderAgain(row: Row, { header, column }: Layout): boolean {
  return header !== undefined && plainName(row.cells[column] ?? '') === plainName(header.cells[column] ?? '\n');
}

export async function* readTable(lines: LineReader, options: ListOptions): AsyncGenerator<ListJob> {
  const layout = await findLayout(lines, options);
  const { delimiter, header, column, firstLine } = layout;
  const remark = (row: Row, message: string, bad: boolean): void =>
    options.onRemark({ line: row.line, text: row.text, message, bad });

  for (let row = await peekRow(lines, 0, delimiter); row; row = await peekRow(lines, 0, delimiter)) {
    lines.skip(row.span);
    if (row.problem) {
      remark(row, row.problem, true);
      continue;
    }
    if (filledCells(row) === 0 || row.line === header?.line) continue;
    if (row.doubt) remark(row, row.doubt, false);
    const cell = row.cells[column] ?? '';
    const reading = delimiter === undefined ? readTextLine(cell, layout) : readUrl(cell);

    if (isComment(row.text)) {
      // `#7,https://…` may be a row number as well as a row that was put aside.
      if (column > 0 && reading.url) remark(row, 'taken for a comment, as it starts with #', false);
    } else if (row.line < firstLine) {
      if (reading.url) remark(row, 'taken for a title, as it is above the header', false);
      else if (meantAsUrl(cell)) remark(row, reading.problem ?? '', true);
      else if (!header) remark(row, 'taken for a title', false);
    } else if (reading.url === undefined) {
      if (!isHeaderAgain(row, layout)) remark(row, reading.problem, true);
    } else {
      if (header && row.cells.slice(header.cells.length).some((extra) => tidy(extra) !== '')) {
        remark(row, 'more cells than the header has; if the URL goes on in the next cell, put it in quotes', false);
      }
      const tell = (message: string): void => remark(row, message, false);
      yield { url: reading.url, ...(options.keepsData && rowData(row.cells, header?.cells ?? [], column, tell)) };
    }
  }
}
