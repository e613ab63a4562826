// `forbear/testing`. It loads in browsers and under Jest, so nothing here may import from Node as it loads.

export type { FaultName } from './answers.js';
export type { Ban, BanRecord } from './gate.js';
export type { HostBehaviour, SimulatedHost } from './host-options.js';
export type { RateLimit } from './limiter.js';
export type { PracticeCase } from './practice-cases.js';
export { type PracticeServer, type PracticeServerOptions, startPracticeServer } from './practice-server.js';
export { type Difference, type Replay, type ReplayOptions, replay } from './replay.js';
export { type Script, type ScriptedTransport, type ScriptStep, scriptedTransport } from './scripted.js';
export { type SimulatedRequest, type SimulatedTransport, simulatedHosts, type Tally } from './simulated.js';
export { formatTrace } from './trace.js';
export { type VirtualClock, virtualClock } from './virtual-clock.js';
