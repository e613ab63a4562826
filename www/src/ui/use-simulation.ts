import { useEffect, useRef, useState } from 'preact/hooks';
import type { Answer } from '../sim/worker';
import type { Comparison, World } from '../sim/world';

/** A run that has been overtaken gets this long to end by itself, which saves starting a new worker. */
const GRACE_MS = 400;

/** Runs one world at a time off the main thread, and of those that pile up only the newest. */
class Simulator {
  #worker: Worker | undefined;
  #running = false;
  #next: World | undefined;
  #overdue: ReturnType<typeof setTimeout> | undefined;

  constructor(readonly onAnswer: (answer: Answer) => void) {}

  run(world: World): void {
    this.#next = world;
    if (this.#running) this.#overdue ??= setTimeout(() => this.#abandon(), GRACE_MS);
    else this.#startNext();
  }

  #abandon(): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#startNext();
  }

  #startNext(): void {
    clearTimeout(this.#overdue);
    this.#overdue = undefined;
    this.#running = !!this.#next;
    if (!this.#next) return;
    this.#worker ??= this.#spawn();
    this.#worker.postMessage(this.#next);
    this.#next = undefined;
  }

  #spawn(): Worker {
    const worker = new Worker(new URL('../sim/worker.ts', import.meta.url), { type: 'module' });
    worker.onmessage = ({ data }: MessageEvent<Answer>) => {
      this.onAnswer(data);
      this.#startNext();
    };
    worker.onerror = ({ message }) => {
      this.onAnswer({ failure: message || 'its script did not load' });
      this.#abandon();
    };
    return worker;
  }
}

/** The latest results. They stay, marked as not `current`, while `world` runs or while there is none. */
export function useSimulation(world: World | undefined) {
  const [state, setState] = useState<{ comparison?: Comparison; failure?: string }>({});
  const simulator = useRef<Simulator | undefined>(undefined);
  const wanted = JSON.stringify(world);
  useEffect(() => {
    simulator.current ??= new Simulator((answer) => setState(({ comparison }) => ({ comparison, ...answer })));
    if (wanted) simulator.current.run(JSON.parse(wanted));
  }, [wanted]);
  return { ...state, current: !!wanted && JSON.stringify(state.comparison?.world) === wanted };
}
