import '@fontsource-variable/inter/wght.css';
import './styles/base.css';
import './styles/controls.css';
import './styles/results.css';
import { render } from 'preact';
import { App } from './ui/app';

render(<App />, document.getElementById('app') as HTMLElement);
