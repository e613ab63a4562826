import { useMemo, useState } from 'preact/hooks';
import { judge } from '../model/judge';
import { type Exchange, type Pasted, readPasted, SAMPLES, USUAL_URL, withText } from '../model/pasted';
import { Icon, invalidIf, Problem, TextField } from './controls';
import { actionWords, duration, reasonWords } from './words';

function Verdict({ exchange }: { exchange: Exchange }) {
  const judged = useMemo(() => judge(exchange), [exchange]);
  if (!judged) return <p>The engine would not follow these redirects at once. Paste one response at a time.</p>;
  const { url, response, block, decision } = judged;
  const { junk } = decision;
  const found = block ?? junk;
  const isFollowed = decision.action === 'follow';
  const pause = decision.events.find((event) => event.type === 'host_paused');
  const title = block ? 'This is a block page' : junk ? 'This is junk' : isFollowed ? 'A redirect' : 'Not a block page';
  const rows = {
    Judged: exchange.responses.length > 1 && `The ${response.status} from ${url}`,
    Kind: found?.kind.replaceAll('_', ' '),
    Vendor: block?.vendor,
    Evidence: found?.evidence,
    Decision: actionWords(decision.action, decision.waitMs),
    Reason: junk ? 'It comes as a success, and is not the page that was wanted.' : reasonWords(decision.reason),
    Advice:
      junk &&
      `A crawl delivers it with a flag. With junk: 'reject' it does not.${junk.kind === 'script_shell' ? ' Such a page needs a browser: use the Playwright adapter.' : ''}`,
    Host: pause && `Paused for ${duration(pause.waitMs)}`,
    Note: isFollowed
      ? 'The verdict depends on where it leads. Paste all that curl -iL prints.'
      : !block &&
        response.status < 300 &&
        response.body.trim() === '' &&
        'No body was given, and most blocks show only there.',
  };
  return (
    <>
      <h2 class={found ? 'blocked' : 'clear'}>
        <Icon path={found ? 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M5.7 5.7l12.6 12.6' : 'M5 13l4 4L19 7'} />
        {title}
      </h2>
      <dl>
        {Object.entries(rows).map(
          ([name, text]) =>
            text && (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{text}</dd>
              </div>
            ),
        )}
      </dl>
      <div class="dock" aria-hidden="true">
        <p class="tally">
          <b>{title}</b> {rows.Decision}
        </p>
      </div>
    </>
  );
}

export function ResponseChecker() {
  const [pasted, setPasted] = useState<Pasted>(SAMPLES[0][1]);
  const { problems, exchange } = useMemo(() => readPasted(pasted), [pasted]);
  const area = (part: 'headers' | 'body', label: string, rows: number, problem?: string) => (
    <div class="field">
      <label for={part}>{label}</label>
      <textarea
        id={part}
        rows={rows}
        spellcheck={false}
        value={pasted[part]}
        onInput={({ currentTarget: { value } }) => setPasted(withText(pasted, part, value))}
        {...invalidIf(part, problem)}
      />
      <Problem id={part} text={problem} />
    </div>
  );
  return (
    <>
      <div class="intro">
        <h1>Is it a page, a block, or junk?</h1>
        <p>
          Paste a response, headers from your browser’s tools, or all that <code>curl -i</code> or <code>-v</code>{' '}
          printed. It is read as text, and stays on this page.
        </p>
      </div>
      <div class="checker">
        <section class="card pasted" aria-label="Response">
          <div class="samples">
            Try
            {SAMPLES.map(([name, sample]) => (
              <button
                type="button"
                class="button"
                key={name}
                aria-pressed={sample === pasted}
                onClick={() => setPasted(sample)}
              >
                {name}
              </button>
            ))}
          </div>
          <TextField
            label="URL asked for"
            words
            value={pasted.url ?? ''}
            placeholder={USUAL_URL}
            problem={problems.url}
            onChange={(url) => setPasted({ ...pasted, url })}
          />
          {!!pasted.redirects?.length && (
            <p class="tip">Redirected first, by {pasted.redirects.map(({ status }) => status).join(', ')}.</p>
          )}
          <TextField
            class="status"
            label="Status"
            value={pasted.status}
            problem={problems.status}
            onChange={(status) => setPasted({ ...pasted, status, redirects: [] })}
          />
          {area('headers', 'Headers', 4, problems.headers)}
          {area('body', 'Body', 12, problems.body)}
        </section>
        <section class="card verdict" aria-label="Verdict" aria-live="polite">
          {exchange ? <Verdict exchange={exchange} /> : <p>Fix the marked value to get a verdict.</p>}
        </section>
      </div>
    </>
  );
}
