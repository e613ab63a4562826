// Written from src/policy/options.rs by `UPDATE=1 cargo test reference`.

/** The options that can differ by host. */
export interface HostPolicy {
  /** A starting point. The other options merge over it. */
  preset?: 'crawler' | 'polite' | 'userUrl';
  /** When and how often a request is sent again. */
  retry?: RetryPolicy;
  /** The timers of each attempt. */
  timeouts?: TimeoutPolicy;
  /** When a failing host is left alone. */
  breaker?: BreakerPolicy;
  /** How hard each host is driven. */
  pace?: PacePolicy;
  /** How block pages are found and answered. `false` switches it off. */
  block?: BlockPolicy | false;
  /** What is done with a 2xx page that is not the one wanted, such as an empty script shell or "not found": `"flag"` delivers it and says so, `"reject"` does not deliver it. `crawl` sets `"flag"`. Default: `false`. */
  junk?: 'flag' | 'reject' | false;
  /** Limits for URLs and servers that you do not trust. */
  guard?: GuardPolicy;
  /** How long after its first failure an outage or a block is waited out. Past that, jobs fail at once and only probes go. `crawl` sets 15 minutes, for when it does not learn its patience. Default: `300000`. */
  patienceMs?: number;
  /** Let the patience follow what a host has shown: hours for one that has delivered, a day if it says 429, and minutes for one that never has. `crawl` switches it on. It needs `pace.learn`, and setting `patienceMs` switches it off. Default: `false`. */
  learnPatience?: boolean;
  /** Hold all work, at no cost in attempts, when nearly every host that answered before is out of reach. `crawl` switches it on. Default: `false`. */
  watchNetwork?: boolean;
}

/** When and how often a request is sent again. */
export interface RetryPolicy {
  /** The most times that a request is sent, the first included. Redirects and waits do not count. Default: `5`. */
  attempts?: number;
  /** The statuses that are retried. Other refusals are too, when they name a rate limit or say how long to wait. Default: `[408, 420, 425, 429, 430, 500, 502, 503, 504, 520, 521, 522, 523, 524, 529]`. */
  statuses?: readonly number[];
  /** The first wait between attempts, before jitter. Default: `300`. */
  baseMs?: number;
  /** How many times longer each wait is than the last. Default: `3`. */
  factor?: number;
  /** The longest wait between attempts. It does not shorten a wait that the server asked for. Default: `60000`. */
  maxMs?: number;
  /** The share of each wait that chance may take off: 0 for none, 1 for full jitter. Default: `0.5`. */
  jitter?: number;
  /** Send the first retry at once after a timeout or a broken connection. Default: `true`. */
  immediate?: boolean;
  /** The longest wait asked for by a server that is sat out. Past it the job is dead-lettered, never sent early. While `crawl` learns its patience, it is 25 hours. Default: `300000`. */
  maxServerWaitMs?: number;
  /** The retries that each first try earns its host, on top of 10 a second. Retries over the budget wait. `false` switches it off. Default: `0.5`. */
  budget?: number | false;
}

/** The timers of each attempt. */
export interface TimeoutPolicy {
  /** For the lookup, the connection and the handshake. A plain fetch does not say when it has connected, so there this and the silence timer add up until the first byte. Default: `10000`. */
  connectMs?: number;
  /** For the first byte, and for each gap in the body. Default: `30000`. */
  silenceMs?: number;
  /** For the whole attempt, to the end of the body. Default: `600000`. */
  totalMs?: number;
  /** Let a body that keeps moving earn time beyond the default `totalMs`. Setting `totalMs` switches it off. Default: `true`. */
  stretch?: boolean;
  /** A body that flows slower than this counts as silent. Default: `64`. */
  minBytesPerSecond?: number;
  /** Shorten the connect and silence timers of first tries to a little above the host's slowest healthy request. Default: `false`. */
  learn?: boolean;
  /** Shorten them on a host that has been found to limit by dropping requests, for early retries and probes too. `crawl` switches it on. It needs `pace.learn`, and setting `timeouts.learn` to `false` switches it off. Default: `false`. */
  learnDrops?: boolean;
}

/** When a failing host is left alone. */
export interface BreakerPolicy {
  /** How many jobs must fail in a row to open the breaker. Default: `5`. */
  failures?: number;
  /** How long it stays open before one probe goes. Each failed probe doubles it. Default: `1000`. */
  openMs?: number;
  /** The longest that it stays open. Default: `300000`. */
  maxOpenMs?: number;
}

/** How hard each host is driven. */
export interface PacePolicy {
  /** The most requests in flight to one host. Default: `8`. */
  concurrency?: number;
  /** The most requests a second to one host, evenly spaced. `false` switches it off. Default: `false`. */
  perSecond?: number | false;
  /** Find each host's rate from its refusals and its concurrency from its latency, below the two limits above. Default: `true`. */
  learn?: boolean;
  /** Hosts with one name here share one rate, concurrency, quota and pause. Outages stay each host's own. `false` switches it off. Default: `false`. */
  group?: string | false;
  /** The longest that a host is paused, for any cause. While `crawl` learns its patience, it is three days. Default: `86400000`. */
  maxPauseMs?: number;
  /** Read the delay in a rate-limit reset header as milliseconds. A few APIs send it so. Default: `false`. */
  resetInMs?: boolean;
}

/** How block pages are found and answered. */
export interface BlockPolicy {
  /** How long a block pauses the host; 0 for no pause. Each probe that is blocked too doubles it. Default: `120000`. */
  pauseMs?: number;
  /** The longest pause for a block. Default: `1800000`. */
  maxPauseMs?: number;
  /** Phrases of your own that mark a block page, in any letter case. Default: `[]`. */
  markers?: readonly string[];
  /** Paths of your own that are sign-in pages. Default: `[]`. */
  loginPaths?: readonly string[];
  /** Hold back a page that is far out of character for its host, until a URL that was good has been requested again. `crawl` switches it on; `createFetch` holds nothing back. Default: `false`. */
  canary?: boolean;
}

/** Limits for URLs and servers that you do not trust. */
export interface GuardPolicy {
  /** Connect to public addresses only. It needs a transport that can enforce it, such as `nodeTransport()`. Default: `false`. */
  publicOnly?: boolean;
  /** Address ranges, in CIDR form, that are allowed although they are not public. Default: `[]`. */
  allow?: readonly string[];
  /** The largest body, in decoded bytes. `false` switches it off. Default: `false`. */
  maxBodyBytes?: number | false;
  /** The most redirects followed for one request. Default: `20`. */
  maxRedirects?: number;
  /** Headers to treat like `Authorization` and `Cookie`: dropped on a redirect to another origin, never stored. Default: `[]`. */
  secretHeaders?: readonly string[];
}

/** How the engine decides. */
export interface Policy extends HostPolicy {
  /** Overrides for `api.example.com`, `example.com:8080` or `*.example.org`. The most specific one is used. */
  hosts?: Record<string, HostPolicy>;
}
