import { useState } from 'preact/hooks';
import { version } from '../../../package.json';
import { policyCode, testCode } from '../model/code';
import type { Comparison } from '../sim/world';
import { CopyButton, Segmented } from './controls';

const KINDS = { policy: 'Policy as code', test: 'Unit test' };

/** Splitting on this gives plain text, a string, a comment, a keyword and a number, over and over. */
const TOKEN = /('[^'\n]*'|`[^`\n]*`)|(\/\/ .*)|\b(import|from(?= ')|const|await|async)\b|\b(\d[\d.]*|true|false)\b/;
const TOKEN_CLASSES = ['', 'string', 'comment', 'keyword', 'number'];

const coloured = (code: string) =>
  code.split(TOKEN).map(
    (text, index) =>
      text && (
        <span key={index} class={TOKEN_CLASSES[index % 5]}>
          {text}
        </span>
      ),
  );

export function Snippets({ comparison, title, current }: { comparison: Comparison; title: string; current: boolean }) {
  const [kind, setKind] = useState<keyof typeof KINDS>('policy');
  const { world, forbear } = comparison;
  const code = kind === 'policy' ? policyCode(world) : testCode(world, forbear, title);
  return (
    <section class="card snippets" aria-label="Code">
      <header>
        <Segmented label="Snippet" value={kind} choices={KINDS} onChange={setKind} />
        <p>
          Save as <code>{kind === 'policy' ? 'crawl.mjs' : 'crawl.test.mjs'}</code> and run{' '}
          <code>{kind === 'policy' ? 'node crawl.mjs' : 'node --test'}</code>
        </p>
        <CopyButton label={`Copy ${kind}`} text={() => code} disabled={!current} />
      </header>
      <pre>
        <code>{coloured(code)}</code>
      </pre>
      <p class="footnote">
        forbear is on no registry yet. In a clone, run <code>npm ci && npm pack</code>; then, in your project,{' '}
        <code>npm install /path/to/forbear-{version}.tgz</code>.
      </p>
    </section>
  );
}
