//! Reads the numbers, durations and instants that servers put in a header, all in whole numbers.

use super::date;

/// Longer waits are read as this one, a year, so that sums of times stay finite and exact in JavaScript.
pub(super) const MAX_DELAY_MS: u64 = 365 * DAY_MS;
const DAY_MS: u64 = 86_400_000;

/// A number of seconds from here on is an instant (late 2004 or after). A round billion is still a delay.
const EPOCH_SECONDS: u64 = 1_100_000_000;
const EPOCH_MILLIS: u64 = EPOCH_SECONDS * 1000;

/// What a bare number counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unit {
    Seconds,
    Millis,
}

/// Each time in a list, as a delay from `server_now`; `None` for one that is unreadable or past.
pub(super) fn delays(text: &str, unit: Unit, server_now: u64) -> Vec<Option<u64>> {
    let until = |instant: u64| instant.checked_sub(server_now);
    let bounded = |delay: Option<u64>| delay.map(|ms| ms.min(MAX_DELAY_MS));
    // A date has commas of its own. In a list it loses its weekday to them, and is still readable.
    if let Some(instant) = date::parse(bare(text), server_now) {
        return vec![bounded(until(instant))];
    }
    let delay = |item: &str| match decimal(item) {
        Some((thousandths, "")) => match (thousandths / 1000, unit) {
            (whole @ EPOCH_MILLIS.., _) => until(whole),
            (EPOCH_SECONDS.., _) => until(thousandths),
            (_, Unit::Seconds) => Some(thousandths),
            (_, Unit::Millis) => Some(thousandths.div_ceil(1000)),
        },
        _ => duration(item).or_else(|| until(date::parse(item, server_now)?)),
    };
    text.split(',').map(bare).filter(|item| !date::is_weekday(item)).map(|item| bounded(delay(item))).collect()
}

/// A count, rounded down: Reddit writes `598.0`.
pub(super) fn count(text: &str) -> Option<u32> {
    match decimal(bare(text))? {
        (thousandths, "") => Some(u32::try_from(thousandths / 1000).unwrap_or(u32::MAX)),
        _ => None,
    }
}

/// A length of time, in seconds unless it names its units. Zero is no length.
pub(super) fn span(text: &str) -> Option<u64> {
    delays(text, Unit::Seconds, 0).first().copied().flatten().filter(|&ms| ms > 0)
}

/// A value without its parameters, comment, quotes or plus sign.
fn bare(text: &str) -> &str {
    let value = text.split([';', '(']).next().unwrap_or_default();
    value.trim_ascii().trim_matches('"').trim_start_matches('+')
}

/// A leading decimal number in thousandths, rounded up and saturating, and the text after it.
pub(super) fn decimal(text: &str) -> Option<(u64, &str)> {
    let (whole, rest) = leading(text, u8::is_ascii_digit);
    let (fraction, rest) = rest.strip_prefix('.').map_or(("", rest), |rest| leading(rest, u8::is_ascii_digit));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let digits = whole.bytes().chain(fraction.bytes().chain([b'0'; 3]).take(3));
    let thousandths = digits.fold(0u64, |sum, digit| sum.saturating_mul(10).saturating_add(u64::from(digit - b'0')));
    let dropped = fraction.bytes().skip(3).any(|digit| digit != b'0');
    Some((thousandths.saturating_add(dropped.into()), rest))
}

/// Splits a text after its leading run of one class of ASCII bytes.
pub(super) fn leading(text: &str, class: fn(&u8) -> bool) -> (&str, &str) {
    text.split_at(text.bytes().take_while(class).count())
}

/// `1m30s`, `250ms`, `2 minutes` or `PT1M30S`.
fn duration(text: &str) -> Option<u64> {
    let (total, rest) = split_duration(text.strip_prefix("PT").unwrap_or(text))?;
    rest.is_empty().then_some(total)
}

/// A length of time at the start of a sentence's rest: ` 2 minutes and 5 seconds, please`.
pub(super) fn leading_duration(text: &str) -> Option<u64> {
    let text = text.trim_start_matches([' ', ':']);
    let text = ["for ", "about ", "at least "].iter().fold(text, |text, word| text.strip_prefix(word).unwrap_or(text));
    let (first, rest) = split_duration(text)?;
    let more = rest.trim_start_matches([' ', ',']).trim_start_matches("and ");
    Some(first.saturating_add(split_duration(more).map_or(0, |(more, _)| more)).min(MAX_DELAY_MS))
}

/// The sum of the numbers with units that a text begins with, if there is one, and the text after them.
fn split_duration(mut text: &str) -> Option<(u64, &str)> {
    let mut total = None;
    while let Some((thousandths, after)) = decimal(text) {
        let (unit, after) = leading(after.trim_ascii_start(), u8::is_ascii_alphabetic);
        let Some(unit) = unit_ms(unit) else { break };
        total = Some(thousandths.saturating_mul(unit).div_ceil(1000).saturating_add(total.unwrap_or(0)));
        text = after.trim_ascii_start();
    }
    Some((total?, text))
}

/// The length of a unit of time, by any of its names.
pub(super) fn unit_ms(name: &str) -> Option<u64> {
    Some(match name.to_ascii_lowercase().as_str() {
        "ms" | "msec" | "millis" | "millisecond" | "milliseconds" => 1,
        "s" | "sec" | "secs" | "second" | "seconds" => 1000,
        "m" | "min" | "mins" | "minute" | "minutes" => 60_000,
        "h" | "hr" | "hrs" | "hour" | "hours" => 3_600_000,
        "d" | "day" | "days" => DAY_MS,
        _ => return None,
    })
}
