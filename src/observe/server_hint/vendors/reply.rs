//! What a JSON body says of limits. Only its envelope speaks to us: the data in it may hold any words at all.

use super::{
    super::value::{self, MAX_DELAY_MS},
    Limit,
    table::{LIMIT_KEYS, SIGNS, Sign},
};
use crate::{
    model::Response,
    observe::page::{
        charset::SCAN_BYTES,
        json::{self, ENVELOPE_KEYS, ERROR_KEYS, Leaf, METADATA_KEYS, PAYLOAD_KEYS, TAIL_BYTES, listed},
    },
};

#[derive(Default)]
pub(super) struct Reply {
    pub(super) is_json: bool,
    /// It reports a failure, and holds no data.
    pub(super) is_failure: bool,
    /// It has top-level fields that are no part of an envelope.
    pub(super) has_other_fields: bool,
    pub(super) limit: Limit,
    /// The wait in a field of the envelope, in a field anywhere else, and in the words of a message.
    pub(super) wait_ms: Option<u64>,
    pub(super) loose_wait_ms: Option<u64>,
    pub(super) prose_wait_ms: Option<u64>,
    /// The rest that it asks for beside its data.
    pub(super) rest_ms: Option<u64>,
}

/// What means something only together with other fields, which may come before it or after.
#[derive(Default)]
struct Parts {
    has_error: bool,
    has_data: bool,
    has_id: bool,
    is_rpc: bool,
    is_wrapper: bool,
    /// In thousandths, in the order of [`Sign::Points`].
    points: [Option<u64>; 3],
}

impl Reply {
    pub(super) fn read(response: &Response, server_now: u64) -> Self {
        let body = response.body.unwrap_or_default();
        let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
        let (mut reply, mut parts) = (Self { is_json: json::is_json(body), ..Self::default() }, Parts::default());
        let is_error = response.status >= 400;
        // Under a good status, a list is data.
        if !reply.is_json || !is_error && body.trim_ascii_start().starts_with(b"[") {
            return reply;
        }
        let is_long = !is_error && body.len() > json::MAX_BYTES;
        let mut visit = |leaf: Leaf| {
            parts.note(&leaf);
            // What lies inside the data asks nothing of us, and is most of a good reply.
            if is_error || leaf.path.len() == 1 || leaf.path.first().is_some_and(|key| is_envelope(key)) {
                reply.note(&leaf, &mut parts, server_now);
            } else {
                reply.has_other_fields = true;
            }
        };
        if is_long {
            edges(body).iter().for_each(|edge| _ = json::walk_all(edge, &mut visit));
        } else {
            json::walk_all(&body[..body.len().min(SCAN_BYTES)], &mut visit);
        }
        // In JSON-RPC, `id` is the request's.
        let has_data = is_long || parts.has_data || (parts.has_id && !parts.is_rpc);
        reply.is_failure = is_error || (parts.has_error && !has_data);
        reply.rest_ms = reply.rest_ms.filter(|&rest| parts.is_wrapper && rest > 0);
        if let [Some(needed), Some(left), Some(per_second @ 1..)] = parts.points {
            let wait_ms = needed.saturating_sub(left).saturating_mul(1000).div_ceil(per_second);
            reply.loose_wait_ms = reply.loose_wait_ms.max(Some(wait_ms.min(MAX_DELAY_MS)));
        }
        reply
    }

    fn note(&mut self, Leaf { path, value, .. }: &Leaf, parts: &mut Parts, server_now: u64) {
        // Protobuf may write a duration as `{ "seconds": 5 }`.
        let path = match path {
            [field @ .., last] if last == "seconds" && !field.is_empty() => field,
            _ => path,
        };
        let (Some((key, above)), Ok(text)) = (path.split_last(), str::from_utf8(value)) else { return };
        let is_in_envelope = above.iter().all(|key| is_envelope(key));
        let message = if is_in_envelope && is_envelope(key) { text.to_ascii_lowercase() } else { String::new() };
        if !message.is_empty() {
            self.limit.note_code(&message);
        }
        let is_wait = |key| SIGNS.iter().any(|sign| matches!(sign, Sign::Wait(keys, ..) if listed(keys, key)));
        self.has_other_fields |= !(is_envelope(&path[0]) || listed(METADATA_KEYS, &path[0]) || is_wait(&path[0]));
        let delay = |unit| value::delays(text, unit, server_now).first().copied().flatten();
        for sign in SIGNS {
            match *sign {
                Sign::Phrase(words, wait_ms) if message.contains(words) => self.limit.note(Some(wait_ms)),
                Sign::WaitAfter(words) if !message.is_empty() => {
                    let waits = message.split(words).skip(1).filter_map(value::leading_duration);
                    self.prose_wait_ms = self.prose_wait_ms.max(waits.max());
                }
                Sign::Wait(keys, unit, shortfall) if listed(keys, key) => {
                    let wait = if is_in_envelope { &mut self.wait_ms } else { &mut self.loose_wait_ms };
                    *wait = (*wait).max(delay(unit).map(|ms| ms + shortfall));
                }
                Sign::Points(keys) => {
                    if let Some(place) = keys.iter().position(|each| each == key) {
                        parts.points[place] = value::decimal(text).map(|(thousandths, _)| thousandths);
                    }
                }
                Sign::Rest(field, _) if above.is_empty() && key == field => self.rest_ms = delay(value::Unit::Seconds),
                _ => {}
            }
        }
    }
}

impl Parts {
    fn note(&mut self, leaf: &Leaf) {
        let Some(outer) = leaf.path.first() else { return };
        self.has_error |= leaf.reports_failure();
        self.is_wrapper |= SIGNS.iter().any(|sign| matches!(sign, Sign::Rest(_, keys) if listed(keys, outer)));
        match outer.as_str() {
            "jsonrpc" => self.is_rpc = true,
            "id" => self.has_id |= !leaf.is_empty(),
            _ => self.has_data |= !leaf.is_empty() && listed(PAYLOAD_KEYS, outer),
        }
    }
}

fn is_envelope(key: &str) -> bool {
    [ENVELOPE_KEYS, ERROR_KEYS, LIMIT_KEYS].iter().any(|keys| listed(keys, key))
}

/// The fields of a long reply that stand before its first list and after its last, each as JSON of its own. What lies
/// between is data, and would take long to read.
fn edges(json: &[u8]) -> [Vec<u8>; 2] {
    let (start, end) = (&json[..TAIL_BYTES], &json[json.len() - TAIL_BYTES..]);
    let before = memchr::memchr(b'[', start).map(|list| [&start[..list], b"true"].concat());
    let count = |part: &[u8], brace: u8| part.iter().filter(|&&byte| byte == brace).count();
    let after = end.iter().rposition(|&byte| byte == b']').map(|list| &end[list + 1..]);
    let after = after.filter(|rest| count(rest, b'}') == count(rest, b'{') + 1).map(|rest| [b"{", rest].concat());
    [before.unwrap_or_default(), after.unwrap_or_default()]
}
