//! Time inside the engine is `f64` milliseconds: sums cannot overflow, and 2,000 sends a second still space evenly.

/// The longest duration, about 317 years. `Infinity` is read as this, so every figure stays finite and JSON-safe.
pub(crate) const FOREVER_MS: u64 = 10_000_000_000_000;

/// A caller's time or duration, as the engine holds it.
pub(crate) fn ms(whole: u64) -> f64 {
    whole.min(100 * FOREVER_MS) as f64
}

/// A time or duration for a caller, rounded up so that nobody comes back early.
pub(crate) fn whole(ms: f64) -> u64 {
    (ms.ceil() as u64).min(100 * FOREVER_MS)
}

/// The greater of two times or durations, of those that are there.
pub(crate) fn later(a: Option<f64>, b: Option<f64>) -> Option<f64> {
    match (a, b) {
        (Some(a), Some(b)) => Some(a.max(b)),
        _ => a.or(b),
    }
}

/// `f64::clamp` without its panic, whose message would bring float formatting into the wasm.
pub(crate) fn within(value: f64, low: f64, high: f64) -> f64 {
    if value < low {
        low
    } else if value > high {
        high
    } else {
        value
    }
}

/// State that holds instants. Moving them all makes state relative for export, or follows a clock that was set back.
pub(crate) trait Shift {
    fn each_instant(&mut self, visit: &mut dyn FnMut(&mut f64));

    fn shift(&mut self, by: f64) {
        self.each_instant(&mut |instant| *instant += by);
    }
}

impl Shift for f64 {
    fn each_instant(&mut self, visit: &mut dyn FnMut(&mut f64)) {
        visit(self);
    }
}

impl<T: Shift> Shift for Option<T> {
    fn each_instant(&mut self, visit: &mut dyn FnMut(&mut f64)) {
        if let Some(inner) = self {
            inner.each_instant(visit);
        }
    }
}

impl<T: Shift> Shift for Box<T> {
    fn each_instant(&mut self, visit: &mut dyn FnMut(&mut f64)) {
        (**self).each_instant(visit);
    }
}

impl<T: Shift> Shift for Vec<T> {
    fn each_instant(&mut self, visit: &mut dyn FnMut(&mut f64)) {
        self.iter_mut().for_each(|each| each.each_instant(visit));
    }
}

/// Implements [`Shift`] over the named fields.
macro_rules! instants {
    ($type:ty: $($field:ident),+) => {
        impl $crate::model::time::Shift for $type {
            fn each_instant(&mut self, visit: &mut dyn FnMut(&mut f64)) {
                $($crate::model::time::Shift::each_instant(&mut self.$field, visit);)+
            }
        }
    };
}
pub(crate) use instants;
