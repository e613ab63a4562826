//! The platform's jobs, done by crates.

/// `url` in full and in standard form.
pub(crate) fn parse_url(url: &str, base: Option<&str>) -> Option<String> {
    let base = base.map(url::Url::parse).transpose().ok()?;
    url::Url::options().base_url(base.as_ref()).parse(url).ok().map(String::from)
}

/// `None` if the charset is not known.
pub(crate) fn decode(label: &str, bytes: &[u8]) -> Option<String> {
    let encoding = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes())?;
    Some(encoding.decode_without_bom_handling(bytes).0.into_owned())
}

pub(crate) fn number_text(number: f64) -> String {
    number.to_string()
}
