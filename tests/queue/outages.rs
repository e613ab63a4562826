//! An outage of our own network.

use serde_json::json;

use crate::rig::*;

#[test]
fn the_jobs_that_were_lost_in_finding_it_out_go_again_with_no_second_pass() {
    let mut rig = Rig::new(|policy, options| {
        (policy.retry.attempts, options.concurrency, options.second_pass) = (1, 1, false);
    });
    (0..20).for_each(|host| _ = rig.push(&format!("https://h{host}.test/first")));
    rig.run(|_| article());
    (0..20).for_each(|host| _ = rig.push(&format!("https://h{host}.test/next")));
    let unreached = json!({ "fault": "connect_failed", "phase": "connect", "sent": false });
    rig.run_with(|_, now| (json!({}), seen(if now < START + 60_000 { unreached.clone() } else { article() }).into()));
    assert!(!rig.failed.is_empty());
    assert_eq!(rig.delivered.len(), 40);
}
