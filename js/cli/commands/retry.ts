import { secretTest } from '../../crawl/secrets.js';
import type { Failure } from '../../crawl/store.js';
import { wasm } from '../../engine/wasm.js';
import { checkFormat, readState } from '../../node/store/layout.js';
import { EXIT, InputError } from '../errors.js';
import { parseHeaders } from '../flag-values.js';
import type { Command, Values } from '../flags.js';
import { dateTime, plural, printable } from '../format.js';
import { refuseProgramsFolder, runSession } from '../session.js';
import { CRAWL_FLAGS, readSettings, recall } from '../settings.js';
import { conclude } from '../summary.js';
import { View } from '../view/index.js';

const flags = {
  reason: { value: 'CODE', multiple: true, help: 'only failures with this reason, cause or status' },
  host: { value: 'HOST', multiple: true, help: 'only this host, or *.example.com' },
  all: { help: 'also those where asking again should not help' },
  'dry-run': { help: 'print the URLs that would be tried' },
  ...CRAWL_FLAGS,
} as const;

const split = (values: string[] = []): string[] => values.flatMap((value) => value.toLowerCase().split(/\s*,\s*/));

/** A name with no port matches any port. */
function matchesHost(failure: Failure, pattern: string): boolean {
  const wanted = wasm().hostOf(pattern.includes('://') ? pattern : `http://${pattern.replace(/^\*\./, '')}`);
  const actual = wasm().hostOf(failure.url);
  if (!wanted || !actual) return false;
  const host = /:\d+$/.test(wanted) ? actual : actual.replace(/:\d+$/, '');
  return pattern.startsWith('*.') ? host.endsWith(`.${wanted}`) : host === wanted;
}

function chooser(values: Values<typeof flags>): (failure: Failure) => boolean {
  const [reasons, hosts] = [split(values.reason), split(values.host)];
  const hasCredentials =
    !!values.cookies || Object.keys(parseHeaders(values.header)).some((name) => secretTest({})(name.toLowerCase()));
  return (failure) => {
    if (hosts.length > 0 && !hosts.some((host) => matchesHost(failure, host))) return false;
    if (reasons.includes(failure.reason)) return true;
    // It may have taken effect, so only its own reason asks for it.
    if (
      !failure.retryable &&
      !wasm().isIdempotent({ url: failure.url, method: failure.method, idempotent: failure.idempotent })
    )
      return false;
    if (reasons.length > 0) return reasons.includes(failure.cause ?? '') || reasons.includes(String(failure.status));
    const needsLogin = failure.status === 401 || failure.reason === 'login_required';
    return failure.retryable || values.all === true || (needsLogin && hasCredentials);
  };
}

function explain(failures: Failure[], chosen: Failure[], values: Values<typeof flags>): string {
  if (chosen.length > 0) {
    const held = chosen.map(({ notBefore = 0 }) => notBefore).filter((time) => time > Date.now());
    const last = held.reduce((a, b) => Math.max(a, b), 0);
    const note =
      held.length > 0
        ? ` ${plural(held.length, 'is', 'are')} not due yet, the last until ${dateTime(last)}; any due later than --patience (15m at most if unset) stay failed.`
        : '';
    return `Retrying ${plural(chosen.length, 'URL')} of ${failures.length} failed.${note}`;
  }
  if (failures.length === 0) return 'No URL has failed.';
  const reasons = [...new Set(failures.map(({ reason }) => reason))].join(', ');
  if (values.reason || values.host) {
    throw new InputError(
      `no failure matches. The reasons in this run are ${reasons}; without --reason or --all, only dead letters are tried`,
    );
  }
  return `No failure is worth retrying (${reasons}). --reason CODE tries them anyway.`;
}

export const retry: Command<typeof flags> = {
  argument: 'DIR',
  summary:
    "Tries a run's dead letters again.\nIt uses the flags of the folder's last fetch, unless you give others. Defaults are in brackets.",
  flags,
  async run(dir, values) {
    checkFormat(dir);
    const retryFailed = chooser(values);
    const failures = [...readState(dir).failed.values()];
    const chosen = failures.filter(retryFailed);
    if (!values['dry-run']) refuseProgramsFolder(dir);
    const plan = explain(failures, chosen, values);
    if (values['dry-run']) {
      process.stdout.write(chosen.map(({ url }) => `${printable(url)}\n`).join(''));
      return EXIT.done;
    }
    const settings = await readSettings(values, recall(dir, values));
    const view = new View({ ...values, dir });
    const onOpen = (): void => view.warn(printable(plan));
    const ending = await runSession([], { dir, settings, view, onOpen, options: { retryFailed, requeue: false } });
    return conclude(dir, ending, { json: values.json, toGoOn: 'To go on, run the same command again.' });
  },
};
