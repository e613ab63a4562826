export type { DriverOptions } from '../driver/session.js';
export type { Attempt } from './attempt.js';
export { adaptCrawlee } from './crawlee/index.js';
export { createGoto, type Goto } from './goto.js';
export { createRunner, type Runner, type RunOptions } from './runner.js';
