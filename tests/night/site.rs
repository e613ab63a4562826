//! A simulated site that limits, bans, goes down and forbids some of its URLs. Times are milliseconds.

use std::collections::VecDeque;

/// How a refusal looks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Says {
    Status(u16),
    /// 429 with the real wait in `Retry-After`.
    Wait,
    Reset,
    NoConnection,
    Silence,
    BlockPage,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meter {
    Bucket {
        burst: f64,
    },
    /// A window that begins with its first request, or on the clock.
    Fixed {
        is_aligned: bool,
    },
    Sliding,
    /// This window's count and a fading share of the last one's, as HAProxy keeps it.
    Faded,
}

#[derive(Clone, Debug)]
pub struct Limit {
    pub meter: Meter,
    pub requests: f64,
    pub per_ms: f64,
    pub says: Says,
    pub counts_refused: bool,
    /// Every response says what is left. Only for a fixed window.
    pub is_advertised: bool,
    /// It is in force while the pages served so far are in this range.
    pub pages: std::ops::Range<u32>,
}

#[derive(Clone, Debug)]
pub struct Ban {
    /// This many requests over the limit, within this time, begin one.
    pub strikes: (usize, f64),
    /// The lengths of the bans in turn. The last repeats.
    pub lengths_ms: Vec<f64>,
    pub says: Says,
    /// Each request starts it again.
    pub restarts: bool,
}

/// After this many pages, every request is refused for this long. With no length, one request is.
#[derive(Clone, Copy, Debug)]
pub struct Outage {
    pub after_pages: u32,
    pub length_ms: f64,
    pub says: Says,
}

#[derive(Clone, Debug, Default)]
pub struct Site {
    pub urls: u32,
    /// The host names that share its limits, if there is more than one.
    pub subdomains: u32,
    pub latency_ms: f64,
    pub limits: Vec<Limit>,
    pub ban: Option<Ban>,
    pub outages: Vec<Outage>,
    /// URLs that always get a 403, or else fail as `broken` says.
    pub forbidden: Vec<std::ops::Range<u32>>,
    pub broken: Option<Says>,
    /// A page that has been served is served again, whatever else holds.
    pub is_cached: bool,
    /// The share of requests that fail at random, and how.
    pub noise: Option<(f64, Says)>,
}

impl Site {
    pub fn forbids(&self, url: u32) -> bool {
        self.forbidden.iter().any(|run| run.contains(&url))
    }

    /// The time of a client that knows the rules, has eight requests in flight and is never refused.
    pub fn ideal_ms(&self, start: f64) -> f64 {
        let (mut gate, mut slots, mut now) = (Gate::new(self), VecDeque::from([start; 8]), start);
        for url in 0..self.urls {
            now = now.max(slots.pop_front().unwrap());
            while let Some(outage) = gate.outage(now).filter(|outage| outage.until < f64::MAX) {
                now = outage.until;
            }
            now = gate.opens_at(now);
            _ = gate.request(now);
            gate.pages += u32::from(!self.forbids(url));
            slots.push_back(now + self.latency_ms / (1.0 - self.noise.map_or(0.0, |(share, _)| share)));
        }
        now + self.latency_ms - start
    }
}

/// What one limit has counted.
#[derive(Default)]
struct Count {
    /// When the bucket will be full, or the window ends.
    until: f64,
    used: f64,
    used_before: f64,
    times: VecDeque<f64>,
}

impl Count {
    fn roll(&mut self, limit: &Limit, now: f64) {
        if now < self.until {
            return;
        }
        let is_next = limit.meter == Meter::Faded && now < self.until + limit.per_ms;
        let start = match limit.meter {
            Meter::Fixed { is_aligned: true } => now - now % limit.per_ms,
            _ if is_next => self.until,
            _ => now,
        };
        (self.until, self.used_before, self.used) = (start + limit.per_ms, if is_next { self.used } else { 0.0 }, 0.0);
    }

    fn opens_at(&self, limit: &Limit, now: f64) -> f64 {
        let (room, per_ms) = (limit.requests - 1.0, limit.per_ms);
        now.max(match limit.meter {
            Meter::Bucket { burst } => (self.until - (burst - 1.0) * per_ms / limit.requests).floor(),
            Meter::Sliding if self.times.len() as f64 > room => self.times[0] + per_ms,
            Meter::Fixed { .. } if self.used > room => self.until,
            Meter::Faded if self.used > room => (self.until + per_ms * (1.0 - room / self.used)).ceil(),
            Meter::Faded => (self.until - per_ms * ((room - self.used) / self.used_before.max(0.1)).min(1.0)).ceil(),
            Meter::Sliding | Meter::Fixed { .. } => now,
        })
    }

    fn add(&mut self, limit: &Limit, now: f64) {
        match limit.meter {
            Meter::Bucket { .. } => self.until = self.until.max(now) + limit.per_ms / limit.requests,
            Meter::Sliding => {
                self.times.push_back(now);
                self.times.drain(..self.times.len().saturating_sub(limit.requests as usize));
            }
            Meter::Fixed { .. } | Meter::Faded => {
                self.roll(limit, now);
                self.used += 1.0;
            }
        }
    }
}

#[derive(Clone, Copy)]
pub struct Refusal {
    pub says: Says,
    pub until: f64,
}

/// A site as it runs.
pub struct Gate<'a> {
    site: &'a Site,
    counts: Vec<Count>,
    /// When each outage ends, once it has begun.
    outages: Vec<Option<f64>>,
    strikes: Vec<f64>,
    banned_until: f64,
    pub bans: usize,
    /// The different pages served so far.
    pub pages: u32,
}

impl<'a> Gate<'a> {
    pub fn new(site: &'a Site) -> Self {
        let (counts, outages) =
            (site.limits.iter().map(|_| Count::default()).collect(), vec![None; site.outages.len()]);
        Self { site, counts, outages, strikes: Vec::new(), banned_until: 0.0, bans: 0, pages: 0 }
    }

    fn in_force(&self) -> impl Iterator<Item = (&'a Limit, &Count)> {
        self.site.limits.iter().zip(&self.counts).filter(|(limit, _)| limit.pages.contains(&self.pages))
    }

    fn opens_at(&self, now: f64) -> f64 {
        self.in_force().map(|(limit, count)| count.opens_at(limit, now)).fold(now, f64::max)
    }

    fn outage(&mut self, now: f64) -> Option<Refusal> {
        let begun = self.site.outages.iter().zip(&mut self.outages).filter(|(each, _)| self.pages >= each.after_pages);
        begun.into_iter().find_map(|(outage, until)| {
            let is_on = until.is_none_or(|until| now < until);
            is_on.then(|| Refusal { says: outage.says, until: *until.get_or_insert(now + outage.length_ms) })
        })
    }

    /// What is left of the advertised quota, and when it returns.
    pub fn quota(&self, now: f64) -> Option<(f64, f64)> {
        let (limit, count) = self.in_force().find(|(limit, count)| limit.is_advertised && now < count.until)?;
        Some(((limit.requests - count.used).max(0.0), count.until))
    }

    pub fn request(&mut self, now: f64) -> Option<Refusal> {
        if let Some(outage) = self.outage(now) {
            return Some(outage);
        }
        if let Some(ban) = self.site.ban.as_ref().filter(|_| now < self.banned_until) {
            return Some(if ban.restarts {
                self.ban(ban, now)
            } else {
                Refusal { says: ban.says, until: self.banned_until }
            });
        }
        let spent =
            self.in_force().find(|(limit, count)| count.opens_at(limit, now) > now).map(|(limit, _)| limit.says);
        for (limit, count) in self.site.limits.iter().zip(&mut self.counts) {
            if limit.pages.contains(&self.pages) && (spent.is_none() || limit.counts_refused) {
                count.add(limit, now);
            }
        }
        let refusal = Refusal { says: spent?, until: self.opens_at(now) };
        let Some(ban) = &self.site.ban else { return Some(refusal) };
        self.strikes.retain(|at| now - at < ban.strikes.1);
        self.strikes.push(now);
        if self.strikes.len() < ban.strikes.0 {
            return Some(refusal);
        }
        self.strikes.clear();
        self.bans += 1;
        Some(self.ban(ban, now))
    }

    fn ban(&mut self, ban: &Ban, now: f64) -> Refusal {
        self.banned_until = now + ban.lengths_ms[self.bans.min(ban.lengths_ms.len()) - 1];
        Refusal { says: ban.says, until: self.banned_until }
    }
}
