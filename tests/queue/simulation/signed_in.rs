//! Logins that run out and proxies that die, with answers, sign-ins and cancels in a random order.

use std::collections::{BTreeMap, BTreeSet};

use forbear::{Attempt, Job, JobId, Output};
use serde_json::{Value, json};

use crate::{
    dice::Dice,
    rig::{Rig, article, redirect, seen},
};

const JOBS: usize = 40;

fn answer(attempt: &Attempt, is_signed_in: bool, dead: u32, dice: &mut Dice) -> Value {
    if attempt.proxy.is_some_and(|proxy| dead >> proxy & 1 == 1) {
        dice.pick(&[json!({ "fault": "proxy_failed", "sent": false }), json!({ "fault": "connection_lost" })])
    } else if !is_signed_in || attempt.job.url().ends_with('7') {
        dice.pick(&[json!({ "status": 401 }), redirect(302, "https://sso.test/login")])
    } else if dice.one_in(8) {
        dice.pick(&[json!({ "status": 502 }), json!({ "status": 404 }), redirect(307, "http://b.test/moved")])
    } else {
        article()
    }
}

/// Returns the kinds of output that the run came to.
fn run(seed: u64) -> BTreeSet<String> {
    let mut dice = Dice::new(seed);
    let (has_login, proxies, concurrency) = (!dice.one_in(3), dice.pick(&[0, 1, 3]), dice.pick(&[1, 4, 32]));
    let mut rig = Rig::new(|_, options| {
        options.logins.extend(has_login.then(|| "a.test".to_owned()));
        (options.proxies, options.concurrency) = (proxies, concurrency);
    });
    let mut open: BTreeSet<JobId> = (0..JOBS)
        .map(|page| {
            let job = Job::new(format!("http://{}/{page}", dice.pick(&["a.test", "a.test", "b.test"]))).unwrap();
            let job = if dice.one_in(5) { job.with_method("POST") } else { job };
            rig.queue.push(if dice.one_in(3) { job.with_identity("ann") } else { job }, rig.now)
        })
        .collect();
    let (mut out, mut logins) = (Vec::<(Attempt, Value)>::new(), Vec::new());
    let (mut is_signed_in, mut dead, mut effects, mut met) = (true, 0, BTreeMap::new(), BTreeSet::new());
    for _ in 0..20_000 {
        let output = rig.queue.poll(rig.now);
        met.insert(json!(output)["type"].as_str().unwrap().to_owned());
        match output {
            Output::Send(attempt) => {
                assert_eq!(attempt.proxy.is_some(), proxies > 0, "seed {seed}");
                is_signed_in &= !dice.one_in(15);
                dead = if dice.one_in(20) { dice.below(8) as u32 } else { dead };
                let mut said = answer(&attempt, is_signed_in, dead, &mut dice);
                if said["location"] == "https://sso.test/login" {
                    said["block"] = json!({ "kind": "login", "vendor": null, "evidence": "" });
                }
                let is_harmless = said["sent"] == false || said["status"] == 401 || said["status"] == 307;
                let had = effects.insert(attempt.id, attempt.must_record && !is_harmless);
                assert_ne!(had, Some(true), "seed {seed}: a POST was repeated");
                out.push((attempt, said));
            }
            Output::Deliver { id, .. } | Output::Fail(forbear::Failure { id, .. }) => {
                assert!(open.remove(&id), "seed {seed}: a job ended twice");
                rig.queue.handle_done(id, rig.now).unwrap();
            }
            Output::Reopen { id, .. } => assert!(open.insert(id)),
            Output::Login { host, identity, .. } => logins.push((host, identity)),
            Output::Finished => {
                assert!(open.is_empty(), "seed {seed} lost a job");
                return met;
            }
            Output::Sleep { .. } | Output::Idle if dice.one_in(60) && !open.is_empty() => {
                let id = dice.pick(&open.iter().copied().collect::<Vec<_>>());
                rig.queue.cancel(id, rig.now).unwrap();
                open.remove(&id);
                out.retain(|(attempt, _)| attempt.id != id);
            }
            Output::Sleep { .. } | Output::Idle if !logins.is_empty() && (out.is_empty() || dice.one_in(3)) => {
                let ((host, identity), is_renewed) = (logins.remove(0), !dice.one_in(4));
                is_signed_in = is_renewed && !dice.one_in(5);
                // Some sign-ins hang.
                if !dice.one_in(8) {
                    rig.queue.handle_login(&host, identity.as_deref(), is_renewed, rig.now);
                }
            }
            Output::Sleep { .. } | Output::Idle if !out.is_empty() => {
                let (attempt, said) = out.swap_remove(dice.below(out.len() as u64) as usize);
                rig.now += dice.pick(&[0, 10, 100]);
                rig.queue.handle_outcome(attempt.id, seen(said), rig.now).unwrap();
            }
            Output::Sleep { until, .. } => rig.now = until,
            Output::Idle => panic!("seed {seed}: it waits for nothing"),
            _ => {}
        }
    }
    panic!("seed {seed} does not end");
}

#[test]
fn each_job_ends_once_and_no_post_is_repeated_whatever_becomes_of_logins_and_proxies() {
    let runs = std::env::var("FORBEAR_RUNS").map_or(300, |runs| runs.parse().unwrap());
    let met: BTreeSet<String> = (0..runs).flat_map(run).collect();
    assert!(["login", "login_lost", "proxy", "reopen"].iter().all(|&kind| met.contains(kind)), "{met:?}");
}
