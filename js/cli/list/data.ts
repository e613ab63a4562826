// What a row or a record holds beside its request, which comes back as `data` in results.jsonl and failed.jsonl.
import { MOST_DATA_BYTES } from '../../crawl/data.js';
import { tidy } from './cell.js';
import { plainName } from './columns.js';
import type { ListJob } from './entry.js';

type Pairs = [name: string, value: unknown][];
type Remark = (message: string) => void;

/** The list did not ask for these to be kept, so a row that is too wide still gets its page. */
function dataOf(pairs: Pairs, remark: Remark): Pick<ListJob, 'data'> {
  if (pairs.length === 0) return {};
  const data = Object.fromEntries(pairs);
  if (Buffer.byteLength(JSON.stringify(data)) <= MOST_DATA_BYTES) return { data };
  remark('data may be up to 64 KB as JSON, so this URL is fetched without the rest of its row');
  return {};
}

/** Cells stay text. A column with no name goes by its number, and one with a name that is taken by both. */
export function rowData(cells: string[], names: string[], urlColumn: number, remark: Remark): Pick<ListJob, 'data'> {
  const pairs = new Map<string, string>();
  for (let column = 0; column < Math.max(cells.length, names.length); column++) {
    const [name, cell] = [tidy(names[column] ?? ''), (cells[column] ?? '').trim()];
    if (column === urlColumn || (name === '' && cell === '')) continue;
    let free = name || `${column + 1}`;
    while (pairs.has(free)) free += ` (${column + 1})`;
    pairs.set(free, cell);
  }
  return dataOf([...pairs], remark);
}

/** The fields that a record's request has not `used`, or its own `data` if that is the only one. */
export function recordData(record: Record<string, unknown>, used: string[], remark: Remark): Pick<ListJob, 'data'> {
  const isOurs = typeof record.key === 'string' && typeof record.attempts === 'number' && 'at' in record;
  const others = isOurs ? [] : Object.entries(record).filter(([name]) => !used.includes(plainName(name)));
  const isAlone = others.every(([name]) => name === 'data');
  if (isAlone) return record.data === undefined ? {} : { data: record.data };
  return dataOf(others, remark);
}
