// Where the test kit plugs into a driver. The keys are global, so that the ES and CommonJS copies can be mixed.
import type { Clock } from '../clock.js';
import { open } from './open.js';
import type { Transport } from './transport.js';

/** A virtual clock opens each request itself, so that it can stand still while a real one is out. */
export const OPENER: unique symbol = Symbol.for('forbear.opener');
/** A test transport hears of the driver's clock, if it was given one, and answers with its own. */
export const AGREE_ON_CLOCK: unique symbol = Symbol.for('forbear.agreeOnClock');

export interface Opener {
  [OPENER]: typeof open;
}

export interface Clocked {
  [AGREE_ON_CLOCK](drivers: Clock | undefined): Clock | undefined;
}

export const openerOf = (clock: Clock & Partial<Opener>): typeof open => clock[OPENER] ?? open;

/** The driver's clock. One that was given to only the driver or only its test transport serves both. */
export function agreedClock(clock: Clock | undefined, transport: (Transport & Partial<Clocked>) | undefined) {
  const transports = transport?.[AGREE_ON_CLOCK]?.(clock);
  return clock === undefined ? transports : clock;
}
