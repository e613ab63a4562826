//! One admit and one report among 1,000 hosts, beside governor's keyed check. Each is given its key ready made.

use std::{hint::black_box, num::NonZeroU32};

use criterion::{Criterion, criterion_group, criterion_main};
use forbear::{Admission, Engine, Job, Policy, Response};
use governor::{Quota, RateLimiter};

fn decisions(criterion: &mut Criterion) {
    let jobs: Vec<Job> =
        (0..1000).map(|i| Job::new(format!("https://shop{i}.example.com/items/{i}")).unwrap()).collect();
    let hosts: Vec<String> = jobs.iter().map(|job| job.host().to_owned()).collect();

    let mut engine = Engine::new(Policy::default()).unwrap().with_seed(1);
    let mut turns = jobs.iter().cycle().zip(1_800_000_000_000..);
    criterion.bench_function("forbear", |bencher| {
        bencher.iter(|| {
            let (job, now) = turns.next().unwrap();
            let Admission::Send { permit, .. } = engine.admit(job, now) else { panic!("not admitted") };
            black_box(engine.report(permit, Response::new(200), now).unwrap())
        });
    });

    let limiter = RateLimiter::keyed(Quota::per_second(NonZeroU32::new(1_000_000).unwrap()));
    let mut turns = hosts.iter().cycle();
    criterion.bench_function("governor", |bencher| bencher.iter(|| limiter.check_key(turns.next().unwrap()).unwrap()));
}

criterion_group!(benches, decisions);
criterion_main!(benches);
