export type { PracticeCase } from './practice-cases.js';
export { type PracticeServer, type PracticeServerOptions, startPracticeServer } from './practice-server.js';
