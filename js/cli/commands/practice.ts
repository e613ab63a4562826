import { once } from 'node:events';
import { PRACTICE_CASES, type PracticeCase } from '../../testing/practice-cases.js';
import { type PracticeServer, startPracticeServer } from '../../testing/practice-server.js';
import { EXIT, InputError } from '../errors.js';
import { parseCount } from '../flag-values.js';
import type { Command } from '../flags.js';

const flags = {
  port: { value: 'N', help: 'the first of eight ports in a row (default: any free ones)' },
  json: { help: 'print the URLs as one JSON object' },
} as const;

/** One line per host, in a form that `forbear fetch` reads as a list. */
export function describeHosts({ urls }: PracticeServer): string {
  return Object.entries(urls)
    .map(([name, url]) => `${url}  # ${PRACTICE_CASES[name as PracticeCase].does}\n`)
    .join('');
}

export const practice: Command<typeof flags> = {
  summary: 'Serves hosts that fail in known ways, to try a scraper on.',
  flags,
  async run(_, values) {
    const port = parseCount('port', values.port);
    const server = await startPracticeServer({ port }).catch((cause: Error) => {
      throw new InputError(`cannot start the practice server: ${cause.message}`, { cause });
    });
    const stopped = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
    process.stdout.write(values.json ? `${JSON.stringify(server.urls)}\n` : describeHosts(server));
    process.stderr.write('\nEvery path on a host behaves alike. Ctrl-C stops the server.\n');
    await stopped;
    await server.close();
    return EXIT.done;
  },
};
