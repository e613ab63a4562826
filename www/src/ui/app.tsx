import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { FIRST_SETUP, fromFragment, type Setup, toFragment } from '../model/setup';
import { CopyButton, Icon, Segmented } from './controls';
import { ResponseChecker } from './response-checker';
import { Simulation } from './simulation';

const VIEWS = { simulate: 'Simulate a crawl', check: 'Check a response' };

function ThemeButton() {
  const [dark, setDark] = useState(() => matchMedia('(prefers-color-scheme: dark)').matches);
  const flip = (): void => {
    document.documentElement.style.colorScheme = dark ? 'light' : 'dark';
    setDark(!dark);
  };
  const sun =
    'M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8M12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.4 1.4M17.6 17.6 19 19M5 19l1.4-1.4M17.6 6.4 19 5';
  return (
    <button type="button" class="button square" onClick={flip} aria-label={`Use the ${dark ? 'light' : 'dark'} theme`}>
      <Icon path={dark ? sun : 'M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5'} />
    </button>
  );
}

export function App() {
  const [view, setView] = useState<keyof typeof VIEWS>('simulate');
  /** `undefined` while the address holds a damaged link. */
  const [setup, setSetup] = useState(() => fromFragment(location.hash));
  const link = (to: Setup): string => new URL(`#${toFragment(to)}`, location.href).href;

  useEffect(() => {
    const follow = (): void => setSetup(fromFragment(location.hash));
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);

  // Browsers ration changes of the address, and a dragged slider would use them up.
  useLayoutEffect(() => {
    if (!setup || (!location.hash && toFragment(setup) === toFragment(FIRST_SETUP))) return;
    // After Back or Forward the entry is another setup's, and must not be written over.
    const { hash } = location;
    const timer = setTimeout(() => location.hash === hash && history.replaceState(null, '', link(setup)), 250);
    return () => clearTimeout(timer);
  }, [setup]);

  /** A step gets an entry of its own in the history, so that Back returns from it. */
  function change(next: Setup, kind?: 'step'): void {
    if (kind === 'step') {
      if (setup) history.replaceState(null, '', link(setup));
      history.pushState(null, '', link(next));
    }
    setSetup(next);
  }

  return (
    <>
      <header class="top">
        <p class="brand">
          <img src="./icon.svg" alt="" width="28" height="28" />
          <b>forbear</b> <span>playground</span>
        </p>
        <nav>
          <Segmented label="View" value={view} choices={VIEWS} onChange={setView} />
        </nav>
        <div class="tools">
          <ThemeButton />
          <CopyButton
            label="Share"
            disabled={view !== 'simulate'}
            icon="M10 14a4 4 0 0 0 5.7 0l3.5-3.5a4 4 0 0 0-5.7-5.7L12 6.3M14 10a4 4 0 0 0-5.7 0l-3.5 3.5a4 4 0 0 0 5.7 5.7l1.5-1.5"
            text={() => link(setup ?? FIRST_SETUP)}
          />
        </div>
      </header>
      <main>
        <div hidden={view !== 'simulate'}>
          {!setup && (
            <p class="notice" role="alert">
              This link is damaged, so you are looking at the first situation instead.
            </p>
          )}
          <Simulation setup={setup ?? FIRST_SETUP} onChange={change} />
        </div>
        <div hidden={view !== 'check'}>
          <ResponseChecker />
        </div>
      </main>
    </>
  );
}
