use std::error::Error;
#[path = "../../../tests/engine/shared.rs"]
mod shared;

use std::io::{self, ErrorKind};

use serde_json::Value;

use super::table::*;
use super::*;

fn error(name: &str, message: &str) -> Cause {
    Cause { name: name.into(), message: message.into(), ..Cause::default() }
}

fn coded(code: &str, syscall: &str) -> Cause {
    Cause { code: code.into(), syscall: syscall.into(), ..error("Error", "") }
}

#[test]
fn codes_are_read_with_their_system_call() {
    for (code, syscall, expected) in [
        ("ENOTFOUND", "getaddrinfo", NO_SUCH_NAME),
        ("EAI_FAIL", "getaddrinfo", DNS),
        ("ECONNREFUSED", "queryA", DNS),
        ("ECONNREFUSED", "", CONNECT),
        ("EACCES", "connect", CONNECT),
        ("EACCES", "open", CALLER),
        ("ENOSPC", "write", CALLER),
        ("EHOSTUNREACH", "", UNREACHABLE),
        ("EHOSTUNREACH", "read", LOST),
        ("ETIMEDOUT", "connect", timeout(Phase::Connect)),
        ("ETIMEDOUT", "read", TIMEOUT),
        ("ETIMEDOUT", "spawnSync sh", CALLER),
        ("EPIPE", "write", LOST),
        ("CERT_NOT_YET_VALID", "", CERTIFICATE),
        ("UNABLE_TO_GET_ISSUER_CERT_LOCALLY", "", CERTIFICATE),
        ("ERR_SSL_SSL/TLS_ALERT_HANDSHAKE_FAILURE", "", NO_TERMS),
        ("ERR_SSL_TLSV1_UNRECOGNIZED_NAME", "", NO_TERMS),
        ("ERR_SSL_TLSV1_ALERT_PROTOCOL_VERSION", "", NOT_TLS),
        ("ERR_SSL_DH_KEY_TOO_SMALL", "", NOT_TLS),
        ("ERR_SSL_TLSV1_ALERT_INTERNAL_ERROR", "", TLS),
        ("EMFILE", "connect", SHORTAGE),
        ("ENOBUFS", "connect", SHORTAGE),
        ("EMFILE", "getaddrinfo", SHORTAGE),
        ("EMFILE", "open", CALLER),
        ("ERR_SSL_DECRYPTION_FAILED_OR_BAD_RECORD_MAC", "", TLS),
        ("UND_ERR_PRX_TLS", "", PROXY),
        ("FORBEAR_ADDRESS_REFUSED", "", REFUSED),
        ("28", "", CALLER),
    ] {
        assert_eq!(classify(&[coded(code, syscall)]), expected, "{syscall} {code}");
    }
}

#[test]
fn clients_are_known_by_their_wording() {
    for (name, message, expected) in [
        ("TypeError", "NetworkError when attempting to fetch resource.", NETWORK),
        ("TypeError", "Load failed", NETWORK),
        ("TypeError", "network error", CUT),
        ("Error", "Network connection lost.", LOST),
        ("Error", "net::ERR_PROXY_CONNECTION_FAILED at https://example.com/", PROXY),
        ("", "net::ERR_CERT_REVOKED", CERTIFICATE),
        ("", "net::ERR_CERT_VERIFIER_CHANGED", LOST),
        ("", "net::ERR_CERT_DATABASE_CHANGED", LOST),
        ("Error", "page.goto: Could not connect: Connection refused\nCall log:", CONNECT),
        ("Error", "page.goto: Could not connect to localhost: Connection refused", CONNECT),
        ("Error", "page.goto: Could not connect to server", CONNECT),
        ("Error", "page.goto: Could not connect to the server.", CONNECT),
        ("Error", "page.goto: Error resolving “a.test”: Name or service not known", DNS),
        ("Error", "Could not connect to the database", CALLER),
        ("Error", "page.goto: net::ERR_QUIC_PROTOCOL_ERROR at https://example.com/", LOST),
        ("Error", "page.goto: NS_ERROR_UNKNOWN_HOST\nCall log:", DNS),
        ("Error", "apiRequestContext.get: connect ECONNREFUSED 192.0.2.1:80", CONNECT),
        ("TimeoutError", "Navigation timeout of 30000 ms exceeded", TIMEOUT),
        ("Error", "Command failed: curl -sS x\ncurl: (56) CONNECT tunnel failed, response 407\n", PROXY),
        ("", "curl: (35) OpenSSL/3.0.19: error:0A000410:SSL routines::sslv3 alert handshake failure", NO_TERMS),
        ("", "curl: (23) Failure writing output to destination", CALLER),
    ] {
        assert_eq!(classify(&[error(name, message)]), expected, "{message}");
    }
    assert_eq!(classify(&[Cause { code: "52".into(), ..Cause::default() }]), NO_ANSWER);
}

#[test]
fn a_stray_word_is_no_network_fault() {
    for (name, message) in [
        ("Error", "timeout"),
        ("Error", "the parser timed out"),
        ("Error", "Failed to fetch"),
        ("Error", "connection error: the database is locked"),
        ("Error", "no price on https://example.com/ECONNRESET?net::ERR_FAILED"),
        ("TypeError", "Failed to fetch the price"),
        ("TypeError", "Cannot read properties of undefined (reading 'terminated')"),
        ("TimeoutError", "locator.click: Timeout 30000ms exceeded."),
        ("", ""),
    ] {
        assert_eq!(classify(&[error(name, message)]), CALLER, "{message}");
    }
    assert_eq!(classify(&[]), CALLER);
    let deno =
        "error sending request for url (https://dns.example/invalid%20peer%20certificate): client error (SendRequest)";
    assert_eq!(classify(&[error("TypeError", deno)]), NETWORK);
}

#[test]
fn a_chain_is_read_as_a_whole() {
    let (failed, refused, reset) =
        (error("TypeError", "fetch failed"), coded("ECONNREFUSED", "connect"), coded("ECONNRESET", "read"));
    for (chain, expected) in [
        ([error("Error", "could not load the page"), refused.clone()], CONNECT),
        ([failed.clone(), error("Error", "something new")], NETWORK),
        ([failed.clone(), coded("UND_ERR_RES_CONTENT_LENGTH_MISMATCH", "")], NOT_HTTP),
        ([error("TypeError", "terminated"), coded("UND_ERR_RES_CONTENT_LENGTH_MISMATCH", "")], CUT),
        ([failed.clone(), error("Error", "")], PROXY_PASSWORD),
        ([failed.clone(), error("Error", "integrity mismatch")], CALLER),
        ([failed, error("ReferenceError", "chunk is not defined")], CALLER),
        ([error("TypeError", "terminated"), reset.clone()], CUT),
        ([coded("FORBEAR_PROXY_FAILED", ""), coded("ENOTFOUND", "getaddrinfo")], PROXY),
        ([error("AbortError", ""), reset.clone()], ABORTED),
        ([error("AbortError", ""), error("TimeoutError", "")], TIMEOUT),
        ([reset.clone(), refused.clone()], LOST),
        ([refused, reset], LOST),
    ] {
        assert_eq!(classify(&chain), expected, "{chain:?}");
    }
}

#[derive(Debug)]
struct Wrapper(&'static str, Option<Box<dyn Error + Send + Sync>>);

impl std::fmt::Display for Wrapper {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.0)
    }
}

impl Error for Wrapper {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.1.as_deref().map(|source| source as _)
    }
}

#[test]
fn rust_errors_are_read_along_their_sources() {
    const SENDING: &str = "error sending request for url (https://example.com/)";
    const CONNECTING: &str = "client error (Connect)";
    let cases: &[(&[&'static str], Option<ErrorKind>, Failure)] = &[
        (&[], Some(ErrorKind::ConnectionRefused), CONNECT),
        (&[], Some(ErrorKind::WouldBlock), TIMEOUT),
        (&["saving the page"], Some(ErrorKind::NotFound), CALLER),
        (&["the parser timed out"], None, CALLER),
        (&["too many redirects, I suppose"], Some(ErrorKind::ConnectionReset), LOST),
        (&[SENDING, CONNECTING, "tcp connect error"], Some(ErrorKind::TimedOut), timeout(Phase::Connect)),
        (&[SENDING, CONNECTING], Some(ErrorKind::ConnectionReset), CONNECT),
        (&[SENDING, "client error (SendRequest)", "connection error"], Some(ErrorKind::ConnectionReset), LOST),
        (
            &[SENDING, CONNECTING, "dns error", "failed to lookup address information: Name or service not known"],
            None,
            NO_SUCH_NAME,
        ),
        (&[SENDING, CONNECTING, "error:0A000086:SSL routines::certificate verify failed:"], None, CERTIFICATE),
        (&[SENDING, CONNECTING, "tunnel error: unsuccessful"], None, PROXY),
        (&[SENDING, CONNECTING, "received fatal alert: HandshakeFailure"], None, NO_TERMS),
        (&[SENDING, CONNECTING, "tcp open error", "Too many open files (os error 24)"], None, SHORTAGE),
        (&[SENDING, "operation timed out"], None, TIMEOUT),
        (
            &["error decoding response body", "error reading a body from connection"],
            Some(ErrorKind::UnexpectedEof),
            CUT,
        ),
        (&["error decoding response body", "expected value at line 1 column 1"], None, CALLER),
        (&["error following redirect for url (https://example.com/)", "too many redirects"], None, REDIRECTS),
        (&["builder error", "relative URL without a base"], None, CALLER),
        (&["timeout: receive body"], None, timeout(Phase::Body)),
        (&["io: Connection refused"], None, CONNECT),
        (&["io: invalid peer certificate: Expired"], None, CERTIFICATE),
        (&["https://example.com/: Dns Failed: resolve dns name 'example.com:443'"], None, DNS),
    ];
    for &(messages, kind, expected) in cases {
        let root = kind.map(|kind| io::Error::new(kind, "Fehler").into());
        let error = messages.iter().rev().fold(root, |source, message| Some(Wrapper(message, source).into())).unwrap();
        assert_eq!(classify_std(&*error), expected, "{messages:?} {kind:?}");
    }
    assert_eq!(classify_std(&io::Error::other(io::Error::from(ErrorKind::BrokenPipe))), LOST);
}

fn flatten(error: &Value, chain: &mut Vec<Cause>) {
    let mut fields = error.as_object().unwrap().clone();
    fields.retain(|_, value| value.is_string() || value.is_number());
    fields.values_mut().filter(|value| value.is_number()).for_each(|value| *value = value.to_string().into());
    chain.push(serde_json::from_value(fields.into()).unwrap());
    for inner in error.get("cause").into_iter().chain(error["errors"].as_array().into_iter().flatten()) {
        flatten(inner, chain);
    }
}

#[test]
fn captured_errors_are_judged_safely() {
    let Some(lines) = shared::read("transport-errors/captured.jsonl") else { return };
    let mut wrong = Vec::new();
    for row in
        lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).filter(|row| !row["error"].is_null())
    {
        let mut chain = Vec::new();
        flatten(&row["error"], &mut chain);
        let Failure { fault, unsent, .. } = classify(&chain);
        let (client, staged) = (row["client"].as_str().unwrap(), row["fault"].as_str().unwrap());
        let retried = matches!(
            fault,
            Fault::DnsFailed
                | Fault::ConnectFailed
                | Fault::TlsFailed
                | Fault::ConnectionLost
                | Fault::BodyCut
                | Fault::Timeout
                | Fault::NetworkError
        );
        let right = match staged {
            // Chromium's fetch has one message for everything, and axios one for a timer and a cancellation.
            _ if chain[0].message == "Failed to fetch" => fault == Fault::NetworkError,
            _ if chain[0].code == "ERR_CANCELED" => fault == Fault::Aborted,
            _ if row["transient"] == true => retried,
            _ if row["phase"] == "caller" => matches!(fault, Fault::CallerError | Fault::Aborted),
            "tls_expired" | "tls_self_signed" | "tls_wrong_host" => fault == Fault::BadCertificate,
            "redirect_loop" => fault == Fault::TooManyRedirects,
            "garbage" | "oversized_headers" => fault == Fault::BadResponse,
            "dns_nxdomain" | "dns_nodata" => unsent,
            _ => retried || fault == Fault::BadResponse,
        };
        let safe = !(unsent && row["request_sent"] == true);
        let proved = unsent || !staged.starts_with("connect_refused") || fault == Fault::NetworkError;
        if !(right && safe && proved) {
            wrong.push(format!("{client} {staged}: {fault:?}, unsent {unsent}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn fields_that_only_one_client_sets_name_the_fault() {
    let node_fetch = |kind: &str| Cause { r#type: kind.into(), ..error("FetchError", "") };
    let got = |event: &str, syscall| Cause { event: event.into(), ..coded("ETIMEDOUT", syscall) };
    let openssl = |message: &str| Cause { message: message.into(), ..coded("UNSPECIFIED", "") };
    for (cause, expected) in [
        (node_fetch("body-timeout"), timeout(Phase::Body)),
        (node_fetch("max-size"), TOO_LARGE),
        (Cause { code: "ECONNREFUSED".into(), ..node_fetch("system") }, CONNECT),
        (Cause { r#type: "max-size".into(), ..error("Error", "") }, CALLER),
        (got("secureConnect", ""), timeout(Phase::Tls)),
        (got("secureConnect", "read"), TIMEOUT),
        (openssl("CA certificate key too weak"), CERTIFICATE),
        (openssl("something else"), CALLER),
        (error("Error", "connect ECONNREFUSED 192.0.2.1:80"), CONNECT),
        (error("Error", "connect Early to the database"), CALLER),
        (Cause { code: "7".into(), ..error("Error", "Command failed: curl https://a.test/") }, CONNECT),
    ] {
        assert_eq!(classify(std::slice::from_ref(&cause)), expected, "{cause:?}");
    }
}
