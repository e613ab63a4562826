//! Guesses which quota a request will draw on. A host names it only in the response, so the guess goes by the requests
//! that drew on it before.

use crate::model::{Job, hash};

/// A method and the segments of a path. They are hashed, because they are stored and a URL can hold secrets.
pub(crate) type Route = Vec<u32>;

/// Stands for a step in which a quota's requests have differed. No name hashes to it.
const ANY: u32 = 0;
/// APIs tell their kinds of request apart well within this many steps.
const MOST_STEPS: usize = 8;

pub(super) fn of(job: &Job) -> Route {
    let address = job.url().split(['?', '#']).next().unwrap_or_default();
    // The first two are the scheme and the host.
    let segments = address.split('/').filter(|segment| !segment.is_empty()).skip(2);
    std::iter::once(job.method()).chain(segments).take(MOST_STEPS).map(hash::name).collect()
}

/// Keeps only what `route` has in common with `other`.
pub(super) fn widen(route: &mut Route, other: &Route) {
    route.truncate(other.len());
    route.iter_mut().zip(other).filter(|(step, other)| step != other).for_each(|(step, _)| *step = ANY);
}

/// Whether the quota is named after a step of its route, as `search` is for `/search/issues`.
pub(super) fn bears(route: &Route, name: u32) -> bool {
    route.contains(&name)
}

/// How well a request fits a quota's route: whether all the way, and in how many steps from the start. A quota that is
/// named after a step is for all that lies under that step, and for nothing else.
pub(super) fn fit(route: &Route, name: u32, request: &Route) -> Option<(bool, usize)> {
    let named = route.iter().position(|&step| step == name);
    let route = named.map_or(&route[..], |index| &route[..=index]);
    let fits = |&(index, &step): &(usize, &u32)| step == ANY || request.get(index) == Some(&step);
    let agreed = &route[..route.iter().enumerate().take_while(fits).count()];
    let is_whole = agreed.len() == route.len();
    (is_whole || named.is_none()).then(|| (is_whole, agreed.iter().filter(|&&step| step != ANY).count()))
}
