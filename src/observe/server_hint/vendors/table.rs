//! Vendors' own ways of saying "not now". A row applies to any host that speaks so: none is tied to a host's name.
//! Vendors' own statuses are on the default list of `retry.statuses`.
//!
//! Keys and codes are in lower case and without separators, so `retry_after`, `retryAfter` and `Retry-After` are one.

use super::super::value::Unit::{self, Millis, Seconds};

pub(super) enum Sign {
    /// An error code that means "too many requests", and the wait that its vendor asks for if the response names none.
    Code(&'static str, Option<u64>),
    /// The same for words in an error's message.
    Phrase(&'static str, u64),
    /// A header that holds the error code, whatever the format of the body.
    CodeHeader(&'static str),
    /// A field of an error that holds the wait, and the milliseconds by which it may fall short.
    Wait(&'static str, Unit, u64),
    /// Words in a message after which the wait stands.
    WaitAfter(&'static str),
    /// The fields for the points that a query needs, those that are left, and those that come back each second.
    Points([&'static str; 3]),
    /// A top-level field that asks for seconds of rest beside good data, and the fields that show that the reply is a
    /// wrapper round the data and not a record with such a field.
    Rest(&'static str, &'static str),
    /// A header that gives `used/size` of a bucket, and the milliseconds in which one request drains from it.
    Bucket(&'static str, u64),
    /// The ending of a header that says which of the host's quotas the other headers are about.
    QuotaName(&'static str),
}
use Sign::*;

#[rustfmt::skip]
pub(super) const SIGNS: &[Sign] = &[
    // Usage: the spellings that many APIs share. GitHub's GraphQL, Slack and Google are among them.
    Code("429 ratelimit ratelimited ratelimiterror ratelimitexceeded ratelimitreached toomanyrequests", None),
    Code("throttled throttling slowdown", None),
    Wait("retryafter retryafterseconds retryaftersecs retryaftersec retryin retryinseconds waitseconds", Seconds, 0),
    Wait("retryafterms retryaftermillis retryaftermilliseconds retryinms retrydelayms waitms", Millis, 0),
    WaitAfter("again in"), WaitAfter("again after"), WaitAfter("retry in"), WaitAfter("retry after"), WaitAfter("wait"),
    // Stack Exchange and Django REST framework.
    WaitAfter("available in"),
    QuotaName("limit-group"), QuotaName("limit-category"),

    // Amazon Web Services, under status 400.
    CodeHeader("x-amzn-errortype"),
    Code("throttlingexception toomanyrequestsexception requestlimitexceeded provisionedthroughputexceededexception", None),
    // Discord.
    QuotaName("limit-bucket"),
    // GitHub asks for at least a minute where no header gives the wait.
    Phrase("secondary rate limit", 60_000), Phrase("abuse detection mechanism", 60_000),
    QuotaName("limit-resource"),
    // Google rounds its delay down to a second.
    Code("resourceexhausted userratelimitexceeded overquerylimit", None),
    Wait("retrydelay", Seconds, 1000),
    // Matrix.
    Code("mlimitexceeded", None),
    // MediaWiki refuses under status 200 while its databases lag, and asks for at least 5 seconds.
    CodeHeader("mediawiki-api-error"),
    Code("maxlag", Some(5000)),
    // Shopify. The bucket of its REST API drains by 2 a second on the smallest plan.
    Points(["requestedquerycost", "currentlyavailable", "restorerate"]),
    Bucket("x-shopify-shop-api-call-limit", 500),
    // Stack Exchange refuses under status 400.
    Code("throttleviolation", None),
    Rest("backoff", "items hasmore quotamax quotaremaining"),
];

/// Besides the usual keys of an error's envelope, those that vendors use in a refusal.
pub(super) const LIMIT_KEYS: &str = "ok success errcode errorname parameters metadata classification retryinfo";
