import { detectBlock, Engine } from 'forbear';
import { useMemo, useState } from 'preact/hooks';
import { type Pasted, readPasted, SAMPLES, splitResponse } from '../model/pasted';
import { Icon, invalidIf, Problem, TextField } from './controls';
import { actionWords, duration, reasonWords } from './words';

type Response = NonNullable<ReturnType<typeof readPasted>['response']>;

const URL_ASKED = 'https://example.com/page';

/** What a fresh engine with the default policy makes of `response`. */
function judge(response: Response) {
  const engine = new Engine({}, { seed: 1 });
  const now = Date.now();
  const step = engine.admit({ url: URL_ASKED }, now);
  if (step.action !== 'send') throw new Error('a fresh engine sends');
  return { block: detectBlock({ ...response, url: URL_ASKED }), decision: engine.report(step.permit, response, now) };
}

function Verdict({ response }: { response: Response }) {
  const { block, decision } = useMemo(() => judge(response), [response]);
  const pause = decision.events.find((event) => event.type === 'host_paused');
  const rows = {
    Kind: block?.kind.replaceAll('_', ' '),
    Vendor: block?.vendor,
    Evidence: block?.evidence,
    Decision: actionWords(decision.action, decision.waitMs),
    Reason: reasonWords(decision.reason),
    Host: pause && `Paused for ${duration(pause.waitMs)}`,
  };
  return (
    <>
      <h2 class={block ? 'blocked' : 'clear'}>
        <Icon path={block ? 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M5.7 5.7l12.6 12.6' : 'M5 13l4 4L19 7'} />
        {block ? 'This is a block page' : 'Not a block page'}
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
    </>
  );
}

export function ResponseChecker() {
  const [pasted, setPasted] = useState<Pasted>(SAMPLES[0][1]);
  const { problems, response } = useMemo(() => readPasted(pasted), [pasted]);
  const area = (part: 'headers' | 'body', label: string, rows: number, problem?: string) => (
    <div class="field">
      <label for={part}>{label}</label>
      <textarea
        id={part}
        rows={rows}
        spellcheck={false}
        value={pasted[part]}
        onInput={({ currentTarget: { value } }) => setPasted(splitResponse(value) ?? { ...pasted, [part]: value })}
        {...invalidIf(part, problem)}
      />
      <Problem id={part} text={problem} />
    </div>
  );
  return (
    <>
      <div class="intro">
        <h1>Is it a page, or a block?</h1>
        <p>
          Paste a response, or all that <code>curl -i</code> printed. It is read as text, and stays on this page.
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
            class="status"
            label="Status"
            value={pasted.status}
            problem={problems.status}
            onChange={(status) => setPasted({ ...pasted, status })}
          />
          {area('headers', 'Headers', 4, problems.headers)}
          {area('body', 'Body', 12)}
        </section>
        <section class="card verdict" aria-label="Verdict" aria-live="polite">
          {response ? <Verdict response={response} /> : <p>Fix the marked value to get a verdict.</p>}
        </section>
      </div>
    </>
  );
}
