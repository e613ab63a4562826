//! Reads a date: HTTP's three forms, and the near misses that real servers send.

use std::time::UNIX_EPOCH;

use super::value::{decimal, leading};

const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
const MONTHS: &str = "january february march april may june july august september october november december";
/// The zone names of e-mail dates (RFC 5322), with their hours behind UTC.
const ZONES: [(&str, i64); 6] =
    [("z ut utc gmt", 0), ("edt", 4), ("est cdt", 5), ("cst mdt", 6), ("mst pdt", 7), ("pst", 8)];
const MEAN_YEAR_MS: u64 = 31_556_952_000;

/// A date as Unix milliseconds. With no zone it is in UTC; `now` settles the century of a two-digit year.
pub(crate) fn parse(text: &str, now: u64) -> Option<u64> {
    match httpdate::parse_http_date(text) {
        Ok(time) => time.duration_since(UNIX_EPOCH).ok()?.as_secs().checked_mul(1000),
        Err(_) => Parts::scan(text)?.instant(now),
    }
}

pub(super) fn is_weekday(word: &str) -> bool {
    position(WEEKDAYS, word).is_some()
}

/// The place of the name that `word` spells out or shortens.
fn position(names: &str, word: &str) -> Option<usize> {
    let begins = |name: &str| name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    names.split(' ').position(begins).filter(|_| word.len() >= 3)
}

/// The parts of a date, in whatever order they came: e-mail, cookie, ISO 8601, Go and JavaScript styles
/// differ in little else.
#[derive(Default)]
struct Parts<'a> {
    /// Day and year, or year, month and day.
    numbers: Vec<&'a str>,
    month: Option<usize>,
    time_ms: Option<i64>,
    /// Minutes ahead of UTC.
    offset: Option<i64>,
}

impl<'a> Parts<'a> {
    fn scan(text: &'a str) -> Option<Self> {
        let mut parts = Self::default();
        let mut rest = text;
        while let Some(first) = rest.bytes().next() {
            rest = match first {
                b'+' | b'-' if parts.time_ms.is_some() => {
                    parts.take_offset(&rest[1..], if first == b'+' { 1 } else { -1 })?
                }
                b' ' | b'\t' | b',' | b'-' | b'/' => &rest[1..],
                b'0'..=b'9' => parts.take_number(rest)?,
                _ => parts.take_word(rest)?,
            };
        }
        Some(parts)
    }

    fn take_number(&mut self, text: &'a str) -> Option<&'a str> {
        let (digits, rest) = leading(text, u8::is_ascii_digit);
        let Some(rest) = rest.strip_prefix(':') else {
            self.numbers.push(digits);
            return (self.numbers.len() <= 3).then_some(rest);
        };
        let (minute, rest) = leading(rest, u8::is_ascii_digit);
        let (second_ms, rest) = rest.strip_prefix(':').map_or(Some((0, rest)), decimal)?;
        // Second 60 is a leap second.
        let second_ms = i64::try_from(second_ms).ok().filter(|&ms| ms <= 61_000)?;
        let time_ms = (up_to(digits, 23)? * 60 + up_to(minute, 59)?) * 60_000 + second_ms;
        self.time_ms.replace(time_ms).is_none().then_some(rest)
    }

    /// `02`, `0200` or `02:00`.
    fn take_offset(&mut self, text: &'a str, sign: i64) -> Option<&'a str> {
        let (digits, rest) = leading(text, u8::is_ascii_digit);
        let (hours, (minutes, rest)) = match rest.strip_prefix(':') {
            Some(rest) => (digits, leading(rest, u8::is_ascii_digit)),
            None if digits.len() == 4 => (&digits[..2], (&digits[2..], rest)),
            None => (digits, ("0", rest)),
        };
        self.offset = Some(sign * (up_to(hours, 23)? * 60 + up_to(minutes, 59)?));
        Some(rest)
    }

    fn take_word(&mut self, text: &'a str) -> Option<&'a str> {
        let (word, rest) = leading(text, u8::is_ascii_alphabetic);
        if let Some(index) = position(MONTHS, word) {
            return self.month.replace(index + 1).is_none().then_some(rest);
        }
        // A zone's name adds nothing to an offset in figures, and a weekday nothing to a date.
        let adds_nothing = is_weekday(word) || word.eq_ignore_ascii_case("t") || self.offset.is_some();
        if word.is_empty() || !adds_nothing {
            let (_, behind) =
                ZONES.iter().find(|(names, _)| names.split(' ').any(|name| name.eq_ignore_ascii_case(word)))?;
            self.offset = Some(-60 * behind);
        }
        Some(rest)
    }

    fn instant(&self, now: u64) -> Option<u64> {
        let (year, month, day) = match (self.month, self.numbers.as_slice()) {
            (Some(month), &[year, day]) if year.len() == 4 => (year, month as i64, day),
            (Some(month), &[day, year]) => (year, month as i64, day),
            (None, &[year, month, day]) if year.len() == 4 && self.time_ms.is_some() => (year, up_to(month, 12)?, day),
            _ => return None,
        };
        let year = match year.len() {
            4 => up_to(year, 9999)?,
            2 => {
                // RFC 9110: the latest year with these digits that is at most 50 years ahead.
                let latest = 1970 + 50 + (now / MEAN_YEAR_MS).min(7000) as i64;
                latest - (latest - up_to(year, 99)?) % 100
            }
            _ => return None,
        };
        let days = days_before(year, month) + up_to(day, 31)? - 1;
        if month == 0 || !(days_before(year, month)..days_before(year, month + 1)).contains(&days) {
            return None;
        }
        u64::try_from(days * 86_400_000 + self.time_ms.unwrap_or(0) - self.offset.unwrap_or(0) * 60_000).ok()
    }
}

fn up_to(digits: &str, max: i64) -> Option<i64> {
    digits.parse().ok().filter(|&number| number <= max)
}

/// Days from 1970 to the first of a month. Years are counted from March, which puts the leap day last.
fn days_before(year: i64, month: i64) -> i64 {
    let (year, month) = if month < 3 { (year - 1, month + 9) } else { (year, month - 3) };
    year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 - 719_468
}
