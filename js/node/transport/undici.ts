import './keep-dispatcher.js';

// The main entry, by its file's name: under the bare name, Bun gives a stub of its own.
export { Client } from 'undici/index.js';
