import { existsSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { secretTest, withoutSecrets } from '../../crawl/secrets.js';
import { createFetch } from '../../fetch.js';
import { loadBy } from '../../node/sitemap/index.js';
import { codeOf } from '../../node/store/error.js';
import { FILES } from '../../node/store/layout.js';
import { EXIT, InputError } from '../errors.js';
import { parseTime } from '../flag-values.js';
import type { Command, Values } from '../flags.js';
import { printable } from '../format.js';
import type { ListJob } from '../list/index.js';
import { ListSource } from '../list/source.js';
import { runSession, transportFor } from '../session.js';
import { CRAWL_FLAGS, readSettings, recall, remember, type Settings } from '../settings.js';
import { conclude } from '../summary.js';
import { View } from '../view/index.js';

export const DEFAULT_FOLDER = 'forbear-run';

const flags = {
  out: { short: 'o', value: 'DIR', help: `the run folder (${DEFAULT_FOLDER})` },
  column: { value: 'NAME|N', help: 'the column or field that holds the URL' },
  'dry-run': { help: 'print the URLs as read, and fetch nothing' },
  refresh: { value: 'AGE', optional: true, help: 'ask again for what is done, or what is older than AGE' },
  'no-requeue': { help: 'give dead letters no second pass at the end' },
  ...CRAWL_FLAGS,
} as const;

async function printList(jobs: AsyncIterable<ListJob>, json: boolean | undefined): Promise<void> {
  async function* lines(): AsyncGenerator<string> {
    for await (const job of jobs) {
      const url = job.url.replace(/^(https?:\/\/[^/:@]*):[^/@]*@/, '$1:***@');
      yield `${json ? JSON.stringify({ url, method: job.method }) : url}\n`;
    }
  }
  await pipeline(lines, process.stdout, { end: false }).catch((error) => {
    if (codeOf(error) !== 'EPIPE') throw error;
  });
}

/** `retry` refuses to go on without them. Here the flags say what the user wants, but may have been cut short. */
function warnOfMissingSecrets(dir: string, values: Values<typeof flags>, view: View): void {
  try {
    recall(dir, values);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    view.warn(printable(`warning: ${error.message}`));
  }
}

async function fetchList(
  file: string,
  list: ListSource,
  settings: Settings,
  values: Values<typeof flags>,
): Promise<number> {
  const refresh = values.refresh !== undefined && { olderThanMs: parseTime('refresh', values.refresh || '0') ?? 0 };
  const jobs = await list.open();
  if (values['dry-run']) {
    const fetch = createFetch({ ...settings.policy, cookies: settings.cookies, transport: transportFor(settings) });
    const open = withoutSecrets(settings.headers, secretTest(settings.policy));
    list.load = loadBy(({ url, offSite }) => fetch(url, { headers: offSite ? open : settings.headers }));
    await printList(jobs, values.json);
    list.settle();
    return list.badLines > 0 ? EXIT.someFailed : EXIT.done;
  }
  const dir = values.out || DEFAULT_FOLDER;
  const isNew = !existsSync(dir);
  const view = new View({ ...values, dir });
  list.warn = (line) => view.warn(line);
  view.watch.unread = (known) => list.unread(known);
  if (!values.quiet) list.measure();
  const onOpen = (): void => {
    warnOfMissingSecrets(dir, values, view);
    remember(dir, settings);
  };
  const ending = await runSession(jobs, {
    dir,
    settings,
    view,
    onOpen,
    options: { requeue: !values['no-requeue'], refresh },
  });
  try {
    list.settle(ending.total);
  } catch (error) {
    // A sitemap that gave nothing leaves nothing, like any bad list. But a host's pause must hold for the next try.
    if (isNew && statSync(join(dir, FILES.hosts)).size === 0) rmSync(dir, { recursive: true });
    throw error;
  }
  const toGoOn = `To go on, run the same command again${file === '-' ? ', with the same input' : ''}.`;
  const unread = ending.interrupted || ending.isOutOfTime ? (list.unread(ending.total) ?? 0) : 0;
  const counts = { total: ending.total + unread, pending: ending.pending + unread };
  return conclude(dir, { ...ending, ...counts }, { json: values.json, badLines: list.badLines, toGoOn });
}

export const fetchCommand: Command<typeof flags> = {
  argument: 'FILE',
  summary:
    'Fetches a list of URLs into a folder. Run it again to resume.\nFILE is text, CSV, TSV, JSON Lines or a sitemap; - is standard input.\nA URL in its place is read as a sitemap or a robots.txt. Defaults are in brackets.',
  flags,
  async run(file, values) {
    const settings = await readSettings(values);
    const list = new ListSource(file, values.column);
    try {
      return await fetchList(file, list, settings, values);
    } finally {
      list.close();
    }
  },
};
