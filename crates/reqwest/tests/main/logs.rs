use std::{fmt, sync::Mutex};

use tracing::{Event, Metadata, Subscriber, field::Field, span};

use crate::site::*;

static LINES: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct Lines;

impl Subscriber for Lines {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target() == "forbear"
    }

    fn event(&self, event: &Event<'_>) {
        let mut line = event.metadata().level().to_string();
        event.record(&mut |field: &Field, value: &dyn fmt::Debug| line += &format!(" {field}={value:?}"));
        LINES.lock().unwrap().push(line);
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}

#[tokio::test(start_paused = true)]
async fn tracing_hears_of_attempts_and_waits_and_of_no_password() {
    // One for this thread alone would miss the events that another test's thread reaches first.
    tracing::subscriber::set_global_default(Lines).unwrap();
    let site = Site::new(|seen| if seen.repeats == 0 { answer(429, &[("retry-after", "120")], "") } else { page() });
    site.crawl(["https://me:hunter2@logged.test/"]).next().await.unwrap().unwrap();

    let lines: Vec<_> = LINES.lock().unwrap().iter().filter(|line| line.contains("logged.test")).cloned().collect();
    for (start, part) in [
        ("DEBUG message=attempt", "status=429"),
        ("WARN message=host_paused", "wait=12"),
        ("WARN message=long_wait", "jobs=1"),
        ("DEBUG message=attempt", "status=200"),
    ] {
        assert!(lines.iter().any(|line| line.starts_with(start) && line.contains(part)), "no {start} in {lines:#?}");
    }
    assert!(!lines.concat().contains("hunter2"));
}
