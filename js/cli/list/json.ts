// JSON Lines, which is also the form of failed.jsonl and results.jsonl, and JSON arrays.
import { getNodeValue, type ParseError, parseTree } from 'jsonc-parser';
import { InputError } from '../errors.js';
import { lineAt, syntaxError } from '../json-text.js';
import { type Line, type LineReader, MAX_LINE_BYTES } from '../lines.js';
import { isComment, readUrl, tidy } from './cell.js';
import { chooseColumn, plainName } from './columns.js';
import { recordData } from './data.js';
import { type ListJob, type ListOptions, SAMPLE_ROWS } from './entry.js';

/** An array is parsed whole. */
const MAX_ARRAY_CHARACTERS = 32 * 1024 * 1024;
/** The lenient parser recurses, so a long line of brackets would overflow the stack. */
const MAX_LENIENT_CHARACTERS = 4096;

const SECRETS_LEFT_OUT = 'its password or secret header was never stored (use the original list, or -H)';

type Fields = Record<string, unknown>;

interface Item {
  line: number;
  text: string;
  /** `undefined` if the line is not JSON. */
  value: unknown;
  tooLong?: boolean | undefined;
}

const isFields = (value: unknown): value is Fields => typeof value === 'object' && !!value && !Array.isArray(value);

/** Beyond JSON, it takes comments, trailing commas, and the NaN and Infinity that Python writes. */
function parseRecord(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    const errors: ParseError[] = [];
    const nulled = json.replace(/"(?:[^"\\]|\\.)*"?|NaN|-?Infinity/g, (token) => (token[0] === '"' ? token : 'null'));
    const root = json.length <= MAX_LENIENT_CHARACTERS && parseTree(nulled, errors, { allowTrailingComma: true });
    return root && errors.length === 0 ? getNodeValue(root) : undefined;
  }
}

function toItem({ number, text, tooLong }: Line): Item | undefined {
  const json = tidy(text).replace(/,$/, '');
  if (!tooLong && (json === '' || isComment(json))) return undefined;
  return { line: number, text, value: parseRecord(json), tooLong };
}

function chooseField(items: Item[], options: ListOptions): string {
  const records = items.map(({ value }) => value).filter(isFields);
  const keys = records.flatMap((record) => Object.keys(record));
  const names = [...new Map(keys.map((key) => [plainName(key), key])).values()];
  const text = (value: unknown): string => (typeof value === 'string' ? value : '');
  const rows = records.map((record) => names.map((name) => text(field(record, name))));
  return names[chooseColumn(names, rows, options.column, options.name)] ?? 'url';
}

function field(record: Fields, name: string): unknown {
  if (Object.hasOwn(record, name)) return record[name];
  return Object.entries(record).find(([key]) => plainName(key) === plainName(name))?.[1];
}

/** The parts of a request beyond its URL, or what is wrong with them. */
function requestFields(record: Fields): Omit<ListJob, 'url'> | string {
  const job: Omit<ListJob, 'url'> = {};
  const [method, headers, body, idempotent, identity] = ['method', 'headers', 'body', 'idempotent', 'identity'].map(
    (name) => (field(record, name) === '' ? undefined : (field(record, name) ?? undefined)),
  );
  if (method !== undefined) {
    if (typeof method !== 'string' || !/^[a-z]+$/i.test(tidy(method))) return '"method" must be a word, such as "POST"';
    job.method = tidy(method).toUpperCase();
  }
  if (headers !== undefined) {
    if (!isFields(headers) || Object.values(headers).some((value) => typeof value === 'object')) {
      return '"headers" must be an object of strings';
    }
    job.headers = Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, String(value)]));
  }
  // Beside a GET, "body" is the record's own data, such as the text of an article.
  if (body !== undefined && job.method && job.method !== 'GET' && job.method !== 'HEAD') {
    job.body = typeof body === 'string' ? body : JSON.stringify(body);
    const typed = Object.keys(job.headers ?? {}).some((name) => name.toLowerCase() === 'content-type');
    if (typeof body !== 'string' && !typed) job.headers = { ...job.headers, 'content-type': 'application/json' };
  }
  if (idempotent !== undefined) {
    if (typeof idempotent !== 'boolean') return '"idempotent" must be true or false';
    job.idempotent = idempotent;
  }
  if (identity !== undefined) {
    if (typeof identity !== 'string') return '"identity" must be a string';
    job.identity = identity;
  }
  return { ...job, ...failureFields(record) };
}

/** Whether it is a line of failed.jsonl. In any other record, "key" is its own data, and need not be unique. */
function isFailure(value: unknown): value is Fields & { key: string } {
  if (!isFields(value)) return false;
  return typeof value.reason === 'string' && typeof value.retryable === 'boolean' && typeof value.key === 'string';
}

function failureFields(record: Fields): Pick<ListJob, 'key' | 'body'> {
  if (!isFailure(record)) return {};
  const { key, bodyBase64 } = record;
  return typeof bodyBase64 === 'string' ? { key, body: Buffer.from(bodyBase64, 'base64') } : { key };
}

function toJob({ value, text, tooLong }: Item, urlField: string): ListJob | string {
  if (tooLong) return `a line may have at most ${MAX_LINE_BYTES} bytes`;
  if (value === undefined) {
    // A bare URL added by hand to a file of records.
    const { url } = readUrl(text);
    return url && !/\s/.test(tidy(text)) ? { url } : 'not valid JSON';
  }
  const cell = isFields(value) ? field(value, urlField) : value;
  if (typeof cell !== 'string') return isFields(value) ? `no "${urlField}" string` : 'neither a URL nor an object';
  const reading = readUrl(cell);
  if (reading.url === undefined) return reading.problem;
  const fields = isFields(value) ? requestFields(value) : {};
  return typeof fields === 'string' ? fields : { url: reading.url, ...fields };
}

function* toJobs(items: Item[], urlField: string, options: ListOptions): Generator<ListJob> {
  for (const item of items) {
    const job = toJob(item, urlField);
    if (typeof job === 'string') {
      options.onRemark({ line: item.line, text: item.text, message: job, bad: true });
      continue;
    }
    if (isFailure(item.value) && item.value.secrets === true)
      options.onRemark({ line: item.line, text: job.url, message: SECRETS_LEFT_OUT, bad: false });
    if (options.keepsData && isFields(item.value)) {
      const used = [
        plainName(urlField),
        'method',
        'headers',
        'idempotent',
        'identity',
        ...('body' in job ? ['body'] : []),
      ];
      const tell = (message: string): void => options.onRemark({ line: item.line, text: job.url, message, bad: false });
      Object.assign(job, recordData(item.value, used, tell));
    }
    yield job;
  }
}

export async function* readJsonLines(lines: LineReader, options: ListOptions): AsyncGenerator<ListJob> {
  let urlField: string | undefined;
  while (await lines.peek()) {
    const items: Item[] = [];
    while (lines.buffered > 0 && items.length < SAMPLE_ROWS) {
      const item = toItem((await lines.next()) as Line);
      if (item) items.push(item);
    }
    if (items.some(({ value }) => isFields(value))) urlField ??= chooseField(items, options);
    yield* toJobs(items, urlField ?? 'url', options);
  }
}

export async function* readJsonArray(lines: LineReader, options: ListOptions): AsyncGenerator<ListJob> {
  let text = '';
  for (let line = await lines.next(); line; line = await lines.next()) {
    text += `${line.text}\n`;
    if (line.tooLong || text.length > MAX_ARRAY_CHARACTERS) {
      throw new InputError(`${options.name} is too large for one JSON array; save it as JSON Lines (jq -c '.[]')`);
    }
  }
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  if (errors[0]) throw syntaxError(options.name, text, errors[0]);
  let [line, counted] = [1, 0];
  const items = (root?.children ?? []).map((node): Item => {
    line += lineAt(text.slice(counted, node.offset)) - 1;
    counted = node.offset;
    return { line, text: text.slice(node.offset, node.offset + node.length), value: getNodeValue(node) };
  });
  const hasRecords = items.slice(0, SAMPLE_ROWS).some(({ value }) => isFields(value));
  yield* toJobs(items, hasRecords ? chooseField(items.slice(0, SAMPLE_ROWS), options) : 'url', options);
}
