// Which column of a table, or which field of a JSON record, holds the URL.
import { InputError } from '../errors.js';
import { readUrl, tidy } from './cell.js';

const URL_WORD =
  /(?:^|[^a-z])(?:urls?|uris?|links?|href|web ?site|site|home ?page|web ?page|address|domain|loc)(?:[^a-z]|$)/;

export function plainName(name: string): string {
  return tidy(name).replace(/\s+/g, ' ').toLowerCase();
}

export function namesUrl(name: string): boolean {
  return URL_WORD.test(plainName(name.replace(/([a-z])([A-Z])/g, '$1 $2')));
}

function describe(names: string[], columns: number[]): string {
  return columns.map((column) => (names[column] ? JSON.stringify(names[column]) : `${column + 1}`)).join(', ');
}

function requested(names: string[], width: number, column: string, source: string): number {
  const all = Array.from({ length: width }, (_, index) => index);
  const named = all.filter((index) => plainName(names[index] ?? '') === plainName(column));
  if (named.length > 1) {
    throw new InputError(`${source}: columns ${describe([], named)} are all named "${column}"; give --column a number`);
  }
  const found = named[0] ?? all.find((index) => `${index + 1}` === column);
  if (found === undefined) throw new InputError(`${source} has no column "${column}"; it has ${describe(names, all)}`);
  return found;
}

/** The index of the URL column, judged from the names (which may be none) and the first rows. */
export function chooseColumn(names: string[], rows: string[][], column: string | undefined, source: string): number {
  const width = Math.max(names.length, ...rows.map((row) => row.length));
  if (column !== undefined) return requested(names, width, column, source);

  const columns = Array.from({ length: width }, (_, index) => {
    const readings = rows.filter((row) => tidy(row[index] ?? '') !== '').map((row) => readUrl(row[index] ?? ''));
    const urls = readings.filter((reading) => reading.url !== undefined);
    const name = names[index] ?? '';
    return {
      index,
      count: urls.length,
      exact: plainName(name) === 'url',
      named: namesUrl(name),
      // One link among a column of remarks does not make it a rival.
      mostly: urls.length * 2 >= readings.length,
      hadScheme: urls.some((reading) => reading.hadScheme),
    };
  });
  const holding = columns.filter(({ count }) => count > 0);
  const tiers = [
    holding.filter(({ exact }) => exact),
    holding.filter(({ named, mostly, hadScheme }) => named || (mostly && hadScheme)),
    holding.filter(({ mostly }) => mostly),
    holding,
    columns.filter(({ named }) => named),
  ];
  const candidates = (tiers.find((tier) => tier.length > 0) ?? []).map(({ index }) => index);
  if (candidates.length > 1) {
    const distinct = new Set(candidates.map((index) => plainName(names[index] ?? ''))).size === candidates.length;
    const choices = describe(distinct ? names : [], candidates);
    throw new InputError(`${source}: columns ${choices} could each be the URL; choose one with --column`);
  }
  return candidates[0] ?? 0;
}
