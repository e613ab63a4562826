// The one alarm that brings a stopped worker back.

/** The browser's shortest alarm. It does not hold unpacked extensions to that, so we do: both then behave alike. */
const FLOOR_MS = 30_000;

interface BrowserEvent<Listener> {
  addListener(listener: Listener): void;
}

/** The part of the extension API that is used. */
interface Browser {
  runtime?: { id?: string; onStartup: BrowserEvent<() => void>; onInstalled: BrowserEvent<() => void> };
  alarms?: {
    create(name: string, info: { when: number; periodInMinutes: number }): Promise<void> | undefined;
    clear(name: string): Promise<boolean>;
    onAlarm: BrowserEvent<(alarm: { name: string }) => void>;
  };
}

export class Alarm {
  readonly #name: string;
  readonly #alarms: NonNullable<Browser['alarms']>;

  /** Calls `wake` at the alarm, and after a restart or an update, which can drop alarms. */
  constructor(name: string, wake: () => void) {
    const { runtime, alarms } = (globalThis as { chrome?: Browser }).chrome ?? {};
    if (!runtime?.id) throw new Error("extensionCrawler() runs in an extension's worker; elsewhere use crawl()");
    if (!alarms) throw new Error('extensionCrawler() needs this in manifest.json: "permissions": ["alarms"]');
    this.#name = name;
    this.#alarms = alarms;
    alarms.onAlarm.addListener((alarm) => alarm.name === name && wake());
    runtime.onStartup.addListener(wake);
    runtime.onInstalled.addListener(wake);
  }

  /** It repeats until it is set again, in case the worker that it wakes is stopped before it can do that. */
  async set(at = 0): Promise<void> {
    const when = Math.max(at, Date.now() + FLOOR_MS);
    await this.#alarms.create(this.#name, { when, periodInMinutes: FLOOR_MS / 60_000 });
  }

  async clear(): Promise<void> {
    await this.#alarms.clear(this.#name);
  }
}
