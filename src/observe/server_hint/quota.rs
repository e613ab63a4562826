//! Reads advertised rate limits: the `X-RateLimit-*` families, and every syntax of the IETF's `RateLimit` draft.

use std::cmp::Reverse;

use super::Quota;
use super::value::{self, Unit};
use crate::model::Headers;

/// No real response has more limits, or longer lists, than this. It bounds the work on one that does.
const MOST: usize = 32;

/// What one family of headers, or one named policy, says. Its lists run side by side, one place for each window.
#[derive(Default)]
struct Family<'a> {
    name: &'a str,
    remaining: Vec<Option<u32>>,
    limits: Vec<Option<u32>>,
    resets: Vec<Option<u64>>,
    /// Discord's `Reset-After`, which needs no clock and so wins over `Reset`.
    reset_after_ms: Option<u64>,
    /// Each policy's limit and window.
    policies: Vec<(Option<u32>, Option<u64>)>,
    /// The draft's `qu`.
    quota_unit: Option<&'a str>,
}

/// Every limit that a response names.
pub(super) struct Limits<'a> {
    families: Vec<Family<'a>>,
    reset_unit: Unit,
    server_now: u64,
}

pub(super) fn read<'a>(headers: &'a Headers, reset_unit: Unit, server_now: u64) -> Limits<'a> {
    let mut limits = Limits { families: Vec::new(), reset_unit, server_now };
    for (name, text) in headers.iter() {
        match name.split_once("ratelimit").or_else(|| name.split_once("rate-limit")) {
            Some((_, "")) => split(text, b',').for_each(|member| limits.add_state(member)),
            Some((_, "-policy")) => split(text, b',').for_each(|member| limits.add_policy(member)),
            Some((_, rest)) => limits.add_header(rest, text),
            None => {}
        }
    }
    limits
}

impl<'a> Limits<'a> {
    /// The quota that is nearest to running out; of several that have, the one that comes back last.
    pub(super) fn tightest(&self) -> Option<Quota> {
        self.families.iter().flat_map(Family::quotas).min_by_key(|quota| (quota.remaining, Reverse(quota.reset_ms)))
    }

    /// The latest reset that comes with no count, as some servers send it on a refusal.
    pub(super) fn bare_reset_ms(&self) -> Option<u64> {
        self.families.iter().filter(|family| family.remaining.is_empty()).filter_map(|family| family.reset_ms(0)).max()
    }

    fn family(&mut self, name: &'a str) -> Option<&mut Family<'a>> {
        let index = self.families.iter().position(|family| family.name == name).unwrap_or(self.families.len());
        if index == self.families.len() && index < MOST {
            self.families.push(Family { name, ..Family::default() });
        }
        self.families.get_mut(index)
    }

    /// One header of a family, by the rest of its name: `-remaining`, `-reset-tokens`, `-requests-limit`.
    fn add_header(&mut self, rest: &'a str, text: &'a str) {
        let fields = ["-remaining", "-reset-after", "-reset-ms", "-reset", "-next", "-limit"];
        let scope = |field| rest.strip_prefix(field).or_else(|| rest.strip_suffix(field));
        if let Some((field, scope)) = fields.into_iter().find_map(|field| Some((field, scope(field)?))) {
            self.add(scope.trim_start_matches('-'), &field[1..], text);
        }
    }

    /// One member of `RateLimit`: `remaining=50` in draft 7, `"name";r=50;t=30` from 8, `"name";a=50;w=30` from 12.
    fn add_state(&mut self, member: &'a str) {
        let (name, parameters) = item(member);
        for (key, text) in parameters {
            self.add(name, key, text);
        }
    }

    fn add(&mut self, name: &'a str, field: &str, text: &'a str) {
        let (unit, server_now) = (self.reset_unit, self.server_now);
        let Some(family) = self.family(name) else { return };
        let counts = text.split(',').take(MOST).map(value::count);
        match field {
            "remaining" | "r" | "a" => family.remaining.extend(counts),
            "reset" | "next" | "t" | "w" => family.resets.extend(value::delays(text, unit, server_now)),
            "reset-ms" => family.reset_after_ms = latest(&value::delays(text, Unit::Millis, server_now)),
            "reset-after" => family.reset_after_ms = latest(&value::delays(text, unit, server_now)),
            "limit" => {
                family.limits.extend(counts);
                // Draft 3 lists the policies here: `100, 100;w=10`.
                let policies = split(text, b',').map(policy).filter(|policy| policy.window_ms.is_some());
                family.policies.extend(policies.map(|policy| (policy.limit, policy.window_ms)));
            }
            _ => {}
        }
    }

    fn add_policy(&mut self, member: &'a str) {
        let Policy { name, limit, window_ms, quota_unit } = policy(member);
        if let Some(family) = self.family(name) {
            family.policies.push((limit, window_ms));
            family.quota_unit = quota_unit;
        }
    }
}

impl Family<'_> {
    fn quotas(&self) -> impl Iterator<Item = Quota> {
        (0..self.remaining.len().min(MOST)).filter_map(|index| self.quota(index))
    }

    fn quota(&self, index: usize) -> Option<Quota> {
        let (remaining, reset_ms) = (self.remaining[index]?, self.reset_ms(index));
        // A count of open connections comes back when a response ends, not with time.
        if self.quota_unit == Some("concurrent-requests") {
            return None;
        }
        // Bytes and tokens are not requests, but none left means no request either.
        if self.quota_unit.map_or(self.name.ends_with("tokens"), |unit| !unit.starts_with("request")) {
            return (remaining == 0).then_some(Quota { reset_ms, ..Quota::default() });
        }
        let stated = self.limits.get(index).copied().flatten();
        // Beside other windows, a limit of zero is how a plan says "unlimited".
        if stated == Some(0) && self.remaining.len() > 1 {
            return None;
        }
        let (limit, window_ms) = match (stated, self.policies.as_slice()) {
            (None, &[only]) => only,
            (_, policies) => policies.iter().copied().find(|(limit, _)| *limit == stated).unwrap_or((stated, None)),
        };
        // Kong names the window in the header: `X-RateLimit-Remaining-Minute`.
        Some(Quota {
            remaining,
            reset_ms,
            limit,
            window_ms: window_ms.or_else(|| value::unit_ms(self.name)),
            name: None,
        })
    }

    fn reset_ms(&self, index: usize) -> Option<u64> {
        let paired = self.resets.len() == self.remaining.len();
        self.reset_after_ms.or_else(|| if paired { *self.resets.get(index)? } else { latest(&self.resets) })
    }
}

fn latest(delays: &[Option<u64>]) -> Option<u64> {
    delays.iter().copied().flatten().max()
}

struct Policy<'a> {
    name: &'a str,
    limit: Option<u32>,
    window_ms: Option<u64>,
    quota_unit: Option<&'a str>,
}

/// One member of `RateLimit-Policy`: `100;w=10` up to draft 7, `"name";q=100;w=10` from 8.
fn policy(member: &str) -> Policy<'_> {
    let (name, parameters) = item(member);
    let get = |wanted| parameters.clone().find(|(key, _)| *key == wanted).map(|(_, text)| text);
    let (name, limit) = get("q").map_or(("", name), |limit| (name, limit));
    let window_ms = get("w").or_else(|| get("window")).and_then(value::span);
    Policy { name, limit: value::count(limit), window_ms, quota_unit: get("qu") }
}

/// A list member's name, which is empty if it has none, and its `key=value` parameters.
fn item(member: &str) -> (&str, impl Iterator<Item = (&str, &str)> + Clone) {
    let name = split(member, b';').next().filter(|first| first.starts_with('"') || !first.contains('='));
    let parameters = split(member, b';').skip(name.iter().len()).filter_map(|part| part.split_once('='));
    (unquoted(name.unwrap_or_default()), parameters.map(|(key, text)| (key.trim_ascii(), unquoted(text))))
}

fn unquoted(text: &str) -> &str {
    text.trim_ascii().trim_matches('"')
}

/// Splits at each separator that is outside quotes.
fn split(text: &str, separator: u8) -> impl Iterator<Item = &str> + Clone {
    let (mut quoted, mut escaped) = (false, false);
    let separates = move |c: char| {
        quoted ^= c == '"' && !escaped;
        escaped = quoted && c == '\\' && !escaped;
        !quoted && c == char::from(separator)
    };
    text.split(separates).take(MOST).map(str::trim_ascii)
}
