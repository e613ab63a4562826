//! The version of a snapshot and of a host's state.

use serde::{Deserialize, Deserializer, Serialize, de};

/// A version of a format whose latest is `LATEST`. All from 1 up to that are read. Reading refuses any other, before the
/// rest can be misread.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(super) struct Version<const LATEST: u32>(pub(super) u32);

/// A snapshot's own version is that of its outer form. Each host in it carries another.
pub(super) type SnapshotVersion = Version<1>;
pub(super) type HostVersion = Version<2>;

impl<const LATEST: u32> Version<LATEST> {
    /// The one that is written.
    pub(super) const CURRENT: Self = Self(LATEST);
}

impl<'de, const LATEST: u32> Deserialize<'de> for Version<LATEST> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let known = LATEST;
        match u32::deserialize(deserializer)
            .map_err(|_| de::Error::custom("its version is missing, or is not a whole number"))?
        {
            0 => Err(de::Error::custom("it has format version 0, which no forbear writes")),
            found if found > known => Err(de::Error::custom(format_args!(
                "it has format version {found}, from a newer forbear; this one reads version {known}"
            ))),
            found => Ok(Self(found)),
        }
    }
}
